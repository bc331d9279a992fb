"""A file of predicted questions, matched to a dataset's examples."""

import json
from collections import defaultdict, deque
from collections.abc import Sequence
from pathlib import Path

from qgcore.documents.records import RECORD_SUFFIXES, read_records, text_value
from qgcore.documents.squad import SquadQuestion
from qgcore.errors import QgError
from qgcore.files import read_bytes, write_text

DATASET_SUFFIXES = (".json", *RECORD_SUFFIXES)
_COLUMNS = {"id": (), "question": ("prediction",)}


def write_predictions(path: Path, examples: Sequence[SquadQuestion], questions: list[str]) -> None:
    rows = ({"id": e.id, "question": text} for e, text in zip(examples, questions, strict=True))
    write_text(path, "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows))


def read_predictions(path: Path, examples: Sequence[SquadQuestion]) -> list[str]:
    """Each example's predicted question, by id. Ids that repeat are matched in order."""
    name = str(path)
    if path.suffix.lower() not in RECORD_SUFFIXES:
        raise QgError(f"{name}: to score against a dataset, give a .jsonl of id and question.")
    by_id: dict[str, deque[str]] = defaultdict(deque)
    for row in read_records(read_bytes(path), name, _COLUMNS, _COLUMNS).rows:
        by_id[text_value(row, "id", name)].append(text_value(row, "question", name))
    questions = []
    for example in examples:
        if not by_id[example.id]:
            raise QgError(f"{name} has no question for the example {example.id}.")
        questions.append(by_id[example.id].popleft())
    if extra := next((key for key, left in by_id.items() if left), None):
        raise QgError(f"{name} has a question for {extra} that matches no example.")
    return questions
