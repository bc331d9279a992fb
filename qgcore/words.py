"""A text's words, for checks that need no parse."""

import re


def words_of(text: str) -> list[str]:
    return re.findall(r"\w+", text.lower())
