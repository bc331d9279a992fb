"""A stored pair, as the API shows it and as a file holds it."""

import json
from contextlib import suppress
from sqlite3 import Row
from typing import Any

from qgcore.errors import QgError
from qgcore.generation import Pair
from qgcore.generation.spans import find_auxiliary
from qgcore.web.schemas import Content, ReviewPair

# No model has checked a pair that a person wrote or changed; the person vouches for it.
_PERSONS_SCORE = 1.0


def encode_original(pair: Pair) -> str:
    """Pairs name their auxiliary words without a place, which the page needs to mark them."""
    answer = (pair.answer_start, pair.answer_start + len(pair.answer))
    aux = set()
    for words in pair.aux:
        # An imported file may name words that are not in the passage.
        with suppress(QgError):
            aux.add(find_auxiliary(pair.passage, words, answer))
    content = {"question": pair.question, "answer": answer, "aux": sorted(aux)}
    return json.dumps(content | {"aux_words": pair.aux, "score": pair.score})


def encode_edit(content: Content, passage: str, original: str | None) -> str | None:
    """None when the content is the original's again, as after an undo."""
    for start, end in [content.answer, *content.aux]:
        if not (0 <= start < end <= len(passage) and passage[start:end].strip()):
            raise QgError(f"Characters {start} to {end} hold no word of the passage.")
    edit = content.model_dump(mode="json")
    edit["aux"].sort()
    return None if original and edit.items() <= json.loads(original).items() else json.dumps(edit)


def _fields(row: Row, as_generated: bool = False) -> dict[str, Any]:
    if as_generated or row["edit"] is None:
        return json.loads(row["original"])
    edit = json.loads(row["edit"])
    aux_words = [row["text"][start:end] for start, end in edit["aux"]]
    return edit | {"aux_words": aux_words, "score": _PERSONS_SCORE}


def shown_pair(row: Row) -> ReviewPair:
    fields = _fields(row)
    return ReviewPair(
        **{key: fields[key] for key in ("question", "answer", "aux", "score")},
        **{key: row[key] for key in ("id", "passage", "decision", "duplicate", "version")},
        answer_text=row["text"][slice(*fields["answer"])],
        edited=row["edit"] is not None,
    )


def file_pair(row: Row, as_generated: bool = False) -> Pair:
    fields = _fields(row, as_generated)
    return Pair(
        source=row["source"],
        section=row["section"],
        passage=row["text"],
        question=fields["question"],
        answer=row["text"][slice(*fields["answer"])],
        answer_start=fields["answer"][0],
        aux=tuple(fields["aux_words"]),
        score=fields["score"],
    )
