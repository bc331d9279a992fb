"""Lower-cased tokens as a readable question."""

import re
from collections.abc import Mapping, Sequence

from qgcore.examples import Source

_JOINS_LEFT = re.compile(r"[.,;:!?%)\]}”’'/-]+|['’](s|re|ve|ll|d|m)|n['’]t")
_JOINS_RIGHT = re.compile(r"[(\[{$£€#“‘/-]")
_SENTENCE_ENDS = frozenset('.?!:"“')


def _align(words: Sequence[str], source: Source) -> list[int | None]:
    """Each word's token in the source, if any: the one that best continues a copied phrase."""
    lowered = [word.lower() for word in source.words]
    places: dict[str, list[int]] = {}
    for token, word in enumerate(lowered):
        places.setdefault(word, []).append(token)
    aligned: list[int | None] = []
    for number, word in enumerate(words):
        previous, following = aligned[-1] if aligned else None, list(words[number + 1 : number + 2])
        fits = {
            token: (token - 1 == previous, lowered[token + 1 : token + 2] == following, token > 0)
            for token in places.get(word, ())
        }
        aligned.append(max(fits, key=fits.__getitem__, default=None))
    return aligned


def _is_named(source: Source, token: int, in_phrase: bool) -> bool:
    """Whether the source's capitals belong to the word, not to its place in a sentence."""
    word, tag = source.words[token], source.tags[token]
    if tag.startswith("NNP") or word[1:] != word[1:].lower():
        return True
    if token == 0 or source.words[token - 1] in _SENTENCE_ENDS:
        return False
    return in_phrase or tag.startswith(("NN", "JJ"))


def readable(words: Sequence[str], source: Source, spellings: Mapping[str, str]) -> str:
    """Case and spacing follow the source where words were copied, and usual English elsewhere."""
    aligned = _align(words, source)
    text, joins_next, in_quote = "", True, False
    for number, (word, token) in enumerate(zip(words, aligned, strict=True)):
        in_phrase = token is not None and number > 0 and aligned[number - 1] == token - 1
        written = spellings.get(word, word)
        if token is not None and _is_named(source, token, in_phrase):
            written = " ".join(source.words[token].split())
        elif token is not None and source.words[token].islower():
            written = word
        if number == 0 or words[number - 1] == "?":
            written = written[0].upper() + written[1:]

        closes_quote = word == '"' and in_quote
        joins = joins_next or closes_quote or bool(_JOINS_LEFT.fullmatch(word))
        if token is not None and in_phrase and word != "?":
            joins = source.ends[token - 1] == source.starts[token]
        text += written if joins else f" {written}"
        in_quote ^= word == '"'
        joins_next = bool(_JOINS_RIGHT.fullmatch(word)) or (word == '"' and in_quote)
    return text
