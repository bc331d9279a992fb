"""The unit of text that questions are asked about."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Passage:
    """A paragraph of prose, the file it came from, and the heading it stands under."""

    source: str
    section: str
    text: str
