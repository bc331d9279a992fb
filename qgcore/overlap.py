"""Comparing two questions, as both scoring and minimum-risk decoding do."""

from collections.abc import Sequence

from sacrebleu.tokenizers.tokenizer_13a import Tokenizer13a

_TOKENIZER = Tokenizer13a()


def tokenize(text: str) -> list[str]:
    """Lower-cased 13a tokens, as sacreBLEU makes them. No token holds white space or "|||"."""
    return _TOKENIZER(text.lower().rstrip()).split()


def lcs_length(first: Sequence[str], second: Sequence[str]) -> int:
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
