"""The inputs that all contenders of one kind of work share, from the workspace's real data."""

from collections.abc import Sequence
from dataclasses import asdict
from itertools import islice
from random import Random
from statistics import fmean
from typing import Any

import torch

from benchmarks.worker import Job
from qgcore import layout, tables
from qgcore.batching.buckets import shuffled_batches
from qgcore.config.params import Params
from qgcore.config.runs import Run, Train, View, resolve
from qgcore.decoding.t5.generator import merge
from qgcore.examples import Example
from qgcore.features.pipelines import pipeline_folder
from qgcore.generation import Model
from qgcore.hub import pretrained_folder
from qgcore.models.recurrent.vocabulary import Vocabulary
from qgcore.models.stored import TENSORS_FILE, settings_schema
from qgcore.models.t5.text import Pieces, prompt
from qgcore.overlap import tokenize
from qgcore.prepared import read_examples, read_language, read_split, spread
from qgcore.training.devices import has_bfloat16
from qgcore.workspace.catalog import Row, catalog_rows, enabled_rows

CQG_RUN = "squad-cqg2-l"
_SQUAD = layout.FEATURES / "squad"
_BFLOAT16 = has_bfloat16(torch.device("cpu"))


def _recipe(name: str) -> tuple[Any, Train, list[Example]]:
    params, keys = Params(), ("runs", name)
    run = Run.model_validate((catalog_rows(params) | enabled_rows(params))[Row(*keys)])
    model = resolve(params, settings_schema(run.family), run, "model", keys)
    train = resolve(params, Train, run, "train", keys)
    features = layout.FEATURES / run.corpus
    return model, train, read_examples(features, "train", model, train.drop_without_aux)


def _typical_batches(examples: Sequence[Example], size: int, count: int) -> list[list[Example]]:
    """The middle batch of each of `count` equal parts of an epoch, sorted by length."""
    lengths = [(len(e.source.starts), max(len(q.words) for q in e.questions)) for e in examples]
    batches = shuffled_batches(lengths, size, Random(0))
    batches.sort(key=lambda batch: sum(lengths[index][0] for index in batch))
    chosen = spread(batches, 2 * count)[1::2]
    return [[examples[index] for index in batch] for batch in chosen]


def _training(model: View, train: Train, batches: list[list[Example]]) -> Job:
    plain = [[asdict(example) for example in batch] for batch in batches]
    settings = {"model": model.model_dump(), "train": train.model_dump()}
    return settings | {"batches": plain, "bfloat16": _BFLOAT16}


def _vocabulary(vocabulary: Vocabulary) -> Job:
    return {key: value for key, value in vars(vocabulary).items() if key[0] != "_"}


def cqg_training(batches: int) -> Job:
    model, train, examples = _recipe(CQG_RUN)
    whole = Vocabulary.build(examples, model.model_copy(update={"output_words": None}))
    return _training(model, train, _typical_batches(examples, train.batch_size, batches)) | {
        "vocabulary": _vocabulary(Vocabulary.build(examples, model)),
        "whole_vocabulary": _vocabulary(whole),
    }


def t5_training(name: str, batches: int) -> Job:
    model, train, examples = _recipe(name)
    chosen, pieces = _typical_batches(examples, train.batch_size, batches), Pieces(model.base)
    # Thinning the controls at random would give the two sides different inputs.
    model = model.model_copy(update={"aux_omitted": 0.0, "aux_thinned": 0.0})
    pairs = [
        {
            "input_ids": pieces.encode(prompt(model, one.source, one.source.aux_phrases())),
            "labels": pieces.encode(question.text),
        }
        for batch in chosen
        for one in batch
        for question in one.questions
    ]
    base = str(pretrained_folder(model.base))
    return _training(model, train, chosen) | {"base": base, "pairs": pairs}


def _dev_inputs(model: Model, count: int) -> list[Job]:
    rows = [(p, row) for p, group in read_split(_SQUAD, "dev") for row in group if row["scored"]]
    inputs = []
    for passage, row in spread(rows, count):
        answer = (row["answer_start"], row["answer_end"])
        source = passage.source(model.view, answer, row["aux"])
        inputs.append({"source": source, "passage": passage.text, "answer": answer})
    return inputs


def cqg_search(count: int) -> Job:
    model = Model(CQG_RUN)
    rows = tables.read_rows(layout.PREDICTIONS / CQG_RUN / "predictions.parquet")
    return {
        "name": CQG_RUN,
        "model": model.description.model,
        "vocabulary": model.description.details,
        "decode": model.decode.model_dump(),
        "sources": [asdict(one["source"]) for one in _dev_inputs(model, count)],
        "mean_tokens": round(fmean(len(tokenize(row["prediction"])) for row in rows)),
    }


def t5_generation(count: int) -> Job:
    """Peers get the shipped model too, as a plain T5 with the adapter merged in."""
    model = Model()
    settings = settings_schema("t5").model_validate(model.description.model)
    merged = layout.CHECKPOINTS.with_name("benchmarks") / model.fingerprint
    if not (merged / "model.safetensors").exists():
        merged.mkdir(parents=True, exist_ok=True)
        merge(model.folder / "weights" / TENSORS_FILE, settings, merged)
    inputs = _dev_inputs(model, count)
    return {
        "name": "shipped",
        "merged": str(merged),
        "bfloat16": _BFLOAT16,
        "decode": model.decode.model_dump(),
        "sources": [asdict(one["source"]) for one in inputs],
        "prompts": [prompt(settings, i["source"], i["source"].aux_phrases()) for i in inputs],
        "paragraphs": [one["passage"] for one in inputs],
        "answers": [one["passage"][slice(*one["answer"])] for one in inputs],
    }


def features(passages: int) -> Job:
    language = read_language(_SQUAD)
    ids = tables.read_rows(_SQUAD / "passages.parquet", ["passage_id"])
    wanted = {row["passage_id"] for row in islice(ids, passages)}
    rows = tables.read_rows(layout.INGESTED / "squad" / "corpus.parquet")
    return {
        "language": language.model_dump(),
        "pipeline": str(pipeline_folder(language.pipeline)),
        "rows": [row for row in rows if row["passage_id"] in wanted],
    }
