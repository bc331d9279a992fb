"""Joey NMT's attention GRU, with CQG's sizes, vocabularies and frozen embeddings.

It has no copy gate and reads no tags. Its attention layer is always as wide as its state.
"""

from random import Random
from types import SimpleNamespace

import torch
from joeynmt.batch import Batch
from joeynmt.model import Model, build_model
from joeynmt.search import search
from joeynmt.vocabulary import Vocabulary

from benchmarks.worker import Job, Round

_BATCH_SIZE = 64
_SYMBOLS = SimpleNamespace(
    **{f"{name}_token": f"<{name}>" for name in ("unk", "pad", "bos", "eos")},
    **{f"{name}_id": number for number, name in enumerate(("unk", "pad", "bos", "eos"))},
    sep_token=None,
    lang_tags=[],
)


def _model(job: Job) -> Model:
    sizes, vocabulary = job["model"], job["vocabulary"]
    side = {
        "type": "recurrent",
        "rnn_type": "gru",
        "hidden_size": sizes["hidden_size"],
        "num_layers": 1,
        "dropout": sizes["dropout"],
        "embeddings": {"embedding_dim": sizes["word_size"], "freeze": True},
    }
    decoder = {"attention": "bahdanau", "input_feeding": True, "hidden_dropout": sizes["dropout"]}
    words = vocabulary["words"]
    model = build_model(
        {"encoder": side | {"bidirectional": True}, "decoder": side | decoder},
        Vocabulary(words[4:], _SYMBOLS),
        Vocabulary(words[4 : vocabulary["output_size"]], _SYMBOLS),
    )
    model.loss_function = ("crossentropy", 0.0)
    return model


def _words(source: Job) -> list[str]:
    spans = zip(source["starts"], source["ends"], strict=True)
    return [source["text"][start:end].lower() for start, end in spans]


def _batch(model: Model, sources: list[list[str]], targets: list[list[str]]) -> Batch:
    ids, lengths, _ = model.src_vocab.sentences_to_ids(sources, bos=False)
    batch = Batch(
        src=torch.tensor(ids),
        src_length=torch.tensor(lengths),
        src_prompt_mask=None,
        trg=torch.tensor(model.trg_vocab.sentences_to_ids(targets)[0]) if targets else None,
        trg_prompt_mask=None,
        indices=torch.arange(len(sources)),
        device=torch.device("cpu"),
        pad_index=model.pad_index,
        eos_index=model.eos_index,
    )
    batch.sort_by_src_length()
    return batch


def training(job: Job) -> Round:
    """The steps of its TrainManager, on random batches as its samplers make them."""
    model = _model(job).train()
    optimizer = torch.optim.Adam([w for w in model.parameters() if w.requires_grad], 2e-4)
    examples = [one for batch in job["batches"] for one in batch]
    examples = Random(0).sample(examples, len(examples) // 2)
    parts = [examples[n : n + _BATCH_SIZE] for n in range(0, len(examples), _BATCH_SIZE)]
    batches = [
        _batch(
            model,
            [_words(one["source"]) for one in part],
            [[word.lower() for word in one["questions"][0]["words"]] for one in part],
        )
        for part in parts
    ]

    def step(batch: Batch) -> int:
        loss, *_ = model(return_type="loss", **vars(batch))
        (loss / batch.ntokens).backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), job["train"]["clip_norm"])
        optimizer.step()
        optimizer.zero_grad()
        return batch.nseqs

    step(batches[0])
    return lambda: sum(map(step, batches))


def beam_search(job: Job) -> Round:
    """Untrained, so it is given just the steps that an output of our mean length needs."""
    model, steps = _model(job).eval(), job["mean_tokens"] + 1
    sources = sorted(map(_words, job["sources"]), key=len)
    parts = [sources[n : n + _BATCH_SIZE] for n in range(0, len(sources), _BATCH_SIZE)]

    @torch.no_grad()
    def decode(part: list[list[str]]) -> int:
        batch = _batch(model, part, [])
        search(model, batch, steps, job["decode"]["beam"], 1.0, min_output_length=steps - 1)
        return len(part)

    decode(sources[:2])
    return lambda: sum(map(decode, parts))
