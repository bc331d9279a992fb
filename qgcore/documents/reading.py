"""Finding a user's documents, and reading each into passages of English prose."""

import re
import stat
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePath

from qgcore.documents.blocks import Block
from qgcore.documents.characters import checked_text, mend_surrogates, tidy
from qgcore.documents.html import fragment_blocks, page_blocks
from qgcore.documents.language import is_foreign
from qgcore.documents.limits import MAX_FILE_BYTES, MAX_MARKUP_BYTES, check_size
from qgcore.documents.markdown import looks_like_markdown, markdown_blocks
from qgcore.documents.passages import Passage
from qgcore.documents.pdf import pdf_blocks
from qgcore.documents.pdf_lines import read_pages
from qgcore.documents.plain import plain_blocks
from qgcore.documents.prose import has_words, is_prose, paragraphs
from qgcore.documents.records import RECORD_SUFFIXES, read_records, text_value
from qgcore.documents.sentences import split_long
from qgcore.documents.word import word_blocks
from qgcore.errors import QgError

STANDARD_INPUT = "-"


@dataclass(frozen=True)
class Document:
    """`notes` say what was dropped, such as "3 empty rows dropped"."""

    passages: list[Passage]
    notes: list[str]


@dataclass(frozen=True)
class Found:
    files: list[Path]
    unsupported: list[Path]


def _text_blocks(text: str) -> list[Block]:
    # Plain text read as Markdown would lose its indented paragraphs as code.
    return markdown_blocks(text) if looks_like_markdown(text) else plain_blocks(text)


_TEXT_READERS: dict[str, Callable[[str], list[Block]]] = {
    ".txt": _text_blocks,
    ".text": _text_blocks,
    ".md": markdown_blocks,
    ".markdown": markdown_blocks,
    ".html": page_blocks,
    ".htm": page_blocks,
    ".xhtml": page_blocks,
}
SUFFIXES = (*_TEXT_READERS, ".pdf", ".docx", *RECORD_SUFFIXES)

_COLUMNS = {"passage": ("text", "context", "content", "paragraph", "body"), "section": ("title",)}
_HTML_IN_CELL = re.compile(r"</(?:p|div|a|b|i|em|strong|span|li|h\d)>|<br ?/?>", re.IGNORECASE)


def read_file(path: Path) -> Document:
    try:
        size = path.stat().st_size
        check_size(str(path), size, _size_limit(path.suffix.lower(), str(path)))
        data = path.read_bytes()
    except OSError as error:
        raise QgError(f"{path}: {error.strerror}") from error
    return read_document(data, str(path))


def read_document(data: bytes, name: str) -> Document:
    """Read the format that `name`'s extension says. "-" is text or Markdown."""
    name = mend_surrogates(name)
    suffix = ".txt" if name == STANDARD_INPUT else PurePath(name).suffix.lower()
    shown = "standard input" if name == STANDARD_INPUT else name
    check_size(shown, len(data), _size_limit(suffix, shown))
    if not data:
        raise QgError(f"{shown}: empty, so there is no prose to ask about.")

    dropped: Counter[str] = Counter()
    if suffix in RECORD_SUFFIXES:
        texts = _row_texts(data, name, dropped)
        passages = _english_passages(texts, name, has_words, dropped)
    else:
        blocks = _blocks(data, shown, suffix, dropped)
        passages = _english_passages(paragraphs(blocks), name, is_prose, dropped)
        # Leaving out a document's titles and addresses is routine; leaving out a row is news.
        del dropped["non-prose row"]

    if not passages and dropped["non-English passage"]:
        raise QgError(f"{shown}: the text is not English, and only English is supported.")
    if not passages and dropped["scanned page"]:
        raise QgError(f"{shown}: a scanned PDF, with pictures but no text. Run OCR on it first.")
    if not passages and suffix in RECORD_SUFFIXES:
        raise QgError(f"{shown}: no prose found in any row of the passage column.")
    if not passages:
        raise QgError(f"{shown}: no prose found. Headings, menus, code and figures are left out.")
    notes = [f"{n} {what}{'s' * (n > 1)} dropped" for what, n in dropped.items() if n]
    return Document(passages, notes)


