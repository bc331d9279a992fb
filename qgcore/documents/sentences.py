"""Sentence ends, found by punctuation alone, and the splitting of long paragraphs at them."""

import re
from collections.abc import Iterator

MAX_PASSAGE_CHARACTERS = 2000

_MAX_TITLE_WORDS = 14
_CLOSERS = "\"'”’»)]"
_SENTENCE_END = re.compile(r"[.!?…][\"'”’»)\]]* (?=[\"'“‘(\[]?(\w))")
_ABBREVIATION = re.compile(
    r"\b(?:[A-Za-z]|Mrs?|Ms|Dr|Prof|St|Mt|Jr|Sr|Inc|Ltd|Co|Corp|No|Fig|Eq|Sec|Art|Vol|Gen|Gov|Rev"
    r"|vs|cf|al|pp|approx|Jan|Feb|Aug|Sept?|Oct|Nov|Dec)\.$"
)


def ends_sentence(text: str) -> bool:
    return text.rstrip(_CLOSERS).endswith((".", "!", "?", "…", "。"))


def is_title(text: str) -> bool:
    """Whether a line that stands out from the text could be a heading."""
    statement = ends_sentence(text) and not text.endswith("?")
    return (
        text.count(" ") < _MAX_TITLE_WORDS
        and any(map(str.isalpha, text))
        and not (statement or text[0].islower() or text.endswith((":", ",", ";")))
    )


def split_long(text: str) -> Iterator[str]:
    """Pieces of about equal length that give `text` back when joined by spaces."""
    start = 0
    while (remaining := len(text) - start) > MAX_PASSAGE_CHARACTERS:
        window = text[start : start + MAX_PASSAGE_CHARACTERS + 1]
        # Aiming at an even share keeps the last piece from being a stub.
        pieces = -(-remaining // MAX_PASSAGE_CHARACTERS)
        if spaces := _best_spaces(window):
            cut = start + min(spaces, key=lambda space: abs(space - remaining // pieces))
        elif (cut := text.find(" ", start)) < 0:
            break
        yield text[start:cut]
        start = cut + 1
    yield text[start:]


def _best_spaces(window: str) -> list[int]:
    """The spaces after sentences, or failing that after clauses, or after words."""
    after_sentences = [
        end.end() - 1
        for end in _SENTENCE_END.finditer(window)
        if not end[1].islower()
        and not _ABBREVIATION.search(window, max(0, end.start() - 8), end.start() + 1)
    ]
    if after_sentences:
        return after_sentences
    for pattern in (r"[.!?;] ", ", ", " "):
        if spaces := [found.end() - 1 for found in re.finditer(pattern, window)]:
            return spaces
    return []
