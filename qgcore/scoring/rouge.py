"""ROUGE-L (Lin 2004) as coco-caption computes it."""

from collections.abc import Sequence

BETA = 1.2


def rouge_l(hypothesis_tokens: Sequence[str], reference_tokens: Sequence[str]) -> float:
    """The F-measure of the longest common subsequence, in 0..1. An empty side scores 0."""
    common = _lcs_length(hypothesis_tokens, reference_tokens)
    if not common:
        return 0.0
    # (1 + b²)PR / (R + b²P), with P = common / |hypothesis| and R = common / |reference|.
    return (1 + BETA**2) * common / (len(hypothesis_tokens) + BETA**2 * len(reference_tokens))


def _lcs_length(first: Sequence[str], second: Sequence[str]) -> int:
    """Bit-parallel: one integer is a row of the usual table, with a 0 bit where it steps up."""
    places: dict[str, int] = {}
    bit = 1
    for token in first:
        places[token] = places.get(token, 0) | bit
        bit <<= 1
    row = all_ones = bit - 1
    for token in second:
        if token in places:
            matches = row & places[token]
            row = (row + matches) | (row - matches)
    return len(first) - (row & all_ones).bit_count()
