"""What each format reader hands over: a document's text in reading order, without markup."""

import re
from dataclasses import dataclass
from typing import Literal

# A label is the first cell of a table row, or the term in a list of definitions.
Kind = Literal["heading", "paragraph", "item", "label", "cell"]

# Word writes its bullets into PDFs as private-use characters.
LIST_MARKER = re.compile(
    r"(?:[•◦▪▫‣⁃●○■□·➢✓\uf000-\uf0ff]\s*|(?:[-*+–]|\d{1,2}[.)]|\(?[a-z]\)|\((?:\d{1,2}|[ivx]+)\))\s+)"
)
CONTENTS_ENTRY = re.compile(r"(?:\. ?){4}\s*[\divx]+$")


@dataclass(frozen=True)
class Block:
    """`depth` counts the lists around an item. `page` is 0 where the format has no pages."""

    kind: Kind
    text: str
    depth: int = 0
    page: int = 0
