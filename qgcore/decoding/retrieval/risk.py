"""Minimum-risk choice: the question with the highest expected gain against the reference."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array

from qgcore.decoding.settings import MinimumRisk
from qgcore.overlap import lcs_length, tokenize

_NEVER = 1e-12


def _shared_ngrams(questions: Sequence[list[str]], order: int) -> np.ndarray:
    """Clipped matches for all pairs: an n-gram's second occurrence is a feature of its own."""
    features: dict[tuple[tuple[str, ...], int], int] = {}
    rows, columns = [], []
    for row, tokens in enumerate(questions):
        grams = Counter(tuple(tokens[i : i + order]) for i in range(len(tokens) - order + 1))
        for gram, count in grams.items():
            rows += [row] * count
            columns += [features.setdefault((gram, n), len(features)) for n in range(count)]
    held = csr_array((np.ones(len(rows)), (rows, columns)), (len(questions), len(features)))
    return (held @ held.T).toarray()


def gain_matrix(questions: Sequence[str], risk: MinimumRisk) -> np.ndarray:
    """[hypothesis, reference]: stand-ins for corpus BLEU and ROUGE-L that add over examples."""
    tokens = [tokenize(question) for question in questions]
    lengths = np.array([len(one) for one in tokens])[:, None]
    common = np.array([[lcs_length(one, other) for other in tokens] for one in tokens])
    gains = risk.rouge_gain * 2 * common / (lengths + lengths.T)
    for order, gain in enumerate(risk.ngram_gains, 1):
        gains += gain * _shared_ngrams(tokens, order)
    return gains - risk.word_cost * lengths


class Chooser:
    """`prior` is each question's share of the train set.

    Expected gain alone favours a few questions that suit any passage. Two terms favour questions
    that suit this one: a discount on the gain expected anyway, and a bonus for lift.
    """

    def __init__(self, questions: Sequence[str], prior: np.ndarray, risk: MinimumRisk) -> None:
        self._gains, self._prior, self._risk = gain_matrix(questions, risk), prior, risk
        self._discount = risk.generic_discount * (self._gains @ prior)

    def choose(self, probabilities: np.ndarray, count: int) -> list[int]:
        """Up to `count` questions. Each later one adds most to the best gain so far."""
        lift = np.log((probabilities + _NEVER) / self._prior)
        worth = self._gains @ probabilities - self._discount + self._risk.lift_gain * lift
        chosen = [int(worth.argmax())]
        covered = self._gains[chosen[0]]
        while len(chosen) < count:
            added = np.maximum(self._gains - covered, 0) @ probabilities
            if added.max() <= 0:
                break
            chosen.append(int(added.argmax()))
            covered = np.maximum(covered, self._gains[chosen[-1]])
        return chosen
