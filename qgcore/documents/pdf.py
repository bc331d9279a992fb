"""Paragraphs, headings and lists, recovered from where a PDF's lines lie on its pages."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import median_low

from qgcore.documents.blocks import CONTENTS_ENTRY, LIST_MARKER, Block
from qgcore.documents.hyphenation import LineJoiner
from qgcore.documents.pdf_lines import Line, Page
from qgcore.documents.sentences import ends_sentence, is_title

_PAGE_NUMBER = re.compile(r"\W*(?:page )?(?:\d{1,4}|[ivx]{1,6})(?: ?(?:of|/) ?\d+)?\W*", re.I)
# Running headers and footers lie within this share of the page's height from its edge.
_MARGIN = 0.13
_LINES_IN_MARGIN = 3


@dataclass(frozen=True)
class _Layout:
    """What ordinary text looks like in this document."""

    size: float
    # The distance between baselines, as a multiple of the type size.
    leading: float
    bold: bool
    monospaced: bool

    def stands_out(self, line: Line) -> bool:
        return line.size > 1.08 * self.size or (line.bold and not self.bold)

    def is_small(self, line: Line) -> bool:
        return line.size < 0.93 * self.size

    def is_apart(self, above: Line, below: Line) -> bool:
        return abs(below.top - above.top) > (1.15 * self.leading + 0.05) * below.size


def pdf_blocks(pages: Sequence[Page]) -> list[Block]:
    everything = [line for page in pages for line in page.lines]
    if not everything:
        return []
    layout = _measure(everything)
    running = _running_lines(pages, layout)
    lines = [
        line for line in everything if line not in running and not CONTENTS_ENTRY.search(line.text)
    ]
    joiner = LineJoiner([line.text for line in lines])
    blocks = []
    text_left = 0.0
    for group in _group_lines(lines, layout):
        first, text = group[0], joiner.join([line.text for line in group])
        marker = LIST_MARKER.match(text)
        if not layout.monospaced and all(line.monospaced for line in group):
            continue
        if layout.stands_out(first) and is_title(text):
            blocks.append(Block("heading", text, page=first.page))
        elif marker and marker.end() == len(text):
            continue
        elif marker or _is_indented_item(group, text_left, blocks):
            item = text[marker.end() :] if marker else text
            blocks.append(Block("item", item, 1, first.page))
        else:
            blocks.append(Block("paragraph", text, page=first.page))
            text_left = min(line.left for line in group)
    return blocks


def _is_indented_item(group: list[Line], text_left: float, before: list[Block]) -> bool:
    """Browsers draw bullets as shapes, which leaves only the indent after a lead-in."""
    listing = bool(before) and (before[-1].kind == "item" or before[-1].text.endswith(":"))
    return listing and all(1.5 * line.size < line.left - text_left < 100 for line in group)


def _measure(lines: list[Line]) -> _Layout:
    types: Counter[tuple[float, bool, bool]] = Counter()
    for line in lines:
        types[line.size, line.bold, line.monospaced] += len(line.text)
    size, bold, monospaced = types.most_common(1)[0][0]
    # Only a sentence that runs on shows the spacing inside a paragraph.
    steps = [
        (below.top - above.top) / size
        for above, below in pairwise(lines)
        if above.size == size and below.text[0].islower() and 0 < below.top - above.top < 3 * size
    ]
    return _Layout(size, median_low(steps) if steps else 1.25, bold, monospaced)


def _running_lines(pages: Sequence[Page], layout: _Layout) -> set[Line]:
    """Page numbers, and lines in the margin that recur or are in small type at the very edge."""
    running = set()
    recurring: dict[str, list[Line]] = defaultdict(list)
    for page in pages:
        downward = sorted(page.lines, key=lambda line: line.top)
        for edge, inward in ((0.0, downward), (page.height, downward[::-1])):
            if inward and _PAGE_NUMBER.fullmatch(inward[0].text):
                running.add(inward[0])
            for line in _margin_lines(inward, edge, page.height, layout):
                if layout.is_small(line) and abs(line.top - edge) < page.height * _MARGIN / 2:
                    running.add(line)
                # "Chapter 2" opens its page just where "Chapter 1" did.
                numbered_title = line.size > 1.08 * layout.size
                pattern = line.text if numbered_title else re.sub(r"\d+", "0", line.text)
                recurring[pattern].append(line)
    for lines in recurring.values():
        for one, other in pairwise(sorted(lines, key=lambda line: line.top)):
            if one.page != other.page and other.top - one.top < 3:
                running.update((one, other))
    return running


def _margin_lines(inward: list[Line], edge: float, height: float, layout: _Layout) -> list[Line]:
    """The outermost lines of a page, if a gap parts them from its body."""
    count = 0
    for at, line in enumerate(inward[:_LINES_IN_MARGIN]):
        if abs(line.top - edge) > _MARGIN * height:
            break
        if at + 1 == len(inward) or layout.is_apart(line, inward[at + 1]):
            count = at + 1
    return inward[:count]


def _group_lines(lines: list[Line], layout: _Layout) -> list[list[Line]]:
    column_rights = _column_rights(lines)
    groups: list[list[Line]] = []
    # The latest paragraph of ordinary text: it may go on after the footnotes under it.
    body: list[Line] = []
    for line in lines:
        resumes = body and layout.is_small(groups[-1][0]) and not layout.is_small(line)
        group = body if resumes else (groups[-1] if groups else [])
        if not group or _starts_block(line, group, layout, column_rights):
            group = []
            groups.append(group)
        group.append(line)
        if not layout.is_small(line):
            body = group
    return groups


def _column(line: Line) -> tuple[int, int]:
    return line.page, int(line.left // 20)


def _column_rights(lines: Iterable[Line]) -> dict[tuple[int, int], float]:
    """How far right the lines reach that start at about the same place on a page."""
    rights: dict[tuple[int, int], list[float]] = defaultdict(list)
    for line in lines:
        page, band = _column(line)
        for near in range(band - 2, band + 3):
            rights[page, near].append(line.right)
    # Not the farthest, as a long address can overflow its column.
    return {column: sorted(ends)[int(0.9 * len(ends))] for column, ends in rights.items()}


def _starts_block(
    line: Line, group: list[Line], layout: _Layout, rights: dict[tuple[int, int], float]
) -> bool:
    previous = group[-1]
    finished = ends_sentence(previous.text)
    if abs(line.size - previous.size) > 0.06 * line.size:
        return True
    if line.monospaced != previous.monospaced and (finished or previous.text.endswith((":", ";"))):
        return True
    next_word = (line.right - line.left) * (len(line.text.split()[0]) + 1) / len(line.text)
    had_room = previous.right + 1.3 * next_word + line.size < rights[_column(previous)]
    if marker := LIST_MARKER.match(line.text):
        # A line of running text can begin with "(b)" or a dash too.
        is_bullet = not marker[0][0].isascii() and marker[0][0] != "–"
        in_list = LIST_MARKER.match(group[0].text) and line.left <= group[0].left + 2
        if is_bullet or in_list or finished or had_room or previous.text.endswith(":"):
            return True
    runs_on = line.text[0].islower() and not finished
    if line.page != previous.page or line.top < previous.top - line.size:
        indented = line.left > previous.left + line.size / 2
        if finished or line.bold != previous.bold or layout.stands_out(line):
            return not runs_on
        return (had_room and not runs_on) or (indented and previous.text.endswith(":"))
    if layout.is_apart(previous, line):
        return True
    if runs_on:
        # Items in lower case follow a colon, or a line that stops well short of the margin.
        reach = rights[_column(previous)] - previous.left
        stops_short = previous.right + next_word - previous.left < 0.6 * reach
        return had_room and (previous.text.endswith(":") or stops_short)
    if line.bold != previous.bold and (finished or had_room):
        return True
    if layout.stands_out(previous) and layout.stands_out(line):
        return False
    first_line_indent = line.left > previous.left + line.size / 2 and not LIST_MARKER.match(
        previous.text
    )
    return had_room or (finished and first_line_indent)
