"""Bootstrap intervals and paired tests (Koehn 2004), resampling whole passages.

Questions on one passage are not independent, and a passage-only model gives them one output.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from qgcore.overlap import tokenize
from qgcore.scoring.bleu import ORDERS, bleu, bleu_counts
from qgcore.scoring.rouge import rouge_l

RESAMPLES = 2000
LEVEL = 0.05


@dataclass(frozen=True)
class Estimate:
    """A figure on the whole test set, and on each resample of it."""

    value: float
    resampled: np.ndarray

    @property
    def interval(self) -> tuple[float, float]:
        low, high = np.quantile(self.resampled, [LEVEL / 2, 1 - LEVEL / 2])
        return float(low), float(high)

    @property
    def p_value(self) -> float:
        """Two-sided, against a true value of zero."""
        as_far = np.abs(self.resampled - self.value) >= abs(self.value)
        return float((1 + as_far.sum()) / (1 + len(as_far)))

    def __sub__(self, other: "Estimate") -> "Estimate":
        return Estimate(self.value - other.value, self.resampled - other.resampled)


def bootstrap(
    predictions: Sequence[str], references: Sequence[str], passages: Sequence[str]
) -> dict[str, Estimate]:
    """BLEU and ROUGE-L. The same passages give the same resamples, so runs come out paired."""
    ids, owners = np.unique(passages, return_inverse=True)
    pairs = ((tokenize(p), [tokenize(r)]) for p, r in zip(predictions, references, strict=True))
    rows = np.array([[100 * rouge_l(*pair), 1, *bleu_counts(*pair)] for pair in pairs])
    by_passage = np.zeros((len(ids), rows.shape[1]))
    np.add.at(by_passage, owners, rows)

    rng = np.random.default_rng(0)
    draws = (rng.integers(len(ids), size=len(ids)) for _ in range(RESAMPLES))
    resampled = (np.bincount(drawn, minlength=len(ids)) @ by_passage for drawn in draws)
    totals = np.array([by_passage.sum(0), *resampled])
    counts = totals[:, 2:].astype(int).tolist()
    scores = {f"bleu{order}": np.array([bleu(row, order) for row in counts]) for order in ORDERS}
    scores["rouge_l"] = totals[:, 0] / totals[:, 1]
    return {name: Estimate(float(values[0]), values[1:]) for name, values in scores.items()}


def mean_difference(first: Sequence[Estimate], second: Sequence[Estimate]) -> Estimate:
    """The gap between two models' means over their seeds, which are resampled too."""
    rng = np.random.default_rng(1)

    def mean(seeds: Sequence[Estimate]) -> Estimate:
        table = np.array([seed.resampled for seed in seeds])
        drawn = np.take_along_axis(table, rng.integers(len(seeds), size=table.shape), 0)
        return Estimate(float(np.mean([seed.value for seed in seeds])), drawn.mean(0))

    return mean(first) - mean(second)


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's correction, which bounds the chance of any false finding among these tests."""
    adjusted, highest = list(p_values), 0.0
    for rank, index in enumerate(np.argsort(p_values, kind="stable")):
        highest = max(highest, min(1.0, (len(p_values) - rank) * p_values[index]))
        adjusted[index] = highest
    return adjusted
