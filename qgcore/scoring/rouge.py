"""ROUGE-L (Lin 2004) as coco-caption computes it."""

from collections.abc import Sequence

from qgcore.overlap import lcs_length

BETA = 1.2


def rouge_l(hypothesis: Sequence[str], references: Sequence[Sequence[str]]) -> float:
    """The F-measure of the longest common subsequence, in 0..1. An empty side scores 0.

    Precision and recall each come from the reference that is best for them.
    """
    common = [lcs_length(hypothesis, reference) for reference in references]
    if not any(common):
        return 0.0
    precision = max(common) / len(hypothesis)
    recall = max(n / len(tokens) for n, tokens in zip(common, references, strict=True) if n)
    return (1 + BETA**2) * precision * recall / (recall + BETA**2 * precision)
