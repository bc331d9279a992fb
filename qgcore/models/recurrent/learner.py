"""The recurrent model as the training loop sees it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, cast

import torch
from torch import Tensor

from qgcore.batching.padding import Packing, padded
from qgcore.errors import QgError
from qgcore.examples import Example
from qgcore.models.base import Distribution, Forward, Item, Learner, Resources
from qgcore.models.recurrent.network import Decoder, Network, final_distribution
from qgcore.models.recurrent.settings import Model
from qgcore.models.recurrent.vocabulary import END, START, UNKNOWN, Vocabulary

_SMALLEST_PROBABILITY = 1e-12


@dataclass(frozen=True)
class TaggedItem(Item):
    tags: list[list[int]]


class RecurrentLearner(Learner):
    def __init__(self, settings: Model, vocabulary: Vocabulary) -> None:
        super().__init__()
        self.settings, self.vocabulary = settings, vocabulary
        self.network = Network(settings, vocabulary)
        self._rare: dict[str, int] = {}
        self._spellings = cache(self._spell)
        self._compounds = [word for word in vocabulary.words if not word.isalnum()]
        self._is_word: list[bool] = []

    def _ids(self, words: Sequence[str]) -> list[int]:
        return self.vocabulary.ids(words, self._rare)

    def _spell(self, phrase: str) -> list[tuple[int, ...]]:
        """A phrase may be one token, several, or a part of a longer entity's token."""
        phrase = phrase.lower()
        forms = [[phrase], phrase.split(), re.findall(r"\w+|\S", phrase)]
        forms += [[word] for word in self._compounds if f" {phrase} " in f" {word} "]
        return [tuple(self._ids(form)) for form in forms]

    def prepare(self, example: Example) -> Item:
        source = example.source
        targets = [[*self._ids(question.words), END] for question in example.questions]
        tags = self.vocabulary.source_tags(source, self.settings)
        return TaggedItem(example, self._ids(source.words), targets, tags)

    def forward(self, items: Sequence[Item], with_distribution: bool) -> Forward:
        network = self.network
        tags = [cast(TaggedItem, item).tags for item in items]
        encoded = network.encode([item.source for item in items], tags)
        targets = [target for item in items for target in item.targets]
        if len(targets) > len(items):
            owners = [number for number, item in enumerate(items) for _ in item.targets]
            encoded = encoded.select(encoded.ids.new_tensor(owners))

        # Only the recurrence is left in the time loop; the rest runs once, on real tokens.
        device = encoded.ids.device
        packing = Packing([len(target) for target in targets], device)
        gold = packing.pack(padded(targets, device))
        words = network.embed(packing.pack(padded([[START, *t[:-1]] for t in targets], device)))
        decoder = Decoder(network, encoded)
        steps = [decoder.start()]
        for projected in packing.pad(network.from_word(words)).unbind(1):
            steps.append(decoder.step(projected, steps[-1]))
        by_part = zip(*((s.context, s.state[0], s.attention) for s in steps[1:]), strict=True)
        context, hidden, attention = (packing.pack(torch.stack(part, 1)) for part in by_part)
        log_generated, gate = network.predict(context, hidden, words)

        # Equation 13 at the gold word alone. A word that neither path can write counts as UNK.
        in_output = gold < self.vocabulary.output_size
        generated = log_generated.gather(1, gold.where(in_output, UNKNOWN)[:, None])[:, 0]
        source = encoded.ids[packing.mask.nonzero()[:, 0]]
        if self.settings.copy_gate:
            matches = source == gold[:, None]
            from_output = generated.exp() * (in_output | ~matches.any(1))
            final = torch.lerp(from_output, (attention.float() * matches).sum(1), gate[:, 0])
            loss = -(final + _SMALLEST_PROBABILITY).log().sum()
        else:
            loss = -generated.sum()
        if not with_distribution:
            return Forward(loss, None)

        ids, probabilities = (
            torch.arange(log_generated.shape[1], device=device),
            log_generated.exp(),
        )
        if self.settings.copy_gate:
            ids = torch.cat([ids, encoded.ids.flatten()]).unique()
            columns = torch.searchsorted(ids, source)
            probabilities = final_distribution(log_generated, gate, attention, columns, len(ids))
        starts_word = self._words_among(ids)
        kinds = starts_word, torch.zeros_like(starts_word)
        return Forward(loss, Distribution(packing.pad(probabilities), ids, *kinds, self._spellings))

    def _words_among(self, ids: Tensor) -> Tensor:
        """Which tokens are words, as opposed to punctuation or special."""
        tokens = [*self.vocabulary.words, *self._rare]
        self._is_word += [token[0].isalnum() for token in tokens[len(self._is_word) :]]
        return torch.tensor([self._is_word[token] for token in ids.tolist()], device=ids.device)

    def stored(self) -> tuple[dict[str, Tensor], dict[str, Any]]:
        details = {key: value for key, value in vars(self.vocabulary).items() if key[0] != "_"}
        return self.network.state_dict(), details


@torch.no_grad()
def _use_vectors(learner: RecurrentLearner, vectors: dict[str, Tensor]) -> None:
    table = learner.network.words.weight
    known = [n for n, word in enumerate(learner.vocabulary.words) if word in vectors]
    if not known:
        raise QgError("The corpus has no vectors. Set its `vectors`, or `model.vectors: none`.")
    rows = torch.stack([vectors[learner.vocabulary.words[number]] for number in known])
    if rows.shape[1] != table.shape[1]:
        raise QgError(f"model.word_size must be {rows.shape[1]}, the size of the corpus's vectors.")
    # Sources differ widely in scale; the random rows and the layers above expect this one.
    table[known] = rows * (table.std() / rows.std())
    table.requires_grad_(learner.settings.vectors == "tuned")


def build(settings: Model, resources: Resources) -> RecurrentLearner:
    learner = RecurrentLearner(settings, Vocabulary.build(resources.examples, settings))
    if settings.vectors != "none":
        _use_vectors(learner, resources.vectors())
    return learner
