"""The part of METEOR's paraphrase table that a given text can use.

Loading all five million entries takes most of the jar's time and about a gigabyte of memory.
An entry with a word, or a pair of neighbouring words, that the text lacks can never match, so
leaving it out changes no score.
"""

import gzip
from collections.abc import Iterator
from itertools import compress, pairwise
from pathlib import Path
from string import ascii_lowercase

_BLOCK_BYTES = 1 << 18
_LINES_PER_ENTRY = 3  # probability, phrase, paraphrase
# The jar splits punctuation in its own way, so words are compared by their runs of letters only.
_LETTERS_ONLY = bytes(byte if chr(byte) in ascii_lowercase else ord(" ") for byte in range(256))


def usable_paraphrases(table: Path, text: bytes) -> bytes:
    """The entries of the gzipped `table` whose two phrases may occur in the lower-cased `text`."""
    text_words = text.translate(_LETTERS_ONLY).split()
    known_words, known_pairs = set(text_words), set(pairwise(text_words))

    def is_usable(phrase: bytes) -> bool:
        words = phrase.translate(_LETTERS_ONLY).split()
        return known_words.issuperset(words) and known_pairs.issuperset(pairwise(words))

    kept = []
    for lines in _blocks_of_entries(table):
        phrases = lines[1::_LINES_PER_ENTRY]
        usable = set(filter(is_usable, set(phrases)))
        starts = range(0, len(lines), _LINES_PER_ENTRY)
        for start in compress(starts, map(usable.__contains__, phrases)):
            if is_usable(lines[start + 2]):
                kept.append(b"\n".join(lines[start : start + _LINES_PER_ENTRY]) + b"\n")
    return b"".join(kept)


def _blocks_of_entries(table: Path) -> Iterator[list[bytes]]:
    unfinished = b""
    with gzip.open(table) as file:
        while block := file.read(_BLOCK_BYTES):
            lines = (unfinished + block).split(b"\n")
            end = (len(lines) - 1) // _LINES_PER_ENTRY * _LINES_PER_ENTRY
            unfinished = b"\n".join(lines[end:])
            del lines[end:]
            yield lines
