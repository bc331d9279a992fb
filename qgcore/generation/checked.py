"""From passages to pairs that have passed the checks."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import TYPE_CHECKING

from qgcore.decoding.generator import Candidate
from qgcore.documents.pairs import Pair
from qgcore.documents.passages import Passage
from qgcore.domain import Span
from qgcore.examples import Parsed, runs_of
from qgcore.generation.model import Model, Request
from qgcore.generation.wording import content_words, flaw
from qgcore.selection.answers import choose_answers
from qgcore.selection.auxiliary import choose_auxiliary
from qgcore.selection.tree import Tree

if TYPE_CHECKING:
    from qgcore.answering.reader import Reader, Reading

FILTER_MODEL = "deepset/tinyroberta-squad2"
_MIN_OVERLAP = 0.6
_MIN_PROBABILITY = 0.3
# The beam's runners-up cost nothing, and stand in for a first choice that is badly worded.
_CANDIDATES = 6


@dataclass
class Checked:
    pairs: list[Pair] = field(default_factory=list)
    # How many questions were dropped, by reason.
    dropped: Counter[str] = field(default_factory=Counter)


@dataclass(frozen=True)
class _Draft:
    origin: Passage
    request: Request
    question: Candidate

    def pair(self, answer: Span, probability: float) -> Pair:
        text, parsed = self.origin.text, self.request.passage
        return Pair(
            source=self.origin.source,
            section=self.origin.section,
            passage=text,
            question=self.question.text,
            answer=text[slice(*answer)],
            answer_start=answer[0],
            aux=tuple(parsed.phrase(run) for run in runs_of(self.request.aux)),
            score=round((probability * self.question.confidence) ** 0.5, 3),
        )


@lru_cache(maxsize=2)
def _reader(device: str) -> "Reader":
    from qgcore.answering.reader import Reader

    return Reader(FILTER_MODEL, device)


def _read(model: Model, drafts: Sequence[_Draft]) -> list["Reading"]:
    questions = [draft.question.text for draft in drafts]
    return _reader(model.device).read(questions, [draft.origin.text for draft in drafts])


def _overlap(parsed: Parsed, found: Span, intended: Span) -> float:
    """The F1 of two spans by place, so that another occurrence of the words does not count."""
    one, other = (
        {t for t in parsed.covering(span) if parsed.pos[t] not in ("DET", "PUNCT")}
        for span in (found, intended)
    )
    return 2 * len(one & other) / (len(one) + len(other) or 1)


def _about_answers(model: Model, passages: list[tuple[Passage, Parsed]], variants: int) -> Checked:
    asked = []
    for origin, parsed in passages:
        tree = Tree(parsed)
        for answer in choose_answers(tree):
            options = choose_auxiliary(tree, answer) if "aux" in model.view.controls else [[]]
            asked += [(origin, Request(parsed, answer, aux)) for aux in options[:variants]]

    checked, drafts = Checked(), []
    proposals = model.propose([request for _, request in asked], _CANDIDATES)
    # A model with no auxiliary control takes an answer's variants from its beam.
    each = 1 if "aux" in model.view.controls else variants
    for (origin, request), candidates in zip(asked, proposals, strict=True):
        answer_text = origin.text[slice(*request.answer or (0, 0))]
        flaws = [flaw(candidate.text, answer_text, origin.text) for candidate in candidates]
        sound = [c for c, found in zip(candidates, flaws, strict=True) if not found]
        drafts += [_Draft(origin, request, candidate) for candidate in sound[:each]]
        if not sound:
            checked.dropped[next(filter(None, flaws), "malformed")] += 1

    for draft, reading in zip(drafts, _read(model, drafts), strict=True):
        answer = draft.request.answer or (0, 0)
        overlap = _overlap(draft.request.passage, reading.span, answer)
        if (
            reading.answerable
            and overlap >= _MIN_OVERLAP
            and reading.probability >= _MIN_PROBABILITY
        ):
            checked.pairs.append(draft.pair(answer, reading.probability * overlap))
        else:
            checked.dropped["failed the answer check"] += 1
    return checked


def _supporting_sentence(parsed: Parsed, question: str, found: Span) -> tuple[Span, float]:
    """The sentence that shares most of the question's words, with a bonus for the QA span."""
    stems = {word[:5] for word in content_words(question)}

    def support(sentence: range) -> float:
        start, end = parsed.span(sentence)
        shared = stems & {word[:5] for word in content_words(parsed.text[start:end])}
        return (len(shared) / max(1, len(stems)) + 0.25 * (start <= found[0] < end)) / 1.25

    best = max(parsed.sentences(), key=support)
    return parsed.span(best), support(best)


def _about_passages(model: Model, passages: list[tuple[Passage, Parsed]], variants: int) -> Checked:
    requests = [Request(parsed) for _, parsed in passages]
    proposals = model.propose(requests, variants)
    drafts = [
        _Draft(origin, request, candidate)
        for (origin, _), request, candidates in zip(passages, requests, proposals, strict=True)
        for candidate in candidates
    ]
    return Checked(
        [
            draft.pair(
                *_supporting_sentence(draft.request.passage, draft.question.text, found.span)
            )
            for draft, found in zip(drafts, _read(model, drafts), strict=True)
        ]
    )


def checked_pairs(model: Model, passages: Sequence[Passage], variants: int = 1) -> Checked:
    """The pairs of a few passages, in text order, with near duplicates still in."""
    usable = [passage for passage in passages if passage.text.strip()]
    parsed = list(zip(usable, model.parse([passage.text for passage in usable]), strict=True))
    make = _about_passages if model.view.passage_only else _about_answers
    return make(model, parsed, variants)
