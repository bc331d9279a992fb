"""Checks on a question's own words: whether it stands alone, and whether it is new."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import pairwise

from qgcore.documents.pairs import Pair
from qgcore.generation.names import invents_a_name, names_in
from qgcore.words import words_of

_FILLERS = frozenset(
    {"a", "an", "the", "of", "in", "on", "to", "for", "by", "with", "at", "as", "and", "or", "s"}
    | {"is", "are", "was", "were", "be", "do", "does", "did", "has", "have", "had", "that"}
)
_QUESTION_WORDS = frozenset({"what", "which", "who", "whom", "when", "where", "why", "how"})
_PRONOUNS = frozenset({"he", "she", "him", "his", "her", "it", "its", "they", "them", "their"})
# Words that any question could hold, and that say nothing of its subject.
_GENERIC = frozenset(
    {"type", "kind", "name", "purpose", "term", "year", "many", "much", "long", "also", "other"}
    | {"can", "may", "will", "would", "should", "must", "not", "from", "about", "if", "there"}
    | {"i", "we", "us", "our", "you", "your", "my", "use", "used", "need", "needed", "happens"}
)
_POINTER = re.compile(r"\b(this|these|those|such(?! as)|the following|above|below)\b(?! [A-Z])")
_MIN_TOPIC_WORDS = 3
# The share of their words that two questions have in common.
_SAME_QUESTION, _SAME_WITH_SAME_ANSWER = 0.85, 0.7
_MAX_NEIGHBOURS = 200


def content_words(text: str) -> frozenset[str]:
    return frozenset(words_of(text)) - _FILLERS


def _dangles(question: str) -> bool:
    """Whether a pronoun or pointer comes before anything that it could stand for."""
    words = words_of(question)
    first = next((place for place, word in enumerate(words) if word in _PRONOUNS), None)
    if first is None:
        return bool(_POINTER.search(question))
    has_name = any(word[0].isupper() for word in re.findall(r"\w+", question)[1:first])
    earlier = set(words[:first]) - _FILLERS - _QUESTION_WORDS
    return not has_name and (len(earlier) < 3 or words[first] in ("he", "she", "him", "his", "her"))


def flaw(question: str, answer: str, passage: str) -> str | None:
    """Why a question should be dropped, judged by its wording alone."""
    words, answer_words = words_of(question), content_words(answer)
    phrases = Counter(pair for pair in pairwise(words) if _FILLERS.isdisjoint(pair))
    repeats = any(a == b for a, b in pairwise(words)) or max(phrases.values(), default=0) > 1
    if not question.endswith("?") or repeats:
        return "malformed"
    if answer_words and len(answer_words.intersection(words)) > 0.6 * len(answer_words):
        return "gave the answer away"
    if invents_a_name(question, passage):
        return "named something that is not in the passage"
    topic = content_words(question) - _QUESTION_WORDS - _PRONOUNS - _GENERIC
    if len(topic) + bool(names_in(question)) < _MIN_TOPIC_WORDS or _dangles(question):
        return "did not stand alone"
    return None


def without_near_duplicates(pairs: Iterable[Pair], variants: int) -> list[Pair]:
    """The first of each group of questions with nearly the same words.

    With several variants, questions about one answer need only differ in a word.
    """
    kept: list[Pair] = []
    wordings: list[frozenset[str]] = []
    holding: dict[str, list[int]] = defaultdict(list)
    seen: set[frozenset[str]] = set()
    for pair in pairs:
        words = content_words(pair.question)
        # A near duplicate holds most of the words, so looking up the rarest few finds it.
        rarest = sorted(words, key=lambda word: (len(holding[word]), word))[:3]
        neighbours = {number for word in rarest for number in holding[word][-_MAX_NEIGHBOURS:]}
        if words in seen or any(
            _too_close(pair, kept[n], len(words & wordings[n]) / len(words | wordings[n]), variants)
            for n in neighbours
        ):
            continue
        for word in words:
            holding[word].append(len(kept))
        seen.add(words)
        wordings.append(words)
        kept.append(pair)
    return kept


def _too_close(pair: Pair, other: Pair, shared: float, variants: int) -> bool:
    if variants > 1 and (pair.passage, pair.answer_start) == (other.passage, other.answer_start):
        return False
    same_answer = content_words(pair.answer) == content_words(other.answer)
    return shared >= (_SAME_WITH_SAME_ANSWER if same_answer else _SAME_QUESTION)
