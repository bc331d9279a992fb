"""Minimum-risk choice: the question with the highest expected gain against the reference."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array

from qgcore.decoding.settings import MinimumRisk
from qgcore.overlap import lcs_length, tokenize


def _ngrams(questions: Sequence[list[str]], order: int) -> csr_array:
    """Rows whose products are clipped matches: a second occurrence is a feature of its own."""
    features: dict[tuple[tuple[str, ...], int], int] = {}
    rows, columns = [], []
    for row, tokens in enumerate(questions):
        grams = Counter(tuple(tokens[i : i + order]) for i in range(len(tokens) - order + 1))
        for gram, count in grams.items():
            rows += [row] * count
            columns += [features.setdefault((gram, n), len(features)) for n in range(count)]
    return csr_array((np.ones(len(rows)), (rows, columns)), (len(questions), len(features)))


def gain_matrix(candidates: Sequence[str], references: int, risk: MinimumRisk) -> np.ndarray:
    """[candidate, reference]: stand-ins for corpus BLEU and ROUGE-L that add over examples.

    The references are the first candidates.
    """
    tokens = [tokenize(question) for question in candidates]
    lengths = np.array([len(one) for one in tokens])[:, None]
    gains = np.zeros((len(tokens), references)) - risk.word_cost * lengths
    for order, gain in enumerate(risk.ngram_gains, 1):
        held = _ngrams(tokens, order)
        gains += gain * (held @ held[:references].T).toarray()
    if risk.rouge_gain:
        common = [[lcs_length(one, other) for other in tokens[:references]] for one in tokens]
        gains += risk.rouge_gain * 2 * np.array(common) / (lengths + lengths[:references].T)
    return gains


def choose(gains: np.ndarray, discounts: np.ndarray, chances: np.ndarray, count: int) -> list[int]:
    """Up to `count` candidates. Each later one adds most to the best gain so far."""
    chosen = [int((gains @ chances - discounts).argmax())]
    covered = gains[chosen[0]]
    while len(chosen) < count:
        added = np.maximum(gains - covered, 0) @ chances
        if added.max() <= 0:
            break
        chosen.append(int(added.argmax()))
        covered = np.maximum(covered, gains[chosen[-1]])
    return chosen
