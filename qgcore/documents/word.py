"""The body of a Word document, as it reads with tracked changes accepted."""

import io
import re
import zipfile
import zlib
from typing import Any

from qgcore.documents.blocks import LIST_MARKER, Block, Kind
from qgcore.documents.characters import tidy
from qgcore.documents.limits import MAX_MARKUP_BYTES, MAX_UNPACKED_BYTES, check_size
from qgcore.documents.sentences import is_title
from qgcore.errors import QgError

_W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
# A text box is stored twice, the second time for older versions of Word.
_FALLBACK = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"
_LEGACY_OFFICE_SIGNATURE = b"\xd0\xcf\x11\xe0"
_CHARACTERS = {f"{_W}tab": " ", f"{_W}br": " ", f"{_W}cr": " ", f"{_W}noBreakHyphen": "-"}
_SKIPPED_STYLE = re.compile(r"^toc\b|^index \d|table of|\bcode\b|preformatted|^(?:header|footer)$")
_HEADING_STYLE = re.compile(r"heading \d|title$")
_LIST_STYLE = re.compile(r"list (?:bullet|number)(?: (\d))?")


def word_blocks(data: bytes, name: str) -> list[Block]:
    document = _open(data, name)
    lineages = {style.style_id: _lineage(style) for style in document.styles if style.type == 1}
    blocks = []
    for paragraph in document.element.body.iter(f"{_W}p"):
        styles = lineages.get(_setting(paragraph, "pPr/pStyle"), [""])
        if _SKIPPED_STYLE.search(styles[0]) or list(paragraph.iterancestors(_FALLBACK)):
            continue
        runs = [(run, _run_text(run)) for run in _visible_runs(paragraph)]
        if text := tidy("".join(text for _, text in runs)):
            bold = all(_is_on(run, "rPr/b") for run, text in runs if text.strip())
            blocks.append(_block(paragraph, text, styles, bold))
    return blocks


def _open(data: bytes, name: str) -> Any:
    import docx
    from lxml.etree import LxmlError

    if data.startswith(_LEGACY_OFFICE_SIGNATURE):
        raise QgError(
            f"{name}: encrypted, or in the old .doc format. Save it as .docx without a password."
        )
    try:
        # zipfile never unpacks more than a member declares, so these sizes cannot lie.
        members = zipfile.ZipFile(io.BytesIO(data)).infolist()
        unpacked = sum(member.file_size for member in members)
        check_size(name, unpacked, MAX_UNPACKED_BYTES, "the unpacked file")
        markup = sum(m.file_size for m in members if m.filename.endswith((".xml", ".rels")))
        check_size(name, markup, MAX_MARKUP_BYTES, "the unpacked text")
        return docx.Document(io.BytesIO(data))
    except (
        zipfile.BadZipFile,
        zlib.error,
        LxmlError,
        AttributeError,
        EOFError,
        KeyError,
        RuntimeError,
        ValueError,
    ) as error:
        raise QgError(f"{name}: corrupt, or not a Word document.") from error


def _lineage(style: Any) -> list[str]:
    """The names of a style and of those it is based on. Unlike ids, names are always English."""
    names: list[str] = []
    while style is not None and (name := (style.name or "").lower()) not in names:
        names.append(name)
        style = style.base_style
    return names


def _setting(element: Any, path: str) -> str | None:
    found = element.find("/".join(_W + step for step in path.split("/")))
    return None if found is None else found.get(f"{_W}val", "true")


def _is_on(element: Any, path: str) -> bool:
    return _setting(element, path) not in (None, "0", "false")


def _visible_runs(paragraph: Any) -> list[Any]:
    """Runs in links, fields and insertions too, but not those of a text box anchored here."""
    return [
        run
        for run in paragraph.iter(f"{_W}r")
        if next(run.iterancestors(f"{_W}p", f"{_W}del", f"{_W}moveFrom")) is paragraph
        and not _is_on(run, "rPr/vanish")
    ]


def _run_text(run: Any) -> str:
    return "".join(
        (part.text or "") if part.tag == f"{_W}t" else _CHARACTERS.get(part.tag, "") for part in run
    )


def _block(paragraph: Any, text: str, styles: list[str], bold: bool) -> Block:
    outlined = _setting(paragraph, "pPr/outlineLvl") not in (None, "9")
    # Contracts set whole numbered clauses in heading styles.
    if (outlined or any(map(_HEADING_STYLE.match, styles))) and text.count(" ") < 20:
        return Block("heading", text)
    if _is_on(paragraph, "pPr/numPr/numId"):
        level = _setting(paragraph, "pPr/numPr/ilvl") or ""
        return Block("item", text, 1 + (int(level) if level.isdecimal() else 0))
    if list_style := _LIST_STYLE.match(styles[0]):
        return Block("item", text, int(list_style[1] or 1))
    if (parent := paragraph.getparent()).tag == f"{_W}tc":
        kind: Kind = "label" if parent.getparent().find(f"{_W}tc") is parent else "cell"
        return Block(kind, text)
    if bold and is_title(text):
        return Block("heading", text)
    if (marker := LIST_MARKER.match(text)) and marker.end() < len(text):
        return Block("item", text[marker.end() :], 1)
    return Block("paragraph", text)
