"""An upload's bytes as passages to ask about, or as pairs to review."""

import math
import re
import textwrap
from dataclasses import dataclass, replace
from pathlib import PurePath

from qgcore.documents.characters import tidy
from qgcore.documents.pairs import PairFile, read_pairs
from qgcore.documents.reading import SUFFIXES, read_document
from qgcore.documents.records import RECORD_SUFFIXES, read_records
from qgcore.errors import QgError
from qgcore.examples import MAX_PASSAGE_CHARACTERS
from qgcore.generation import Pair, Passage

_SQUAD_SUFFIX = ".json"
UPLOAD_SUFFIXES = (*SUFFIXES, _SQUAD_SUFFIX)
_PASTED = "pasted.txt"
_PAIR_COLUMNS = {"question": (), "answer": ("answer_text",)}


@dataclass(frozen=True)
class Upload:
    """With no pairs, they are still to be generated."""

    name: str
    passages: list[Passage]
    pairs: list[Pair]
    notes: list[str]


def _has_questions(data: bytes, name: str) -> bool:
    try:
        return bool(read_records(data, name, _PAIR_COLUMNS, _PAIR_COLUMNS).rows)
    except QgError:
        # If the table is broken too, reading it as passages says how.
        return False


def _from_pairs(file: PairFile, name: str) -> Upload:
    # Training refuses longer passages, and JSON has no infinity.
    pairs = [
        pair if math.isfinite(pair.score) else replace(pair, score=0.0)
        for pair in file.pairs
        if len(pair.passage) <= MAX_PASSAGE_CHARACTERS
    ]
    dropped = file.dropped | {"passage too long": len(file.pairs) - len(pairs)}
    notes = [f"{count} dropped: {reason}" for reason, count in dropped.items() if count]
    if not pairs:
        raise QgError(f"{name}: no usable pair. {'; '.join(notes)}".strip())
    passages = dict.fromkeys(Passage(pair.source, pair.section, pair.passage) for pair in pairs)
    return Upload(name, list(passages), pairs, notes)


def _from_pasted(data: bytes) -> Upload:
    try:
        document = read_document(data, _PASTED)
    except QgError as error:
        raise QgError(str(error).replace(_PASTED, "Pasted text", 1)) from error
    first = document.passages[0]
    title = textwrap.shorten(first.section or first.text, 48, placeholder="…")
    return Upload(title, document.passages, [], document.notes)


def read_upload(data: bytes, file_name: str | None) -> Upload:
    """`file_name` gives the format and a label, and is never opened. Pasted text has none."""
    if file_name is None:
        return _from_pasted(data)
    name = tidy(re.split(r"[/\\]", file_name)[-1])
    suffix = PurePath(name).suffix.lower()
    if suffix not in UPLOAD_SUFFIXES:
        raise QgError(f"{name}: unsupported format. These are read: {', '.join(UPLOAD_SUFFIXES)}.")
    if suffix == _SQUAD_SUFFIX or (suffix in RECORD_SUFFIXES and _has_questions(data, name)):
        return _from_pairs(read_pairs(data, name), name)
    document = read_document(data, name)
    return Upload(name, document.passages, [], document.notes)
