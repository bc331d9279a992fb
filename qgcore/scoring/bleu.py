"""Corpus BLEU (Papineni et al. 2002) as sacreBLEU computes it."""

from collections.abc import Sequence

from sacrebleu.metrics import BLEU


def bleu_by_order(
    hypotheses: Sequence[Sequence[str]], references: Sequence[Sequence[str]]
) -> dict[int, float]:
    """BLEU in 0..100 for each maximum n-gram order from 1 to 4, from one count of the n-grams."""
    # `force` silences a warning that the text looks tokenised, which it is.
    metric = BLEU(tokenize="none", force=True)
    statistics = metric.corpus_score(
        [" ".join(tokens) for tokens in hypotheses], [[" ".join(tokens) for tokens in references]]
    )
    return {
        order: BLEU.compute_bleu(
            statistics.counts[:order],
            statistics.totals[:order],
            statistics.sys_len,
            statistics.ref_len,
            smooth_method=metric.smooth_method,
            max_ngram_order=order,
        ).score
        for order in range(1, metric.max_ngram_order + 1)
    }
