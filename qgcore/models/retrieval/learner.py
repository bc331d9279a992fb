"""Three estimates of P(question | passage) over the train questions.

Each is a distribution over kinds of question, times each kind's wordings. A kind is a question's
type, or without types, its own text.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, chain
from typing import Any, cast

import torch
from torch import Tensor, nn
from torch.nn import functional

from qgcore.errors import QgError
from qgcore.examples import Example, Question
from qgcore.models.base import Forward, Item, Learner, Resources, dropout
from qgcore.models.retrieval.settings import Model
from qgcore.models.retrieval.splices import splices
from qgcore.models.retrieval.terms import Terms

SPARSE_PARTS = ("columns", "starts", "values")
_TYPE_SEPARATOR = "|||"
Rows = Sequence[dict[int, float]]


def sparse(rows: Rows, device: torch.device | None = None) -> tuple[Tensor, Tensor, Tensor]:
    """Columns, row starts and values, in the order that embedding_bag takes them."""
    return (
        torch.tensor([column for row in rows for column in row], dtype=torch.long, device=device),
        torch.tensor([0, *accumulate(map(len, rows))], device=device),
        torch.tensor([value for row in rows for value in row.values()], device=device),
    )


def _named(name: str, rows: Rows) -> dict[str, Tensor]:
    parts = (f"{name}.{part}" for part in SPARSE_PARTS)
    return dict(zip(parts, sparse(rows), strict=True))


class Classifier(nn.Module):
    """An ensemble of small networks from terms to types.

    A type such as 'a|||b|||c' is scored as the sum of 'a', 'a|||b' and itself, so that rare
    types learn from their relatives.
    """

    ancestry: Tensor

    def __init__(self, settings: Model, terms: int, kinds: Sequence[str]) -> None:
        super().__init__()
        self.settings = settings
        paths = [
            list(accumulate(kind.split(_TYPE_SEPARATOR), lambda a, b: a + _TYPE_SEPARATOR + b))
            for kind in kinds
        ]
        nodes = list(dict.fromkeys(node for path in paths for node in path))
        ancestry = torch.tensor([[float(node in path) for path in paths] for node in nodes])
        self.register_buffer("ancestry", ancestry, persistent=False)
        members, size = settings.members, settings.hidden_size
        self.terms = nn.Parameter(0.05 * torch.randn(terms, members * size))
        self.output = nn.Parameter(0.05 * torch.randn(members, size, len(nodes)))
        self.bias = nn.Parameter(torch.zeros(members, 1, len(nodes)))

    def forward(self, rows: Rows) -> Tensor:
        """[members, passages, types] log-probabilities."""
        rate = self.settings.dropout
        columns, starts, values = sparse(rows, self.terms.device)
        hidden = functional.embedding_bag(
            columns,
            self.terms,
            starts,
            mode="sum",
            per_sample_weights=dropout(values, rate, self.training),
            include_last_offset=True,
        )
        hidden = dropout(hidden, rate, self.training).unflatten(1, (self.settings.members, -1))
        scores = torch.baddbmm(self.bias, hidden.transpose(0, 1), self.output) @ self.ancestry
        return scores.float().log_softmax(2)


@dataclass(frozen=True)
class WeighedItem(Item):
    weights: dict[int, float]


class RetrievalLearner(Learner):
    def __init__(self, settings: Model, examples: Sequence[Example]) -> None:
        super().__init__()
        self.settings, self._examples = settings, examples
        asked = [question for example in examples for question in example.questions]
        common = Counter(question.text for question in asked).most_common(settings.max_questions)
        self._questions = {text: number for number, (text, _) in enumerate(common)}
        self._asked = [question for question in asked if question.text in self._questions]
        kinds = sorted(set(map(self._kind, self._asked)))
        self._kinds = {kind: number for number, kind in enumerate(kinds)}
        sources = [] if settings.estimator == "constant" else [e.source for e in examples]
        self._terms = Terms.build(sources, settings.max_terms)
        if settings.estimator == "classifier":
            self.classifier = Classifier(settings, len(self._terms.idf), kinds)

    def _kind(self, question: Question) -> str:
        return question.type if self.settings.use_types and question.type else question.text

    def prepare(self, example: Example) -> WeighedItem:
        weights = self._terms.weigh(example.source)
        # A kind that training never saw is an empty target, which adds nothing to the loss.
        kinds = map(self._kind, example.questions)
        targets = [[self._kinds[kind]] if kind in self._kinds else [] for kind in kinds]
        return WeighedItem(example, list(weights), targets, weights)

    def forward(self, items: Sequence[Item], with_distribution: bool) -> Forward:
        if with_distribution:
            raise QgError("Constraints need a decoder, and a retrieval model has none.")
        scores = self.classifier([cast(WeighedItem, item).weights for item in items]).mean(0)
        rows = [row for row, item in enumerate(items) for _ in range(item.tokens)]
        kinds = [kind for item in items for target in item.targets for kind in target]
        return Forward(-scores[rows, kinds].sum(), None)

    def _neighbours(self) -> dict[str, Tensor]:
        """The train passages and their votes, in which a crowded passage counts for less."""
        items = [item for item in map(self.prepare, self._examples) if item.tokens]
        votes = [
            {kind: n / item.tokens**0.5 for kind, n in Counter(chain(*item.targets)).items()}
            for item in items
        ]
        return _named("passages", [item.weights for item in items]) | _named("votes", votes)

    def stored(self) -> tuple[dict[str, Tensor], dict[str, Any]]:
        settings, wordings = self.settings, [Counter[int]() for _ in self._kinds]
        for question in self._asked:
            wordings[self._kinds[self._kind(question)]][self._questions[question.text]] += 1
        # A power below 1 evens out a kind's wordings, which new data mixes differently.
        evened = [{q: n**settings.wording_power for q, n in row.items()} for row in wordings]
        shares = [{q: n / sum(row.values()) for q, n in row.items()} for row in evened]
        tensors = self.state_dict() | _named("wordings", shares)
        tensors["prior"] = torch.tensor([row.total() / len(self._asked) for row in wordings])
        if settings.estimator != "constant":
            tensors |= self._neighbours()
        by_topic = Counter((q.type.rpartition(_TYPE_SEPARATOR)[0], q.text) for q in self._asked)
        return tensors, {
            "questions": [*self._questions],
            "splices": splices(by_topic, settings.splices),
            "idf": self._terms.idf,
            "kinds": [*self._kinds],
        }


def build(settings: Model, resources: Resources) -> RetrievalLearner:
    return RetrievalLearner(settings, resources.examples)
