"""Moving rows of params.yaml between the catalog and the sections that `dvc repro` builds.

Rows move as lines of text, because loading and dumping YAML would re-wrap the whole file.
"""

import json
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from textwrap import dedent, indent
from typing import Any, NamedTuple

from ruamel.yaml import YAML, YAMLError

from qgcore import layout
from qgcore.config.params import Params, suggestion
from qgcore.errors import QgError
from qgcore.files import read_text, write_text

ROW_SECTIONS = ("runs", "evaluations", "corpora", "downloads")
# The keys by which a row names a row of another section.
_REFERENCES = {"runs": {"corpus": "corpora"}, "evaluations": {"corpus": "corpora", "run": "runs"}}
_INDENT = 2


class Row(NamedTuple):
    section: str
    name: str


Rows = dict[Row, Any]


def _rows(params: Params, *parent: str) -> Rows:
    def mapping_at(*keys: str) -> dict[str, Any]:
        if not keys:
            return params.values
        found = mapping_at(*keys[:-1]).get(keys[-1]) or {}
        if not isinstance(found, dict):
            raise QgError(f"{params.place(*keys)} must be a mapping of names to rows.")
        return found

    return {
        Row(section, name): values
        for section in ROW_SECTIONS
        for name, values in mapping_at(*parent, section).items()
    }


def enabled_rows(params: Params) -> Rows:
    return _rows(params)


def catalog_rows(params: Params) -> Rows:
    return _rows(params, "catalog")


def enable(params: Params, names: Iterable[str]) -> list[Row]:
    """Move these rows, and the rows they need, out of the catalog. Returns those that moved."""
    enabled, catalog = enabled_rows(params), catalog_rows(params)
    known = catalog | enabled
    wanted = _with_needs(_named(names, known, params), known)
    for row in wanted.difference(known):
        # A folder in data/raw can be the user's own, with nothing to download.
        if row.section != "downloads":
            raise QgError(f"{params.place(*row)} is missing, and is not in the catalog either.")
    moving = [row for row in catalog if row in wanted and row not in enabled]
    _move(params, moving, source=("catalog",), target=())
    return moving


def disable(params: Params, names: Iterable[str]) -> list[Row]:
    """Move these rows to the catalog, with those that need them and data that nothing else uses."""
    enabled, catalog = enabled_rows(params), catalog_rows(params)
    named = _named(names, catalog | enabled, params)
    leaving = {row for row in enabled if named & _with_needs([row], enabled)}
    data = {row for row in _with_needs(leaving, enabled) if row.section in ("corpora", "downloads")}
    staying = _with_needs(enabled.keys() - leaving - data, enabled)
    moving = [row for row in enabled if row not in staying]
    for row in moving:
        if row in catalog:
            raise QgError(f"{params.place(*row)} is in the catalog too. Rename or delete one.")
    _move(params, moving, source=(), target=("catalog",))
    return moving


def _named(names: Iterable[str], known: Rows, params: Params) -> set[Row]:
    """A corpus often shares its name with its download, which is then left to follow it."""
    found = set()
    for name in names:
        rows = [Row(section, name) for section in ROW_SECTIONS if (section, name) in known]
        if not rows:
            hint = suggestion(name, [str(row.name) for row in known])
            raise QgError(f"{params.path} has no row '{name}'.{hint} `qg enable` lists them.")
        found.add(rows[0])
    return found


def _with_needs(rows: Iterable[Row], known: Rows) -> set[Row]:
    found = set()
    for row in rows:
        values = known[row] if isinstance(known.get(row), dict) else {}
        references = _REFERENCES.get(row.section, {}).items()
        needs = [Row(section, str(values[key])) for key, section in references if key in values]
        folder = Path(str(values.get("path")))
        if row.section == "corpora" and folder.parent == layout.RAW:
            needs.append(Row("downloads", folder.name))
        found |= {row, *_with_needs(needs, known)}
    return found


