"""Corpus BLEU (Papineni et al. 2002) as sacreBLEU computes it."""

from collections.abc import Sequence

from sacrebleu.metrics import BLEU

ORDERS = (1, 2, 3, 4)
# Only its counts are used; the effective order silences advice about sentence scores.
_METRIC = BLEU(tokenize="none", effective_order=True)


def bleu_counts(hypothesis: Sequence[str], references: Sequence[Sequence[str]]) -> list[int]:
    """Both lengths, then matched and total n-grams of each order. A corpus adds these up."""
    found = _METRIC.sentence_score(" ".join(hypothesis), [" ".join(one) for one in references])
    return [found.sys_len, found.ref_len, *found.counts, *found.totals]


def bleu(counts: Sequence[int], order: int) -> float:
    """BLEU in 0..100 up to an n-gram order, from summed `bleu_counts`."""
    length, reference_length, *ngrams = counts
    matched, total = ngrams[:order], ngrams[len(ORDERS) :][:order]
    return BLEU.compute_bleu(
        matched, total, length, reference_length, smooth_method="exp", max_ngram_order=order
    ).score
