"""Reading what the features stage wrote for a corpus."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, TypeVar

from qgcore.config.runs import View
from qgcore.domain import Language
from qgcore.examples import Example, Parsed, Question
from qgcore.files import read_json
from qgcore.tables import read_rows

T = TypeVar("T")
Row = dict[str, Any]


def read_language(folder: Path) -> Language:
    return Language.model_validate(read_json(folder / "language.json"))


def read_split(folder: Path, split: str) -> Iterator[tuple[Parsed, list[Row]]]:
    """Each passage of a split with its question rows. Both tables list passages in one order."""
    questions = read_rows(folder / "questions.parquet")
    question = next(questions, None)
    for passage in read_rows(folder / "passages.parquet"):
        passage_id, rows = passage.pop("passage_id"), []
        while question and question["passage_id"] == passage_id:
            if question["split"] == split:
                rows.append(question)
            question = next(questions, None)
        if rows:
            yield Parsed(**passage), rows


def read_examples(folder: Path, split: str, view: View, drop_without_aux: bool) -> list[Example]:
    examples = []
    for parsed, rows in read_split(folder, split):
        kept = [row for row in rows if row["aux"] or not drop_without_aux]
        questions = [Question(row["question"], row["words"], row["type"]) for row in kept]
        if view.passage_only and kept:
            examples.append(Example(parsed.source(view), questions))
            continue
        for row, question in zip(kept, questions, strict=True):
            source = parsed.source(view, (row["answer_start"], row["answer_end"]), row["aux"])
            examples.append(Example(source, [question]))
    return examples


def spread(items: Sequence[T], limit: int | None) -> list[T]:
    """At most `limit` items, evenly spaced, so that every article keeps its share."""
    count = min(len(items), limit or len(items))
    return [items[index * len(items) // count] for index in range(count)]
