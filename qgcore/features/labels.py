"""Auxiliary-word labels from a gold question (Cao et al., III-A)."""

from collections.abc import Iterable

from qgcore.domain import Span
from qgcore.examples import Parsed


def label_auxiliary(passage: Parsed, answer: Span, question_words: Iterable[str]) -> list[int]:
    """The content words of the answer's sentence that the question repeats.

    A word inside a named entity brings the whole entity. The answer's tokens never count.
    """
    asked = {word.lower() for word in question_words}
    answer_tokens = passage.covering(answer)
    sentence = passage.sentence_around(answer_tokens)
    labelled: set[int] = set()
    for token in sentence:
        shared = passage.words[token].lower() in asked
        if shared and token not in answer_tokens and passage.is_content(token):
            labelled.update(passage.entity_around(token))
    return sorted(token for token in labelled if token in sentence and token not in answer_tokens)
