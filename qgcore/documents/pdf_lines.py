"""The lines of text in a PDF, each with its place on the page and its type."""

import ctypes
import math
import re
import threading
from collections import Counter
from contextlib import closing
from dataclasses import dataclass
from typing import Any

from qgcore.documents.characters import tidy
from qgcore.errors import QgError

# PDFium is not thread-safe, and a web server reads uploads on several threads.
_PDFIUM_LOCK = threading.Lock()
# PDFium reports a hyphen at the end of a line as U+0002, and leaves the line break out.
_LINE = re.compile(r"[^\s\x02][^\r\n\x02]*\x02?")
_LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl", "\x02": "-"})
_BOLD_FONT = re.compile(r"bold|black|heavy|-medi$|cmbx", re.IGNORECASE)
_CODE_FONT = re.compile(r"courier|mono(?!type)|consolas|menlo|cmtt", re.IGNORECASE)
_MIN_TEXT_CHARACTERS = 50


@dataclass(frozen=True)
class Line:
    """Lengths are in points. `top` is the distance from the top of the page to the baseline."""

    text: str
    page: int
    left: float
    right: float
    top: float
    size: float
    bold: bool
    monospaced: bool


@dataclass(frozen=True)
class Page:
    """`scanned` is a page that shows a picture and holds no text beyond a stamp."""

    lines: list[Line]
    height: float
    scanned: bool


def read_pages(data: bytes, name: str) -> list[Page]:
    import pypdfium2 as pdfium

    try:
        with _PDFIUM_LOCK, closing(pdfium.PdfDocument(data)) as document:
            return [_read_page(document, index) for index in range(len(document))]
    except pdfium.PdfiumError as error:
        if error.err_code in (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY):
            raise QgError(f"{name}: encrypted PDF. Save a copy without the password.") from error
        raise QgError(f"{name}: corrupt, or not a PDF.") from error


def _read_page(document: Any, index: int) -> Page:
    from pypdfium2 import raw

    with closing(document[index]) as page, closing(page.get_textpage()) as text_page:
        # One by one, since positions in the page's whole text drift from character indexes.
        codes = (raw.FPDFText_GetUnicode(text_page.raw, i) for i in range(text_page.count_chars()))
        characters = "".join(chr(code if code <= 0x10FFFF else 0xFFFD) for code in codes)
        _, page_bottom, _, page_top = page.get_bbox()
        found = (_line(text_page, span, index + 1, page_top) for span in _LINE.finditer(characters))
        lines = [line for line in found if line.text]
        scanned = sum(len(line.text) for line in lines) < _MIN_TEXT_CHARACTERS and any(
            True for _ in page.get_objects(filter=[raw.FPDF_PAGEOBJ_IMAGE])
        )
    return Page(lines, page_top - page_bottom, scanned)


def _line(text_page: Any, span: re.Match[str], page: int, page_top: float) -> Line:
    from pypdfium2 import raw

    inked = [at for at, character in enumerate(span[0], span.start()) if not character.isspace()]
    # A few characters vote, so that a bullet or a footnote mark does not set the line's type.
    samples = [inked[(len(inked) - 1) * step // 4] for step in range(5)]
    sizes = [_size(text_page, at) for at in samples]
    size = Counter(sizes).most_common(1)[0][0]
    fonts = [_font(text_page, at) for at in samples]
    x, y = ctypes.c_double(), ctypes.c_double()
    raw.FPDFText_GetCharOrigin(text_page.raw, samples[sizes.index(size)], x, y)
    return Line(
        text=tidy(re.sub("\u00ad$", "-", span[0]).translate(_LIGATURES)),
        page=page,
        left=text_page.get_charbox(inked[0])[0],
        right=text_page.get_charbox(inked[-1])[2],
        top=page_top - y.value,
        size=size,
        bold=all(map(_BOLD_FONT.search, fonts)),
        monospaced=all(map(_CODE_FONT.search, fonts)),
    )


def _size(text_page: Any, at: int) -> float:
    """The size as drawn: many writers set type at size 1 and scale it."""
    from pypdfium2 import raw

    matrix = raw.FS_MATRIX()
    raw.FPDFText_GetMatrix(text_page.raw, at, matrix)
    size: float = raw.FPDFText_GetFontSize(text_page.raw, at) * math.hypot(matrix.c, matrix.d)
    return max(1.0, round(size, 1))


def _font(text_page: Any, at: int) -> str:
    from pypdfium2 import raw

    name = ctypes.create_string_buffer(128)
    raw.FPDFText_GetFontInfo(text_page.raw, at, name, len(name), None)
    return name.value.decode("latin-1")
