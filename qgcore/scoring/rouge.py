"""ROUGE-L (Lin 2004) as coco-caption computes it."""

from collections.abc import Sequence

from qgcore.overlap import lcs_length

BETA = 1.2


def rouge_l(hypothesis_tokens: Sequence[str], reference_tokens: Sequence[str]) -> float:
    """The F-measure of the longest common subsequence, in 0..1. An empty side scores 0."""
    common = lcs_length(hypothesis_tokens, reference_tokens)
    if not common:
        return 0.0
    # (1 + b²)PR / (R + b²P), with P = common / |hypothesis| and R = common / |reference|.
    return (1 + BETA**2) * common / (len(hypothesis_tokens) + BETA**2 * len(reference_tokens))
