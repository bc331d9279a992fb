"""How often decoded questions meet the constraints of Lamba and Hsu (2021, section III-B)."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import pairwise
from statistics import fmean

from qgcore.errors import QgError

# Finer than 13a, so that "child" is a whole word of "child's".
_WORD_OR_MARK = re.compile(r"\w+|[^\w\s]")

Words = tuple[str, ...]


def constraint_rates(
    questions: Sequence[str], entities: Sequence[Collection[str]], itemset: Mapping[str, float]
) -> dict[str, float]:
    """Percentages over the questions. Phrases match as whole words, in any case.

    c1      holds at least one of its own `entities` (equation 4)
    c2      has no word twice in a row (equation 5)
    c3      the mean of z: the weights of the `itemset` terms present, over its size (equation 3)
    c3_all  holds every term of `itemset`

    The last two are left out when `itemset` is empty.
    """
    if len(questions) != len(entities):
        raise QgError(f"There are {len(questions)} questions but {len(entities)} sets of entities.")
    if len(questions) == 0:
        raise QgError("There are no questions to score.")
    split = [_words(question) for question in questions]
    rates = {
        "c1": fmean(map(_holds_any, split, _index_each(entities))),
        "c2": fmean(not _repeats_a_word(words) for words in split),
    }
    if itemset:
        terms = [_index([term]) for term in itemset]
        present = [[_holds_any(words, term) for term in terms] for words in split]
        rates["c3"] = fmean(
            fmean(weight * held for weight, held in zip(itemset.values(), row, strict=True))
            for row in present
        )
        rates["c3_all"] = fmean(map(all, present))
    return {name: round(100 * rate, 2) for name, rate in rates.items()}


def _words(text: str) -> Words:
    return tuple(_WORD_OR_MARK.findall(text.casefold().replace("’", "'")))


def _index(phrases: Iterable[str]) -> dict[str, list[Words]]:
    """Phrases by their first word."""
    index: dict[str, list[Words]] = {}
    for phrase in filter(None, map(_words, phrases)):
        index.setdefault(phrase[0], []).append(phrase)
    return index


def _index_each(entities: Sequence[Collection[str]]) -> list[dict[str, list[Words]]]:
    """A collection that many questions share, such as a domain's whole list, is indexed once."""
    collections = list(entities)  # keeps each one alive, so that no id is used twice
    distinct = {id(phrases): phrases for phrases in collections}
    indexes = {key: _index(phrases) for key, phrases in distinct.items()}
    return [indexes[id(phrases)] for phrases in collections]


def _holds_any(words: Words, index: Mapping[str, list[Words]]) -> bool:
    return any(
        words[start : start + len(phrase)] == phrase
        for start, word in enumerate(words)
        for phrase in index.get(word, ())
    )


def _repeats_a_word(words: Words) -> bool:
    return any(word == following and word.isalnum() for word, following in pairwise(words))
