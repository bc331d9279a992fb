"""The names and numbers in a question, which a model sometimes makes up."""

import re


def names_in(question: str) -> list[str]:
    """Capitalised words after the first, and numbers."""
    words = re.findall(r"\w+", question)[1:]
    return [word.lower() for word in words if word[0].isdigit() or (word[0].isupper() and word[1:])]


def invents_a_name(question: str, passage: str) -> bool:
    lowered = passage.lower()
    return any(name not in lowered for name in names_in(question))
