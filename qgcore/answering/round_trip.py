"""Round-trip answerability: how often a QA model recovers a question's intended answer."""

import re
from collections import Counter
from collections.abc import Sequence
from statistics import fmean

from qgcore.answering.reader import Reader

# Not the model that filters generated pairs, which would approve of its own choices.
JUDGE = "deepset/roberta-base-squad2"
_RECOVERED_F1 = 0.5


def _words(text: str) -> Counter[str]:
    words = re.sub(r"[^\w\s]", "", text.lower()).split()
    return Counter(word for word in words if word not in ("a", "an", "the"))


def answer_f1(found: str, intended: str) -> float:
    """SQuAD's token F1."""
    one, other = _words(found), _words(intended)
    return 2 * (one & other).total() / (one.total() + other.total() or 1)


def round_trip(questions: Sequence[str], passages: Sequence[str], answers: Sequence[str]) -> float:
    """The percentage whose best span has a token F1 of at least 0.5 with the answer."""
    readings = Reader(JUDGE).read(questions, passages)
    recovered = (
        answer_f1(passage[slice(*reading.span)], answer) >= _RECOVERED_F1
        for reading, passage, answer in zip(readings, passages, answers, strict=True)
    )
    return round(100 * fmean(recovered), 2)
