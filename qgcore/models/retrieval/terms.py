"""A passage as TF-IDF weights of its words and word pairs."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Self

from qgcore.examples import Source

# Cutting words to their first letters joins "collect", "collects" and "collection".
_STEM_LENGTH = 6


def _count_terms(source: Source) -> Counter[str]:
    parts = " ".join(source.words).lower().split()
    stems = [part[:_STEM_LENGTH] for part in parts if part[0].isalnum()]
    labels = [f"#{tag[2:]}" for tag in source.entities if tag.startswith("B")]
    return Counter([*stems, *map(" ".join, pairwise(stems)), *labels])


@dataclass(frozen=True)
class Terms:
    idf: dict[str, float]

    @classmethod
    def build(cls, sources: Sequence[Source], limit: int) -> Self:
        holding = Counter(term for source in sources for term in _count_terms(source))
        common = holding.most_common(limit)
        return cls({term: round(1 + math.log(len(sources) / n), 4) for term, n in common})

    @cached_property
    def _ids(self) -> dict[str, int]:
        return {term: number for number, term in enumerate(self.idf)}

    def weigh(self, source: Source) -> dict[int, float]:
        """Term id -> weight, as a vector of length 1."""
        weights = {
            self._ids[term]: (1 + math.log(count)) * self.idf[term]
            for term, count in _count_terms(source).items()
            if term in self.idf
        }
        length = math.hypot(*weights.values())
        return {term: weight / length for term, weight in weights.items()}
