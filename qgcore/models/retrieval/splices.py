"""New candidate questions, each the start of one train question and the end of another."""

from collections import Counter, defaultdict
from collections.abc import Mapping

_OVERLAP = 2
_MAX_WORDS = 16
# Shorter words are mostly articles and prepositions, which a sound question may repeat.
_CONTENT_LENGTH = 4


def _is_sound(words: list[str]) -> bool:
    content = [word.lower().strip("?,") for word in words if len(word) >= _CONTENT_LENGTH]
    return len(words) <= _MAX_WORDS and len(set(content)) == len(content)


def splices(counts: Mapping[tuple[str, str], int], limit: int) -> list[str]:
    """Up to `limit` new questions, those of the commonest parents first.

    `counts` is by (topic, question). The parents share a topic, open with the same word and meet
    at two shared words, which mostly keeps the grammar whole.
    """
    if not limit:
        return []
    cuts, known = defaultdict(list), {question for _, question in counts}
    for (topic, question), count in counts.items():
        words = question.split()
        if "?" not in question[:-1]:
            for cut in range(1, len(words) - _OVERLAP):
                cuts[topic, words[0], *words[cut : cut + _OVERLAP]].append((words, cut, count))
    made: Counter[str] = Counter()
    for meeting in cuts.values():
        for first, first_cut, first_count in meeting:
            for second, second_cut, second_count in meeting:
                words = first[:first_cut] + second[second_cut:]
                if (question := " ".join(words)) not in known and _is_sound(words):
                    made[question] += first_count * second_count
    return [question for question, _ in made.most_common(limit)]
