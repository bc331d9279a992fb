"""From the words that a user typed to their place in the passage."""

import re

from qgcore.domain import Span
from qgcore.errors import QgError
from qgcore.examples import MAX_PASSAGE_CHARACTERS


def check_passage(passage: str) -> None:
    if not passage.strip():
        raise QgError("The passage is empty.")
    if len(passage) > MAX_PASSAGE_CHARACTERS:
        raise QgError(
            f"The passage has {len(passage):,} characters, and the limit is "
            f"{MAX_PASSAGE_CHARACTERS:,}. `qg generate` takes whole documents."
        )


def _occurrences(passage: str, text: str) -> list[Span]:
    """Exact whole words if there are any, else ignoring case, else inside longer words too."""
    spaced = r"\s+".join(map(re.escape, text.split()))
    # Keyboards give straight quotes, and documents have curly ones.
    pattern = re.sub('["“”]', '["“”]', re.sub("['‘’]", "['‘’]", spaced))
    whole = rf"(?<!\w){pattern}(?!\w)"
    for attempt in (whole, f"(?i){whole}", pattern) if pattern else ():
        if found := [match.span() for match in re.finditer(attempt, passage)]:
            return found
    return []


def find_answer(passage: str, answer: str, start: int | None) -> Span:
    if start is not None and start >= 0 and answer.strip() and passage.startswith(answer, start):
        return start, start + len(answer)
    found = _occurrences(passage, answer)
    if not found:
        raise QgError(f"The answer {answer!r} is not in the passage. Copy it from there.")
    offsets = ", ".join(str(span[0]) for span in found[:20])
    if start is not None:
        found = [span for span in found if span[0] == start]
        if not found:
            raise QgError(f"The answer {answer!r} is not at offset {start}. It is at {offsets}.")
    if len(found) > 1:
        raise QgError(
            f"The answer {answer!r} occurs {len(found)} times, at offsets {offsets}. "
            "Pick one with --answer-start (answer_start in Python)."
        )
    return found[0]


def find_auxiliary(passage: str, words: str, answer: Span) -> Span:
    """The occurrence nearest to the answer and outside it."""
    outside = [s for s in _occurrences(passage, words) if s[1] <= answer[0] or answer[1] <= s[0]]
    if not outside:
        raise QgError(f"The auxiliary words {words!r} are not in the passage, outside the answer.")
    return min(outside, key=lambda span: max(answer[0] - span[1], span[0] - answer[1]))
