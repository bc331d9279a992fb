"""The SQuAD JSON layout, shared by SQuAD 1.1 and 2.0, SQuADShifts and PolicyQA."""

import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from qgcore.documents.characters import checked_text, mend_surrogates
from qgcore.errors import QgError

_STANDARD_KEYS = {"id", "question", "answers", "type", "is_impossible", "plausible_answers"}
_JSON_NAMES = {
    dict: "an object",
    list: "a list",
    str: "a string",
    int: "a whole number",
    float: "a decimal number",
    bool: "true or false",
    type(None): "null",
}


@dataclass(frozen=True)
class SquadQuestion:
    """A question and its first answer. `extra` holds the question's non-standard keys."""

    id: str
    title: str
    passage: str
    question: str
    answer_start: int
    answer_end: int
    type: str
    extra: dict[str, Any]

    @property
    def answer(self) -> str:
        return self.passage[self.answer_start : self.answer_end]


@dataclass(frozen=True)
class SquadFile:
    """The usable questions in file order, and how many were dropped for each reason."""

    questions: list[SquadQuestion]
    dropped: dict[str, int]


def read_squad(data: bytes, name: str) -> SquadFile:
    try:
        root = json.loads(checked_text(data, name))
    except json.JSONDecodeError as error:
        raise QgError(
            f"{name}, line {error.lineno}, column {error.colno}: malformed JSON ({error.msg})"
        ) from error
    except (RecursionError, ValueError) as error:
        raise QgError(f"{name}: malformed JSON ({error})") from error

    questions = []
    dropped: Counter[str] = Counter()
    for title, passage, entry, place in _entries(root, name):
        question = _field(entry, "question", str, place)
        answers = [] if entry.get("is_impossible") else _field(entry, "answers", list, place)
        if not answers:
            dropped["unanswerable"] += 1
            continue
        answer = _field(answers[0], "text", str, f"{place}.answers[0]")
        start = _field(answers[0], "answer_start", int, f"{place}.answers[0]")
        if reason := empty_part(passage, question, answer):
            dropped[reason] += 1
            continue
        # Some sets number their questions.
        identifier = str(entry["id"]) if type(entry.get("id")) is int else None
        identifier = identifier or _field(entry, "id", str, place)
        if start < 0 or not passage.startswith(answer, start):
            raise QgError(
                f"{place}, question {identifier}: the answer {answer[:60]!r} is not at "
                f"answer_start {start} of its context. Correct the offset."
            )
        kind = _field(entry, "type", str, place) if entry.get("type") is not None else ""
        extra = {key: value for key, value in entry.items() if key not in _STANDARD_KEYS}
        end = start + len(answer)
        questions.append(
            SquadQuestion(identifier, title, passage, question, start, end, kind, extra)
        )
    return SquadFile(questions, dict(dropped))


def empty_part(passage: str, question: str, answer: str) -> str:
    """The reason to drop an incomplete pair, or "" if it is whole."""
    for part, text in (("passage", passage), ("question", question), ("answer", answer)):
        if not text.strip():
            return f"empty {part}"
    return ""


def _entries(root: Any, name: str) -> Iterator[tuple[str, str, Any, str]]:
    """Each question's title, passage, JSON object and place."""
    for a, article in enumerate(_field(root, "data", list, f"{name}, $")):
        in_article = f"{name}, $.data[{a}]"
        paragraphs = _field(article, "paragraphs", list, in_article)
        title = _field(article, "title", str, in_article) if article.get("title") else ""
        for p, paragraph in enumerate(paragraphs):
            in_paragraph = f"{in_article}.paragraphs[{p}]"
            passage = _field(paragraph, "context", str, in_paragraph)
            for q, entry in enumerate(_field(paragraph, "qas", list, in_paragraph)):
                yield title, passage, entry, f"{in_paragraph}.qas[{q}]"


def _field(parent: Any, key: str, expected: type, place: str) -> Any:
    if not isinstance(parent, dict):
        problem = f'expected an object with "{key}", found {_JSON_NAMES[type(parent)]}'
    elif key not in parent:
        problem = f'"{key}" is missing'
    elif type(parent[key]) is not expected:
        problem = f'"{key}" must be {_JSON_NAMES[expected]}, not {_JSON_NAMES[type(parent[key])]}'
    else:
        return mend_surrogates(parent[key]) if expected is str else parent[key]
    raise QgError(f"{place}: not SQuAD format: {problem}")
