"""Test questions with every run's output beside them."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter

from qgcore import layout, tables
from qgcore.prepared import spread
from qgcore.reporting.runs import Row
from qgcore.reporting.section import Section

_COUNT = 12


@dataclass(frozen=True)
class Sample:
    # The passage in pieces, each marked 'answer', 'aux' or ''.
    passage: list[tuple[str, str]]
    reference: str
    # Each distinct output, with the runs that gave it.
    outputs: dict[str, list[str]]


def _marked(passage: Row, question: Row) -> list[tuple[str, str]]:
    text, marks = passage["text"], [""] * len(passage["text"])
    spans = [(passage["starts"][t], passage["ends"][t], "aux") for t in question["aux"]]
    for start, end, mark in [*spans, (question["answer_start"], question["answer_end"], "answer")]:
        marks[start:end] = [mark] * (end - start)
    pieces = groupby(zip(marks, text, strict=True), itemgetter(0))
    return [(mark, "".join(character for _, character in piece)) for mark, piece in pieces]


def samples(section: Section) -> list[Sample]:
    """Evenly spaced, so not picked for their quality."""
    questions = section.runs[0].questions
    places = spread(range(len(questions)), _COUNT)
    wanted = {questions[place]["passage_id"] for place in places}
    path = layout.FEATURES / section.corpus / "passages.parquet"
    rows = tables.read_rows(path, ["passage_id", "text", "starts", "ends"])
    passages = {row["passage_id"]: row for row in rows if row["passage_id"] in wanted}
    found = []
    for place in places:
        question, outputs = questions[place], defaultdict(list)
        for run in section.runs:
            outputs[run.predictions[place]].append(run.name)
        marked = _marked(passages[question["passage_id"]], question)
        found.append(Sample(marked, question["question"], dict(outputs)))
    return found
