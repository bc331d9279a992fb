import json

import pytest

from qgcore.documents.squad import read_squad
from qgcore.errors import QgError

PASSAGE = "The mill was built in 1821 and rebuilt in 1904."


def entry(**changes):
    answers = [{"text": "1821", "answer_start": 22}, {"text": "in 1821", "answer_start": 19}]
    return {"id": "q1", "question": "When was it built?", "answers": answers} | changes


def squad(*entries):
    paragraphs = [{"context": PASSAGE, "qas": entries}]
    return json.dumps({"data": [{"title": "Mill", "paragraphs": paragraphs}]}).encode()


def test_takes_the_first_answer_and_keeps_type_extras_and_repeated_ids():
    first, second = read_squad(squad(entry(), entry(type="Date", level=2)), "a.json").questions
    assert (first.title, first.answer_start, first.answer_end) == ("Mill", 22, 26)
    assert (first.id, first.type, first.extra) == ("q1", "", {})
    assert (second.id, second.type, second.extra) == ("q1", "Date", {"level": 2})


def test_counts_what_it_drops():
    data = squad(entry(), entry(is_impossible=True), entry(answers=[]), entry(question=" "))
    found = read_squad(data, "a.json")
    assert len(found.questions) == 1
    assert found.dropped == {"unanswerable": 2, "empty question": 1}


def test_half_a_character_cannot_break_a_later_write():
    (found,) = read_squad(squad(entry(question="When \ud83d?")), "a.json").questions
    assert found.question == "When \ufffd?"


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b'{"data":\n [,]}', r"a.json, line 2, column 3: malformed JSON"),
        (b"[" * 100_000, "a.json: malformed JSON"),
        (b"[]", r'a.json, \$: .*an object with "data"'),
        (squad(entry(question=4)), r'\$.data\[0\].paragraphs\[0\].qas\[0\]: .*"question" must be'),
        (squad(entry(answers=[{"text": "1821"}])), r'answers\[0\]: .*"answer_start" is missing'),
        (squad(entry(answers=[{"text": "1821", "answer_start": 3}])), "question q1: .*not at"),
        (squad(entry(answers=[{"text": ".", "answer_start": -1}])), "question q1: .*not at"),
    ],
    ids=["syntax", "depth", "root", "type", "missing", "offset", "negative"],
)
def test_errors_name_the_place(data, message):
    with pytest.raises(QgError, match=message):
        read_squad(data, "a.json")