def _move(
    params: Params, rows: Sequence[Row], source: tuple[str, ...], target: tuple[str, ...]
) -> None:
    if not rows:
        return
    original = read_text(params.path)
    document = _Document(original)
    advice = f"Could not move rows in {params.path} without changing a value. Move them by hand."
    try:
        for section in ROW_SECTIONS:
            if names := [row.name for row in rows if row.section == section]:
                document.append((*target, section), document.cut((*source, section), names))
        values = YAML(typ="safe").load(document.text)
    except YAMLError as error:  # such as an alias that would come before its anchor
        raise QgError(advice) from error

    def row_in(tree: Any, parent: tuple[str, ...], row: Row) -> Any:
        return (tree[parent[0]] if parent else tree)[row.section][row.name]

    if any(row_in(values, target, row) != row_in(params.values, source, row) for row in rows):
        raise QgError(advice)
    write_text(params.path, document.text.replace("\n", "\r\n" if "\r\n" in original else "\n"))
    params.values = values


class _Document:
    """The lines of a YAML file, whose mappings are found by ruamel's round-trip parser."""

    def __init__(self, text: str) -> None:
        self.lines = [f"{line}\n" for line in re.split(r"\r?\n", text.rstrip())]
        self._parsed: tuple[str, Any] = ("", None)

    @property
    def text(self) -> str:
        return "".join(self.lines)

    def cut(self, keys: tuple[str, ...], names: Sequence[str]) -> str:
        """Remove these entries of a mapping, each with the comment above it, and return them."""
        self._make_block(keys)
        header, _, _ = self._span(keys)
        emptied = len(self._node(keys)) == len(names)
        entries: list[str] = []
        for start, end, column in sorted((self._span((*keys, n)) for n in names), reverse=True):
            while self.lines[start - 1].startswith(" " * column + "#"):
                start -= 1
            entries.insert(0, dedent("".join(self.lines[start:end])))
            del self.lines[start:end]
        if emptied:
            # DVC's foreach refuses a null.
            self.lines[header] = self.lines[header].replace(":", ": {}", 1)
        return "".join(entries)

    def append(self, keys: tuple[str, ...], entries: str) -> None:
        end, column = len(self.lines), 0
        if keys:
            self._make_block(keys)
            _, end, column = self._span(keys)
            node = self._node(keys)
            column = node.lc.col if node else column + _INDENT
        self.lines[end:end] = indent(entries, " " * column).splitlines(keepends=True)

    def _node(self, keys: tuple[str, ...]) -> Any:
        if self._parsed[0] != self.text:
            self._parsed = (self.text, YAML().load(self.text))
        node = self._parsed[1]
        for key in keys:
            node = node[key]
        return node

    def _span(self, keys: tuple[str, ...]) -> tuple[int, int, int]:
        """An entry's first line, the line after its last, and its key's column."""
        start, column = self._node(keys[:-1]).lc.key(keys[-1])
        end = start + 1
        for number, line in enumerate(self.lines[end:], end):
            content = line.strip()
            if content and (line[: column + 1].isspace() or content[0] in "]}"):
                end = number + 1
            elif content and not content.startswith("#"):
                break
        return start, end, column

    def _make_block(self, keys: tuple[str, ...]) -> None:
        """Make sure that a mapping exists, and gives each of its entries lines of their own."""
        parent, key = keys[:-1], keys[-1]
        if parent:
            self._make_block(parent)
        if key not in (self._node(parent) or {}):
            self.append(parent, f"{key}:\n")
        node = self._node(keys)
        if node and not node.fa.flow_style():
            return
        start, end, column = self._span(keys)
        comment = re.search(r"\s+#.*", self.lines[start])
        entries = [f"{name}: {json.dumps(value)}\n" for name, value in (node or {}).items()]
        self.lines[start : end if node else start + 1] = [
            f"{' ' * column}{key}:{comment[0] if comment else ''}\n",
            *(" " * (column + _INDENT) + entry for entry in entries),
        ]
