"""The content of a web page, without its menus, footers and code."""

import re
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from qgcore.documents.blocks import Block, Kind
from qgcore.documents.characters import tidy
from qgcore.documents.sentences import is_title

if TYPE_CHECKING:
    from selectolax.lexbor import LexborNode

_NEVER_PROSE = re.compile(
    r"script|style|noscript|template|svg|math|iframe|object|canvas|video|audio|pre|nav|footer"
    r"|aside|dialog|button|select|textarea|label|address|del|s|rt|title"
)
INLINE_TAG = re.compile(
    r"a|abbr|b|bdi|bdo|big|cite|code|data|dfn|em|font|i|img|ins|kbd|mark|nobr|q|ruby|samp|small"
    r"|span|strong|sub|sup|time|tt|u|var|wbr"
)
_FURNITURE_ROLES = {"navigation", "banner", "contentinfo", "complementary", "search", "dialog"}
_FURNITURE_NAME = re.compile(
    r"(?:(?:site|page|main|top|global)[-_]?)?"
    r"(?:nav|navbar|navigation|navbox|menu|sidebar|footer|breadcrumbs?|toc|pagination|advert|ads?)"
    r"|.*(?:cookie|consent)[-_]?(?:banner|bar|popup|consent).*|site[-_]header"
    r"|headerlink|sr-only|visually-hidden|skip-link|mw-editsection|references|hatnote",
    re.IGNORECASE,
)
_HIDDEN_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
_HEADINGS = {"h1", "h2", "h3", "h4", "h5", "h6"}
_SUPERSCRIPTS = str.maketrans("0123456789-", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻")


@dataclass(frozen=True)
class _Context:
    """What the elements around a piece of text say about it."""

    kind: Kind = "paragraph"
    depth: int = 0
    linked: bool = False
    bold: bool = False
    in_content: bool = False


def page_blocks(markup: str) -> list[Block]:
    """A whole page: only its main element, if it marks one."""
    from selectolax.lexbor import LexborHTMLParser

    tree = LexborHTMLParser(markup)
    mains = tree.css("main, [role=main]")
    main = max(mains, key=lambda node: len(node.text()), default=None)
    return _walk(main, _Context(in_content=True)) or _walk(tree.body, _Context())


def fragment_blocks(markup: str) -> list[Block]:
    """Markup that is content throughout, such as rendered Markdown."""
    from selectolax.lexbor import LexborHTMLParser

    return _walk(LexborHTMLParser(markup).body, _Context(in_content=True))


def _walk(root: "LexborNode | None", outermost: _Context) -> list[Block]:
    if root is None:
        return []
    root.strip_tags(["script", "style"])
    page_length = len(tidy(root.text()))
    blocks: list[Block] = []
    runs: list[tuple[str, _Context]] = []
    # A stack rather than recursion, as unclosed tags nest without limit. None ends a block.
    stack: list[tuple[LexborNode | None, _Context]] = [(None, outermost), (root, outermost)]
    after_break = False
    while stack:
        node, context = stack.pop()
        if node is None or (node.tag == "br" and after_break):
            blocks.extend(_block(runs))
            runs = []
        elif node.tag == "br":
            runs.append(("\n", context))
            after_break = True
        elif node.is_text_node:
            runs.append((node.text_content or "", context))
            after_break = after_break and runs[-1][0].isspace()
        elif node.tag == "sup":
            runs.append((_superscript(node), context))
        elif node.is_element_node:
            children = _content(node, context, page_length)
            inner = _inside(node, context)
            edge = [] if _is_inline(node.tag or "") else [(None, context)]
            stack += [*edge, *((child, inner) for child in reversed(children)), *edge]
    return blocks


def _is_inline(tag: str) -> bool:
    # Word's export has tags such as o:p. The rest are left out, but from within a sentence.
    return bool(INLINE_TAG.fullmatch(tag)) or ":" in tag or tag in ("del", "s", "svg", "math", "rt")


def _content(node: "LexborNode", context: _Context, page_length: int) -> list["LexborNode"]:
    """The children that may hold prose."""
    attributes = node.attributes
    if (
        _NEVER_PROSE.fullmatch(node.tag or "")
        or "hidden" in attributes
        or attributes.get("aria-hidden") == "true"
        or attributes.get("role") in _FURNITURE_ROLES
        or _HIDDEN_STYLE.search(attributes.get("style") or "")
    ):
        return []
    if node.tag == "header" and not context.in_content:
        return node.css("h1")
    # Sections and headings are named after their subject, which may well be menus or ads.
    if node.tag != "section" and node.tag not in _HEADINGS:
        names = f"{attributes.get('class') or ''} {attributes.get('id') or ''}".split()
        # A wrapper around most of the page may be named after the sidebar that it makes room for.
        if any(map(_FURNITURE_NAME.fullmatch, names)) and len(tidy(node.text())) < page_length / 2:
            return []
    return list(node.iter(include_text=True))


def _inside(node: "LexborNode", context: _Context) -> _Context:
    match node.tag:
        case "a" if "href" in node.attributes:
            return replace(context, linked=True)
        case "b" | "strong":
            return replace(context, bold=True)
        case "article" | "section":
            return replace(context, in_content=True)
        case "li":
            return replace(context, kind="item", depth=context.depth + 1)
        case "dt":
            return replace(context, kind="label")
        case "dd":
            return replace(context, kind="cell")
        case "td" | "th":
            previous = node.prev
            while previous is not None and not previous.is_element_node:
                previous = previous.prev
            return replace(context, kind="label" if previous is None else "cell")
        case tag if tag in _HEADINGS:
            return replace(context, kind="heading")
    return context


def _superscript(node: "LexborNode") -> str:
    """Nothing for a footnote mark, and raised digits for a power, or 10² would read as 102."""
    text = node.text()
    if text.startswith("[") or node.css_first("a") or (node.parent and node.parent.tag == "a"):
        return ""
    return text.translate(_SUPERSCRIPTS)


def _text(runs: list[tuple[str, _Context]]) -> str:
    """The runs on one line. A bold title on a line of its own is set off by a colon."""
    texts = [run for run, _ in runs]
    first = next((at for at, run in enumerate(texts) if run.strip()), None)
    if first is not None and runs[first][1].bold:
        title, rest = tidy(texts[first]), "".join(texts[first + 1 :])
        own_line = rest.startswith("\n") and rest.lstrip()[:1].isupper()
        if own_line and " " in title and is_title(title) and not title.endswith("?"):
            return tidy(f"{title}: {rest}")
    return tidy("".join(texts))


def _block(runs: list[tuple[str, _Context]]) -> list[Block]:
    text = _text(runs)
    worded = [(run.strip(), context) for run, context in runs if any(map(str.isalnum, run))]
    if not worded:
        return []
    context = worded[0][1]
    if context.kind == "heading":
        return [Block("heading", text.rstrip("¶ "))]
    linked = sum(len(run) for run, around in worded if around.linked)
    if linked > 0.85 * sum(len(run) for run, _ in worded):
        return []
    if context.kind == "paragraph" and all(around.bold for _, around in worded) and is_title(text):
        return [Block("heading", text)]
    return [Block(context.kind, text, context.depth)]
