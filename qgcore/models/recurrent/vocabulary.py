"""Words and tags as ids."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice
from typing import Self

from qgcore.examples import Example, Source
from qgcore.models.recurrent.settings import Feature, Model

PAD, UNKNOWN, START, END = range(4)
# Upper case, so that no lower-cased word can be mistaken for one.
SPECIALS = ("<PAD>", "<UNK>", "<SOS>", "<EOS>")


def feature_values(source: Source, feature: Feature) -> list[str]:
    if feature == "case":
        return ["upper" if word[0].isupper() else "lower" for word in source.words]
    return source.tags if feature == "pos" else [tag[2:] for tag in source.entities]


def control_tags(source: Source, settings: Model) -> list[list[int]]:
    """Cao et al., III-B: one row of {N, Y_A, Y_I} under strategy 1, a row for each under 2."""
    marked = {"answer": source.covering(source.answer) if source.answer else (), "aux": source.aux}
    rows = [[0] * len(source.starts) for _ in range(control_rows(settings))]
    for number, control in enumerate(settings.controls):
        row, tag = (0, number + 1) if settings.strategy == 1 else (number, 1)
        for token in marked[control]:
            rows[row][token] = tag
    return rows


def control_rows(settings: Model) -> int:
    return len(settings.controls) if settings.strategy == 2 else min(1, len(settings.controls))


@dataclass
class Vocabulary:
    """Lower-cased words. All have an embedding, and the first `output_size` can be generated."""

    words: list[str]
    output_size: int
    spellings: dict[str, str]  # how questions write a word, where that is not lower case
    tags: dict[Feature, list[str]]
    _ids: dict[str, int] = field(init=False, repr=False)

    def __post_init__(self) -> None:
        self._ids = {word: number for number, word in enumerate(self.words)}

    @classmethod
    def build(cls, examples: Sequence[Example], settings: Model) -> Self:
        seen, generated, written = Counter[str](), Counter[str](), Counter[str]()
        for example in examples:
            source = [word.lower() for word in example.source.words]
            seen.update(source)
            copied = set(source) if settings.copy_gate else set()
            for question in example.questions:
                words = [word.lower() for word in question.words]
                seen.update(words)
                generated.update(word for word in words if word not in copied)
                written.update(question.words[1:])

        frequent = [word for word, _ in seen.most_common(settings.vocabulary)]
        output = frequent
        if settings.output_words:
            output = [word for word, _ in generated.most_common(settings.output_words)]
        size = max(settings.vocabulary, len(output))
        usual = {word.lower(): word for word, _ in reversed(written.most_common())}
        return cls(
            words=[*SPECIALS, *islice(dict.fromkeys(chain(output, frequent)), size)],
            output_size=len(SPECIALS) + len(output),
            spellings={word: usual[word] for word in output if usual.get(word, word) != word},
            tags={
                feature: sorted({v for e in examples for v in feature_values(e.source, feature)})
                for feature in settings.features
            },
        )

    def ids(self, words: Iterable[str], rare: dict[str, int]) -> list[int]:
        """Other words get ids past the vocabulary, noted in `rare`, so that they can be copied."""
        lowered = (word.lower() for word in words)
        return [
            self._ids.get(word) or rare.setdefault(word, len(self.words) + len(rare))
            for word in lowered
        ]

    def source_tags(self, source: Source, settings: Model) -> list[list[int]]:
        """A row of ids for each control and feature. A tag that training never saw is 0."""
        rows = control_tags(source, settings)
        for feature in settings.features:
            ids = {tag: number for number, tag in enumerate(self.tags[feature], 1)}
            rows.append([ids.get(value, 0) for value in feature_values(source, feature)])
        return rows
