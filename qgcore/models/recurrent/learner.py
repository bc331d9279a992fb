"""The recurrent model as the training loop sees it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain
from typing import Any, cast

import torch
from torch import Tensor

from qgcore.batching.padding import padded
from qgcore.errors import QgError
from qgcore.examples import Example
from qgcore.models.base import Distribution, Forward, Item, Learner, Resources
from qgcore.models.recurrent.network import Decoder, Encoded, Network, final_distribution
from qgcore.models.recurrent.sampled import sampled_log_probability
from qgcore.models.recurrent.settings import Model
from qgcore.models.recurrent.vocabulary import END, PAD, START, UNKNOWN, Vocabulary

_SMALLEST_PROBABILITY = 1e-12
_LARGE_STATE = 256


@dataclass(frozen=True)
class TaggedItem(Item):
    tags: list[list[int]]


def _by_step(rows: Sequence[list[int]]) -> list[list[int]]:
    """Rows, longest first -> for each step, the tokens of the rows that reach it."""
    return [[row[step] for row in rows if step < len(row)] for step in range(len(rows[0]))]


class RecurrentLearner(Learner):
    def __init__(self, settings: Model, vocabulary: Vocabulary) -> None:
        super().__init__()
        self.settings, self.vocabulary = settings, vocabulary
        self.network = Network(settings, vocabulary)
        self.large_products = settings.hidden_size >= _LARGE_STATE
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

    def _teacher_forced(
        self, encoded: Encoded, targets: Sequence[list[int]]
    ) -> tuple[Tensor, Tensor, Tensor]:
        """r_t, g_t and a_t of the real tokens, step by step. Targets come longest first."""
        network = self.network
        previous = _by_step([[START, *target[:-1]] for target in targets])
        for_gates, for_readout = network.read_words(encoded.ids.new_tensor([*chain(*previous)]))
        # Only the recurrence is left in the time loop, and a question leaves it as it ends.
        decoder = Decoder(network, encoded)
        steps = [decoder.start()]
        for projected in for_gates.split([len(words) for words in previous]):
            last = steps[-1]
            if len(projected) < len(last.context):
                decoder.keep_first(len(projected))
                last = last.select(slice(len(projected)))
            steps.append(decoder.step(projected, last))
        by_part = zip(*((s.context, s.state[0], s.attention) for s in steps[1:]), strict=True)
        context, hidden, attention = map(torch.cat, by_part)
        return *network.predict(context, hidden, for_readout), attention

    def forward(self, items: Sequence[Item], with_distribution: bool) -> Forward:
        network, size = self.network, self.vocabulary.output_size
        questions = [(n, target) for n, item in enumerate(items) for target in item.targets]
        order = sorted(range(len(questions)), key=lambda number: -len(questions[number][1]))
        owners, targets = zip(*(questions[number] for number in order), strict=True)
        # With one question each, the sources are sorted here, which spares a copy of their states.
        shared = len(questions) > len(items)
        inputs = cast(Sequence[TaggedItem], items if shared else [items[n] for n in owners])
        encoded = network.encode([item.source for item in inputs], [item.tags for item in inputs])
        if shared:
            encoded = encoded.select(encoded.ids.new_tensor(owners))
        readout, gate, attention = self._teacher_forced(encoded, targets)
        gold = encoded.ids.new_tensor([*chain(*_by_step(targets))])
        real = padded(targets, gold.device).T != PAD
        step, row = real.nonzero().unbind(1)

        # Equation 13 at the gold word alone. A word that neither path can write counts as UNK.
        in_output = gold < size
        wanted = gold.where(in_output, UNKNOWN)
        shortlist = self.settings.shortlist
        if self.training and shortlist and shortlist < size and not with_distribution:
            generated = sampled_log_probability(readout, network.output, wanted, shortlist)
        else:
            log_generated = network.output(readout).float().log_softmax(1)
            generated = log_generated.gather(1, wanted[:, None])[:, 0]
        source = encoded.ids[row]
        if self.settings.copy_gate:
            matches = source == gold[:, None]
            from_output = generated.exp() * (in_output | ~matches.any(1))
            final = torch.lerp(from_output, (attention.float() * matches).sum(1), gate[:, 0])
            loss = -(final + _SMALLEST_PROBABILITY).log().sum()
        else:
            loss = -generated.sum()
        if not with_distribution:
            return Forward(loss, None)

        ids = torch.arange(size, device=gold.device)
        if self.settings.copy_gate:
            ids = torch.cat([ids, encoded.ids.flatten()]).unique()
            columns = torch.searchsorted(ids, source)
            packed = final_distribution(log_generated, gate, attention, columns, len(ids))
        else:
            packed = log_generated.exp()
        probabilities = packed.new_zeros(len(questions), len(real), len(ids))
        probabilities[gold.new_tensor(order)[row], step] = packed
        starts_word = self._words_among(ids)
        kinds = starts_word, torch.zeros_like(starts_word)
        return Forward(loss, Distribution(probabilities, ids, *kinds, self._spellings))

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
