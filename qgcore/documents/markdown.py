"""Markdown, rendered to HTML so that the HTML inside it is read by the same rules."""

import re
from html import escape
from typing import Any

from qgcore.documents.blocks import Block
from qgcore.documents.html import INLINE_TAG, fragment_blocks

# It must open with a key: a document may also begin with a horizontal rule.
_FRONT_MATTER = re.compile(
    r"\s*(?:---|\+\+\+)[ \t]*\n(?:#.*\n)*[\w\"-]+ ?[:=]"
    r"(?s:.*?)\n(?:---|\+\+\+|\.\.\.)[ \t]*(?:\n|\Z)"
)
# What site generators add to Markdown: footnotes, template tags, alerts, anchors and formulas.
_EXTENSIONS = re.compile(
    r"\[\^[\w-]{1,40}\]:?|\{%[^%\n]{0,300}%\}|\{\{[^{}\n]{0,300}\}\}|\[![A-Z]{3,10}\]"
    r"|\{[#:][^{}\n]{1,80}\}$|^:::.*|^\$\$[^$]{1,2000}\$\$",
    re.MULTILINE,
)
_SIGNS_OF_MARKDOWN = re.compile(
    r"^#{1,6} \S|^```|^~~~\w*$|^> \S|^\|? ?:?-{3,}:? ?\||\]\([^\s()]{1,500}\)"
    r"|\*\*\w[^*\n]{0,200}\*\*|`[^`'\n]{1,80}`|</[a-z]\w*>|<!--",
    re.MULTILINE,
)
_TAG_NAME = re.compile(r"</?(\w+)")


def looks_like_markdown(text: str) -> bool:
    return bool(_FRONT_MATTER.match(text) or _SIGNS_OF_MARKDOWN.search(text))


def markdown_blocks(text: str) -> list[Block]:
    from markdown_it import MarkdownIt

    if front_matter := _FRONT_MATTER.match(text):
        text = text[front_matter.end() :]
    parser = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    parser.add_render_rule("html_inline", _render_inline_html)
    return fragment_blocks(parser.render(_EXTENSIONS.sub("", text)))


def _render_inline_html(_renderer: Any, tokens: Any, index: int, _options: Any, _env: Any) -> str:
    """A <script> or a <name> inside a sentence is a word of it, and must not swallow the rest."""
    markup: str = tokens[index].content
    tag = _TAG_NAME.match(markup.lower())
    if tag is None or INLINE_TAG.fullmatch(tag[1]) or tag[1] in ("br", "del", "s", "li", "ul"):
        return markup
    return "" if "=" in markup or markup.startswith("</") else escape(markup)
