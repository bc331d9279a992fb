"""Parsed passages, and the part of one that a model is shown. Needs no spaCy."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from qgcore.config.runs import View
from qgcore.domain import Span

# Far above any paragraph, and below the size at which spaCy's parser needs gigabytes.
MAX_PASSAGE_CHARACTERS = 100_000
_CONTENT_POS = frozenset({"ADJ", "ADV", "NOUN", "NUM", "PROPN", "VERB"})
_AUXILIARY_VERBS = frozenset(
    {"be", "am", "is", "are", "was", "were", "been", "being", "'s", "’s", "'re", "'m"}
    | {"do", "does", "did", "done", "doing", "have", "has", "had", "having", "'ve", "'d"}
    | {"can", "could", "may", "might", "must", "shall", "should", "will", "would", "ought"}
)


@dataclass(frozen=True)
class Tokens:
    """A text with each token's character span, Penn tag and entity tag ('B-ORG', 'I-ORG', '')."""

    text: str
    starts: list[int]
    ends: list[int]
    tags: list[str]
    entities: list[str]

    @cached_property
    def words(self) -> list[str]:
        return [self.text[start:end] for start, end in zip(self.starts, self.ends, strict=True)]

    def covering(self, span: Span) -> range:
        """The tokens that overlap a character span."""
        return range(bisect_right(self.ends, span[0]), bisect_left(self.starts, span[1]))

    def span(self, tokens: range) -> Span:
        return self.starts[tokens[0]], self.ends[tokens[-1]]

    def phrase(self, tokens: range) -> str:
        return self.text[slice(*self.span(tokens))]

    def entity_around(self, token: int) -> range:
        """The whole entity that a token is in, or the token alone."""
        first, stop = token, token + 1
        while first > 0 and self.entities[first].startswith("I"):
            first -= 1
        while stop < len(self.entities) and self.entities[stop].startswith("I"):
            stop += 1
        return range(first, stop)

    def mentions(self) -> list[str]:
        firsts = (token for token, tag in enumerate(self.entities) if tag.startswith("B"))
        return [self.phrase(self.entity_around(token)) for token in firsts]


@dataclass(frozen=True)
class Source(Tokens):
    """A model's whole input. Controls that it may not see are absent, not merely unused."""

    answer: Span | None
    aux: tuple[int, ...]

    def aux_phrases(self) -> list[str]:
        return [self.phrase(run) for run in runs_of(self.aux)]


@dataclass(frozen=True)
class Parsed(Tokens):
    """A passage, with universal POS tags, the dependency tree and sentences."""

    pos: list[str]
    heads: list[int]
    relations: list[str]
    sentence_starts: list[int]

    def is_content(self, token: int) -> bool:
        """Cao et al., III-A: a content word by its POS, and not an auxiliary verb."""
        if self.pos[token] == "VERB":
            return self.words[token].lower() not in _AUXILIARY_VERBS
        return self.pos[token] in _CONTENT_POS

    def sentences(self) -> list[range]:
        stops = [*self.sentence_starts[1:], len(self.starts)]
        return [range(*bounds) for bounds in zip(self.sentence_starts, stops, strict=False)]

    def sentence_around(self, tokens: Sequence[int]) -> range:
        """The sentence that holds the tokens, or the run of sentences if there are several."""
        first = bisect_right(self.sentence_starts, min(tokens)) - 1
        after = bisect_right(self.sentence_starts, max(tokens))
        ends_passage = after == len(self.sentence_starts)
        stop = len(self.starts) if ends_passage else self.sentence_starts[after]
        return range(self.sentence_starts[first], stop)

    def source(self, view: View, answer: Span | None = None, aux: Sequence[int] = ()) -> Source:
        aux = sorted(set(aux)) if "aux" in view.controls else []
        window = range(len(self.starts))
        if view.input == "sentence" and answer:
            window = self.sentence_around([*self.covering(answer), *aux])
        start, end = self.span(window)
        cut = slice(window.start, window.stop)
        shown = answer if "answer" in view.controls else None
        return Source(
            text=self.text[start:end],
            starts=[offset - start for offset in self.starts[cut]],
            ends=[offset - start for offset in self.ends[cut]],
            tags=self.tags[cut],
            entities=self.entities[cut],
            answer=(max(shown[0], start) - start, min(shown[1], end) - start) if shown else None,
            aux=tuple(token - window.start for token in aux),
        )


@dataclass(frozen=True)
class Question:
    text: str
    words: list[str]
    type: str


@dataclass(frozen=True)
class Example:
    """One input with all its reference questions, so that it is encoded once."""

    source: Source
    questions: list[Question]


def runs_of(tokens: Sequence[int]) -> list[range]:
    """Ascending token numbers as runs of neighbours."""
    runs: list[range] = []
    for token in tokens:
        first = runs.pop().start if runs and runs[-1].stop == token else token
        runs.append(range(first, token + 1))
    return runs