def _size_limit(suffix: str, name: str) -> int:
    if suffix not in SUFFIXES:
        raise QgError(f"{name}: unsupported format. These are read: {', '.join(SUFFIXES)}.")
    return MAX_MARKUP_BYTES if suffix in _TEXT_READERS else MAX_FILE_BYTES


def _blocks(data: bytes, name: str, suffix: str, dropped: Counter[str]) -> list[Block]:
    if suffix == ".docx":
        return word_blocks(data, name)
    if suffix == ".pdf":
        pages = read_pages(data, name)
        dropped["scanned page"] = sum(page.scanned for page in pages)
        return pdf_blocks([page for page in pages if not page.scanned])
    text = checked_text(data, name).replace("\0", "")
    return _TEXT_READERS[suffix](re.sub(r"\r\n?", "\n", text))


def _row_texts(data: bytes, name: str, dropped: Counter[str]) -> list[tuple[str, str]]:
    records = read_records(data, name, _COLUMNS, ["passage"])
    dropped["empty row"] = records.empty_rows
    sections: dict[str, str] = {}
    for record in records.rows:
        text = text_value(record, "passage", name)
        if _HTML_IN_CELL.search(text):
            text = " ".join(block.text for block in fragment_blocks(text))
        if not (text := tidy(text)):
            dropped["empty row"] += 1
        elif text in sections:
            dropped["repeated row"] += 1
        else:
            sections[text] = tidy(text_value(record, "section", name))
    return [(section, text) for text, section in sections.items()]


def _english_passages(
    texts: Iterable[tuple[str, str]],
    source: str,
    is_usable: Callable[[str], bool],
    dropped: Counter[str],
) -> list[Passage]:
    passages = []
    for section, text in texts:
        usable = is_usable(text)
        # Other scripts fail the tests for prose, yet deserve the message about language.
        if not usable and not _is_mainly_non_ascii(text):
            dropped["non-prose row"] += 1
            continue
        for piece in split_long(text):
            if is_foreign(piece):
                dropped["non-English passage"] += 1
            elif usable:
                passages.append(Passage(source, section, piece))
            else:
                dropped["non-prose row"] += 1
    return passages


def _is_mainly_non_ascii(text: str) -> bool:
    return sum(letter.isalpha() and not letter.isascii() for letter in text) > len(text) / 4


def find_documents(paths: Sequence[Path]) -> Found:
    """The files among `paths` and in the folders among them, each once, in a stable order."""
    found = Found([], [])
    seen: set[object] = set()
    pending = list(reversed(paths))
    while pending:
        path = pending.pop()
        supported = path.suffix.lower() in SUFFIXES
        try:
            status = path.stat()
        except OSError as error:
            # read_file names the cause. Only a stray broken link in a folder is no loss.
            stray = not (supported or path in paths or isinstance(error, PermissionError))
            if path not in seen:
                (found.unsupported if stray else found.files).append(path)
            seen.add(path)
            continue
        is_folder = stat.S_ISDIR(status.st_mode)
        # Some network drives give every file the number 0.
        identity = (status.st_dev, status.st_ino or path.resolve(), is_folder or supported)
        if identity in seen:
            continue
        seen.add(identity)
        if is_folder:
            pending += reversed(_visible_children(path))
        elif supported and stat.S_ISREG(status.st_mode):
            found.files.append(path)
        else:
            found.unsupported.append(path)
    return found


def _visible_children(folder: Path) -> list[Path]:
    try:
        return sorted(child for child in folder.iterdir() if not child.name.startswith((".", "~$")))
    except OSError as error:
        raise QgError(f"{folder}: the folder cannot be read ({error.strerror}).") from error
