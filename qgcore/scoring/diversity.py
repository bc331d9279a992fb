"""What kinds of questions a model asks, and how varied they are."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import fmean

from qgcore.overlap import tokenize

_WH = ("what", "who", "when", "where", "which", "why", "how")
QUESTION_WORDS = (*_WH, "yes/no", "other")
_KIND_OF = {word: word for word in _WH} | {"whom": "who", "whose": "who"}
_OPENS_YES_NO = frozenset(
    {"am", "is", "are", "was", "were", "do", "does", "did", "have", "has", "had", "can", "could"}
    | {"may", "might", "must", "shall", "should", "will", "would"}
)
COMMONEST = 5
COLLAPSED_SHARE = 75


@dataclass(frozen=True)
class Diversity:
    distinct: int
    # The percentage of all questions that the commonest few make up.
    commonest_share: float
    distinct_bigrams: int
    mean_tokens: float
    question_words: dict[str, float]

    def has_collapsed(self, references: "Diversity") -> bool:
        """Few outputs are no fault where the references are as few."""
        return references.commonest_share < COLLAPSED_SHARE <= self.commonest_share


def _question_word(tokens: Sequence[str]) -> str:
    if tokens and tokens[0] in _OPENS_YES_NO:
        return "yes/no"
    stems = (token.partition("'")[0] for token in tokens)
    return next((_KIND_OF[stem] for stem in stems if stem in _KIND_OF), "other")


def diversity(questions: Sequence[str]) -> Diversity:
    tokenized = [tuple(tokenize(question)) for question in questions]
    counts, kinds = Counter(tokenized), Counter(map(_question_word, tokenized))
    return Diversity(
        distinct=len(counts),
        commonest_share=100 * sum(n for _, n in counts.most_common(COMMONEST)) / len(questions),
        distinct_bigrams=len({pair for tokens in counts for pair in pairwise(tokens)}),
        mean_tokens=fmean(map(len, tokenized)),
        question_words={word: 100 * kinds[word] / len(questions) for word in QUESTION_WORDS},
    )
