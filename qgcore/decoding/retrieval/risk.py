"""Minimum-risk choice: the question with the highest expected gain against the reference."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array

from qgcore.decoding.settings import MinimumRisk
from qgcore.overlap import lcs_length, tokenize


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


def choose(gains: np.ndarray, probabilities: np.ndarray, count: int) -> list[int]:
    """Up to `count` hypotheses. Each adds most to the best gain so far, so they differ."""
    chosen = [int((gains @ probabilities).argmax())]
    covered = gains[chosen[0]]
    while len(chosen) < count:
        added = np.maximum(gains - covered, 0) @ probabilities
        if added.max() <= 0:
            break
        chosen.append(int(added.argmax()))
        covered = np.maximum(covered, gains[chosen[-1]])
    return chosen
