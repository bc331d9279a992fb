"""Plain text, whose paragraphs, headings and lists show only in how its lines are laid out."""

import re
from collections.abc import Iterator

from qgcore.documents.blocks import CONTENTS_ENTRY, LIST_MARKER, Block
from qgcore.documents.characters import tidy
from qgcore.documents.prose import is_prose
from qgcore.documents.sentences import ends_sentence, is_title

_RULE = re.compile(r"\s*(?:[-=*_~#] ?){3,}\s*")
_DATED = re.compile(r"(?:date|updated|revised|effective)\b.*\d{4}$", re.IGNORECASE)
_MIN_WRAP_WIDTH = 40
_MAX_WRAP_WIDTH = 160


def plain_blocks(text: str) -> list[Block]:
    lines = [line.rstrip() for line in text.splitlines()]
    lines = ["" if _RULE.fullmatch(line) or CONTENTS_ENTRY.search(line) else line for line in lines]
    lengths = sorted(len(line) for line in lines if line)
    if not lengths:
        return []
    width = max(_MIN_WRAP_WIDTH, lengths[int(len(lengths) * 0.9)])
    blocks = []
    for group in _group_lines(lines, min(width, _MAX_WRAP_WIDTH)):
        joined = tidy("".join(map(_with_joint, group)))
        marker = LIST_MARKER.match(joined)
        if marker and (item := joined[marker.end() :]):
            blocks.append(Block("item", item, 1 + _indent(group[0])))
        elif joined:
            blocks.append(Block("paragraph", joined))
    return [
        Block("heading", block.text) if _is_heading(blocks, at) else block
        for at, block in enumerate(blocks)
    ]


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _with_joint(line: str) -> str:
    # Text is wrapped after the hyphens that it already has, so the hyphen stays.
    return line.lstrip() + ("" if line.endswith("-") and line[-2:-1].isalnum() else " ")


def _group_lines(lines: list[str], width: int) -> Iterator[list[str]]:
    spaced = "\n\n" in "\n".join(lines).strip()
    group: list[str] = []
    for line in lines:
        if group and (not line or _starts_block(line, group, width, spaced)):
            yield group
            group = []
        if line:
            group.append(line)
    if group:
        yield group


def _starts_block(line: str, group: list[str], width: int, spaced: bool) -> bool:
    """Whether the line break before `line` is the writer's, not the result of wrapping."""
    previous = group[-1]
    finished = ends_sentence(previous)
    had_room = len(previous) + len(line.split()[0]) < 0.8 * width
    if LIST_MARKER.match(line.lstrip()):
        in_list = LIST_MARKER.match(group[0].lstrip())
        return bool(finished or had_room or in_list or previous.endswith(":"))
    if line.lstrip()[0].islower():
        return False
    if len(group) == 1 and had_room and is_title(previous.strip()):
        return True
    if len(previous) > _MAX_WRAP_WIDTH:
        return finished
    # Where blank lines part the paragraphs, a short line may just be one sentence on its own.
    return finished and not spaced and (had_room or _indent(line) > _indent(previous))


def _is_heading(blocks: list[Block], at: int) -> bool:
    """A short line with no full stop heads the text after it. So does a lone item: "2. Fees"."""
    if at + 1 == len(blocks) or not is_title(blocks[at].text) or _DATED.search(blocks[at].text):
        return False
    if blocks[at].kind == "item":
        return [block.kind for block in blocks[max(0, at - 1) : at + 2]].count("item") == 1
    # A writer who leaves out every full stop is writing sentences all the same.
    following = blocks[at + 1].text
    return not is_prose(blocks[at].text) or ends_sentence(following) or following.endswith(":")
