"""From blocks to paragraphs of prose: lists joined, sections assigned, the rest left out."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from qgcore.documents.blocks import Block
from qgcore.documents.sentences import ends_sentence

_WORD = re.compile(r"[\"'“‘(\[$€£]*[^\W_][\w'’.,%/&™®©°—–\u0300-\u036f-]*\W*")
_CODE_SIGN = re.compile(r"[{}|\\]|[=<>!+-]=|=>|\w\(\)|\);|\w=\S")
_LINKING_WORD = re.compile(r"\b(?:the|an?|of|to|in|on|for|with|and|or|by|from|that|at|as)\b")
_HELPING_VERB = re.compile(r"\b(?:is|are|was|were|has|have|had|can|may|must|will|do|does)\b")
_BOILERPLATE = re.compile(
    r"(?:\. ?){5}\s*[\divx]+\b|^(?:copyright\s*)?(?:©|\(c\) \d{4})|^copyright \d{4}"
    r"|^.{0,120}all rights reserved\.?$",
    re.IGNORECASE,
)
_CONTENTS_HEADING = re.compile(r"(?:table of )?contents", re.IGNORECASE)
_NUMBERING = re.compile(r"^[\d.]+ | \d{1,4}$")
# A lead-in that stops at one of these words is completed by each of its items.
_UNFINISHED_LEAD = re.compile(
    r"\b(?:to|of|for|by|with|from|if|when|that|not|may|can|must|will|shall|should):$"
)
_MAX_LABEL_WORDS = 8
_MIN_STANDALONE_ITEM_WORDS = 7


def has_words(text: str) -> bool:
    """Whether the text is mainly words, as code, addresses of pages and rows of figures are not."""
    tokens = text.split()
    words = [token for token in tokens if _WORD.fullmatch(token)]
    spelled = sum(any(map(str.isalpha, word)) for word in words)
    return (
        spelled >= max(3, 0.4 * len(tokens))
        and len(words) >= 0.6 * len(tokens)
        and len(_CODE_SIGN.findall(text)) <= max(1, len(tokens) / 8)
    )


def is_prose(text: str) -> bool:
    """Whether the text reads as sentences, rather than a title, a menu or an address."""
    length = text.count(" ") + 1
    if not has_words(text) or (length < 60 and _BOILERPLATE.search(text)):
        return False
    if ends_sentence(text):
        return True
    if text.endswith(":") and ". " not in text:
        return length >= 20
    if _HELPING_VERB.search(text) or ". " in text[20:]:
        return length >= 4 and sum(word.islower() for word in text.split()) >= 2
    return length >= 8 and len(_LINKING_WORD.findall(text)) >= length / 20


def paragraphs(blocks: Sequence[Block]) -> Iterator[tuple[str, str]]:
    """Each paragraph with its section. Whether it is prose is still to be judged."""
    blocks = _without_contents(blocks)
    heading = ""
    position = 0
    while position < len(blocks):
        block = blocks[position]
        position += 1
        if block.kind == "heading":
            heading = "" if _CONTENTS_HEADING.fullmatch(block.text) else block.text.rstrip(":")
            continue
        text = block.text
        if block.kind == "label" and position < len(blocks):
            cell = blocks[position]
            if cell.kind == "cell" and _is_label(text) and is_prose(cell.text):
                text = f"{text.rstrip(':')}: {cell.text}"
                position += 1
        elif items := _dependent_items(blocks, position):
            text = _join_list(text, items)
            position += len(items)
        yield heading or (f"page {block.page}" if block.page else ""), text


def _without_contents(blocks: Sequence[Block]) -> list[Block]:
    """Leave out a table of contents: two or more lines in a row that repeat the headings."""
    headings = {_NUMBERING.sub("", block.text) for block in blocks if block.kind == "heading"}

    def is_entry(block: Block) -> bool:
        return block.kind != "heading" and _NUMBERING.sub("", block.text) in headings

    runs = ((entries, list(run)) for entries, run in groupby(blocks, is_entry))
    return [block for entries, run in runs if not entries or len(run) == 1 for block in run]


def _is_label(text: str) -> bool:
    return text.count(" ") < _MAX_LABEL_WORDS and not ends_sentence(text)


def _stands_alone(item: str) -> bool:
    return (
        not item[0].islower()
        and item.count(" ") + 1 >= _MIN_STANDALONE_ITEM_WORDS
        and (ends_sentence(item) or ". " in item)
    )


def _dependent_items(blocks: Sequence[Block], start: int) -> list[str]:
    """The list that begins at `start`, if its items need the block before them to make sense."""
    lead = blocks[start - 1]
    if ends_sentence(lead.text) or not (lead.text.endswith(":") or is_prose(lead.text)):
        return []
    end = start
    while end < len(blocks) and blocks[end].kind == "item" and blocks[end].depth > lead.depth:
        end += 1
    items = [block.text for block in blocks[start:end]]
    whole = sum(map(_stands_alone, items))
    return items if _UNFINISHED_LEAD.search(lead.text[-10:]) or whole <= len(items) / 2 else []


def _join_list(lead: str, items: list[str]) -> str:
    parts = [lead if lead.endswith((":", ",")) else f"{lead}:"]
    separator = ";" if any("," in item or item.count(" ") > 3 for item in items) else ","
    for item in items[:-1]:
        punctuated = ends_sentence(item) or item.endswith((",", ";", ":", " and", " or"))
        parts.append(item if punctuated else item + separator)
    last = items[-1].rstrip(",;:")
    parts.append(last if ends_sentence(last) else f"{last}.")
    return " ".join(parts)
