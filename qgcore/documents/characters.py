"""Character-level repairs that every reader shares."""

import re
import unicodedata

from qgcore.errors import QgError
from qgcore.files import decode_text

_CONTROLS = re.compile(r"[\x00-\x08\x0e-\x19\x1c-\x1f]")
# Joiners (U+200C, U+200D) stay: emoji and some scripts need them.
_INVISIBLE = r"\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\u00ad\u200b\u2060\ufeff\ufffe\uffff"
_TERMINAL_COLOUR = r"\x1b\[[\d;]*m"
_INVISIBLES = re.compile(f"{_TERMINAL_COLOUR}|[{_INVISIBLE}]")


def checked_text(data: bytes, name: str) -> str:
    """The decoded file, unless it is not text at all."""
    text = decode_text(data)
    head = text[:8192]
    if len(_CONTROLS.findall(head)) > max(2, len(head) / 50):
        raise QgError(
            f"{name}: this is binary data, not text (or UTF-16 without a byte-order mark). "
            "Check its extension, or save it as UTF-8."
        )
    return text


def mend_surrogates(text: str) -> str:
    """Text that UTF-8 can hold. JSON escapes, PDFs and file names can carry half a character."""
    if text.isascii():
        return text
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def tidy(text: str) -> str:
    """One line with single spaces, composed accents and no invisible characters."""
    visible = _INVISIBLES.sub("", mend_surrogates(text))
    return " ".join(unicodedata.normalize("NFC", visible).split())
