"""T5's input as text and pieces, and its output as text again."""

import re
from collections.abc import Sequence
from functools import lru_cache

from anyascii import anyascii
from tokenizers import Tokenizer

from qgcore.errors import QgError
from qgcore.examples import Source
from qgcore.hub import pretrained_folder
from qgcore.models.t5.settings import Model

PAD, END, UNKNOWN = 0, 1, 2
WORD_START = "▁"
# T5 was pretrained on 512 pieces, but its positions are relative, so longer input is read whole.
MAX_PIECES = 4096
_CHUNK = re.compile(r"[^\s,.;:!?()\[\]\"“”'’]+")
_PLAIN = re.compile(r"[A-Za-z0-9-]+")


def prompt(settings: Model, source: Source, aux: Sequence[str]) -> str:
    text, parts = source.text, []
    if source.answer:
        start, end = source.answer
        text = f"{text[:start]} * {text[start:end]} * {text[end:]}"
    if aux:
        parts.append(f"keywords: {', '.join(dict.fromkeys(aux))}")
    if settings.entity_input and any(source.entities):
        labels = (tag[2:] for tag in source.entities if tag.startswith("B"))
        tagged = (
            f"{name} ({label})" for name, label in zip(source.mentions(), labels, strict=True)
        )
        parts.append(f"entities: {', '.join(dict.fromkeys(tagged)).lower().replace('_', ' ')}")
    return " ".join(["Ask:", text, *parts])


class Pieces:
    """T5's tokenizer, with stand-ins for the words that its small alphabet would damage."""

    def __init__(self, base: str) -> None:
        self.tokenizer = Tokenizer.from_file(str(pretrained_folder(base) / "tokenizer.json"))
        self.tokenizer.no_truncation()
        self.tokenizer.no_padding()
        self._stand_in = lru_cache(maxsize=50_000)(self._find_stand_in)

    def _through_tokenizer(self, word: str) -> str:
        return self.tokenizer.decode(self.tokenizer.encode(word).ids, skip_special_tokens=True)

    def _find_stand_in(self, word: str) -> str:
        if _PLAIN.fullmatch(word) or self._through_tokenizer(word) == word:
            return word
        # Without '<', a special token typed in a user's text is plain text.
        return self._through_tokenizer(anyascii(word).replace("<", " ")).strip()

    def encode(self, text: str) -> list[int]:
        spelled = _CHUNK.sub(lambda match: self._stand_in(match[0]), text)
        ids = self.tokenizer.encode(" ".join(spelled.split())).ids
        if len(ids) > MAX_PIECES:
            raise QgError(
                f"The text that begins {text[:80]!r} has {len(ids):,} pieces, and T5's limit is "
                f"{MAX_PIECES:,}. Split it into shorter passages."
            )
        return [piece for piece in ids if piece != UNKNOWN]

    def decode(self, ids: Sequence[int], source_text: str) -> str:
        """The output's text, with the source's own spelling wherever a stand-in was copied."""
        text = self.tokenizer.decode(list(ids), skip_special_tokens=True)
        words = dict.fromkeys(_CHUNK.findall(source_text))
        originals = {self._stand_in(word): word for word in words}
        # A stand-in that is also a word of the source is taken to be that word.
        changed = [spelled for spelled in originals if spelled and spelled not in words]
        if changed:
            choices = "|".join(map(re.escape, sorted(changed, key=len, reverse=True)))
            text = re.sub(rf"(?<!\w)(?:{choices})(?!\w)", lambda match: originals[match[0]], text)
        return " ".join(text.split())
