"""T5 as the training loop sees it."""

from collections import Counter
from collections.abc import Sequence
from functools import cache
from itertools import chain, islice
from typing import Any

import torch
from safetensors.torch import load_file
from torch import Tensor

from qgcore.errors import QgError
from qgcore.examples import Example, Source
from qgcore.hub import pretrained_folder
from qgcore.models.base import Distribution, Forward, Item, Learner, Resources
from qgcore.models.locate import model_folder
from qgcore.models.stored import TENSORS_FILE, read_description
from qgcore.models.t5.network import Network
from qgcore.models.t5.settings import Model
from qgcore.models.t5.text import WORD_START, Pieces, prompt


class T5Learner(Learner):
    large_products = True
    starts_word: Tensor
    continues_word: Tensor

    def __init__(self, settings: Model, examples: Sequence[Example]) -> None:
        super().__init__()
        self.settings = settings
        self.network = Network(pretrained_folder(settings.base), settings)
        self.pieces = Pieces(settings.base)
        self._target = cache(self.pieces.encode)
        self._spellings = cache(self._spell)

        size = len(self.network.weights["shared.weight"])
        texts = [self.pieces.tokenizer.id_to_token(piece) or "" for piece in range(size)]
        starts = [text[:1] == WORD_START and text[1:2].isalnum() for text in texts]
        self.register_buffer("starts_word", torch.tensor(starts))
        self.register_buffer("continues_word", torch.tensor([t[:1].isalnum() for t in texts]))

        questions = (question.text for example in examples for question in example.questions)
        used = Counter(piece for text in questions for piece in self._target(text))
        # SentencePiece numbers its pieces by frequency, so low ids fill a short list best.
        ranked = dict.fromkeys(chain((piece for piece, _ in used.most_common()), range(size)))
        self._common = frozenset(islice(ranked, settings.shortlist))

    def _spell(self, phrase: str) -> list[tuple[int, ...]]:
        forms = {phrase, phrase.lower(), phrase.capitalize(), phrase.title(), phrase.upper()}
        return [tuple(self.pieces.encode(form)[:-1]) for form in forms]

    def _encode(self, source: Source, aux: Sequence[str]) -> list[int]:
        return self.pieces.encode(prompt(self.settings, source, aux))

    def prepare(self, example: Example) -> Item:
        source = self._encode(example.source, example.source.aux_phrases())
        return Item(example, source, [self._target(q.text) for q in example.questions])

    def _with_fewer_aux(self, item: Item, draws: torch.Generator | None) -> list[int]:
        """The input with its auxiliary words sometimes thinned or left out."""
        source, settings = item.example.source, self.settings
        phrases = source.aux_phrases()
        if not phrases:
            return item.source
        choice, *keeps = torch.rand(1 + len(phrases), generator=draws).tolist()
        if choice < settings.aux_omitted:
            return self._encode(source, [])
        if choice < settings.aux_omitted + settings.aux_thinned:
            return self._encode(source, [p for p, k in zip(phrases, keeps, strict=True) if k < 0.5])
        return item.source

    def forward(self, items: Sequence[Item], with_distribution: bool) -> Forward:
        # Dev sees the same mix of controls as training, drawn the same way every time.
        draws = None if self.training else torch.Generator().manual_seed(items[0].tokens)
        sources = [self._with_fewer_aux(item, draws) for item in items]
        states, packing = self.network(sources, [item.targets for item in items])
        gold = [piece for item in items for target in item.targets for piece in target]

        # Training scores only the pieces that this batch could plausibly write; dev scores all.
        ids = torch.arange(len(self.starts_word), device=states.device)
        if self.training and self.settings.shortlist:
            ids = ids.new_tensor(sorted(self._common.union(gold, *sources)))
        logits = self.network.logits(states, ids if len(ids) < len(self.starts_word) else None)
        log_probabilities = logits.float().log_softmax(1)
        columns = torch.searchsorted(ids, ids.new_tensor(gold))
        loss = torch.nn.functional.nll_loss(log_probabilities, columns, reduction="sum")
        if not with_distribution:
            return Forward(loss, None)
        probabilities = packing.pad(log_probabilities.exp())
        kinds = self.starts_word[ids], self.continues_word[ids]
        return Forward(loss, Distribution(probabilities, ids, *kinds, self._spellings))

    def stored(self) -> tuple[dict[str, Tensor], dict[str, Any]]:
        # Half precision halves an adapter, and is finer than the int8 that decoding uses.
        kind = torch.float16 if self.settings.lora_rank else torch.float32
        weights = self.network.weights
        tuned = {name: w.detach().to(kind) for name, w in weights.items() if w.requires_grad}
        common = " ".join(map(str, sorted(self._common)))
        return tuned, {"shortlist": common} if self.settings.shortlist else {}


def build(settings: Model, resources: Resources) -> T5Learner:
    learner = T5Learner(settings, resources.examples)
    if settings.start_from:
        weights = model_folder(settings.start_from) / "weights"
        earlier = read_description(weights).model
        for key in ("base", "lora_rank", "lora_scale"):
            if earlier.get(key) != getattr(settings, key):
                raise QgError(
                    f"model.start_from: {settings.start_from} has {key} {earlier.get(key)}, "
                    f"and this run has {getattr(settings, key)}. They must match."
                )
        learner.network.load_tuned(load_file(weights / TENSORS_FILE))
    return learner
