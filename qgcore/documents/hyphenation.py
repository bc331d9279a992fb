"""Joins typeset lines, telling a word split by a hyphen from a word that is spelled with one."""

import re
from collections.abc import Sequence
from itertools import pairwise

_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*")
_SPLIT_WORD = re.compile(rf"(?<![\w-])({_WORD.pattern})-\n({_WORD.pattern})")
_COMPOUND_STARTS = {"self", "non", "well", "third", "cross", "high", "low", "long", "short"}
# In this many lines, a typesetter that splits words has split one that also occurs whole.
_TELLING_LINES = 150


class LineJoiner:
    """Uses the document itself as the dictionary, since that knows its jargon."""

    def __init__(self, lines: Sequence[str]) -> None:
        text = "\n".join(lines).lower()
        self._words = set(_WORD.findall(_SPLIT_WORD.sub(" ", text)))
        self._splits_words = len(lines) < _TELLING_LINES or any(
            head + tail in self._words for head, tail in _SPLIT_WORD.findall(text)
        )

    def join(self, lines: Sequence[str]) -> str:
        parts = []
        for above, below in pairwise(lines):
            if above.endswith(("-", "—")) and above[-2:-1].isalnum():
                split = _SPLIT_WORD.search(f"{above.split()[-1]}\n{below}")
                parts.append(above[:-1] if split and self._is_one_word(*split.groups()) else above)
            else:
                parts.append(f"{above} ")
        return "".join([*parts, lines[-1]])

    def _is_one_word(self, head: str, tail: str) -> bool:
        if (head + tail).lower() in self._words:
            return True
        if tail.istitle() or not self._splits_words:
            return False
        head, tail = head.lower(), tail.lower()
        both_are_words = min(len(head), len(tail)) > 3 and {head, tail} <= self._words
        return not (both_are_words or head in _COMPOUND_STARTS or f"{head}-{tail}" in self._words)
