"""The one reader of rows: CSV, TSV, JSONL and Parquet, with headers matched by meaning."""

import csv
import io
import json
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import PurePath
from typing import Any

from qgcore.documents.characters import checked_text, mend_surrogates
from qgcore.documents.formulas import unguard_formula
from qgcore.documents.limits import MAX_FILE_BYTES, MAX_UNPACKED_BYTES, check_size
from qgcore.errors import QgError

RECORD_SUFFIXES = (".csv", ".tsv", ".jsonl", ".ndjson", ".parquet")

_HEADER_SEARCH_ROWS = 50
_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?[,;\t]*(?=[\r\n])', re.IGNORECASE)
# A table of one column has no delimiter, so its commas are text.
_NO_DELIMITER = "\x1f"


@dataclass(frozen=True)
class Record:
    """A row's values by canonical name. A required value that the row lacks is ""."""

    place: str
    values: dict[str, Any]


@dataclass(frozen=True)
class Records:
    rows: list[Record]
    empty_rows: int


def read_records(
    data: bytes, name: str, columns: Mapping[str, Sequence[str]], required: Collection[str]
) -> Records:
    """Read the rows of a table. `columns` maps each canonical name to the headers it may have."""
    check_size(name, len(data), MAX_FILE_BYTES)
    wanted = _Columns(name, columns, required)
    suffix = PurePath(name).suffix.lower()
    if suffix in (".csv", ".tsv"):
        found = _delimited_rows(checked_text(data, name), wanted)
    elif suffix in (".jsonl", ".ndjson"):
        found = _json_rows(checked_text(data, name), wanted)
    elif suffix == ".parquet":
        found = _parquet_rows(data, wanted)
    else:
        raise QgError(f"{name}: unknown table format. Use {', '.join(RECORD_SUFFIXES)}.")

    rows, empty_rows = [], 0
    for row in found:
        present = {key: value for key, value in row.values.items() if value is not None}
        if all(isinstance(value, str) and not value.strip() for value in present.values()):
            empty_rows += 1
        else:
            rows.append(Record(row.place, dict.fromkeys(required, "") | present))
    return Records(rows, empty_rows)


def text_value(record: Record, key: str, name: str) -> str:
    """A value as text: "" when absent, and numbers (a year as the answer) spelled out."""
    value = record.values.get(key, "")
    if isinstance(value, list | dict | bytes):
        raise QgError(f"{name}, {record.place}: {key} must be text, not {type(value).__name__}.")
    return mend_surrogates(str(value))


def _plain(header: str) -> str:
    return re.sub(r"[\W_]+", "", header.casefold())


class _Columns:
    """Matches a file's headers to the columns that the caller wants."""

    def __init__(
        self, name: str, columns: Mapping[str, Sequence[str]], required: Collection[str]
    ) -> None:
        self.name = name
        self.required = [key for key in columns if key in required]
        self.aliases = {key: list(dict.fromkeys([key, *names])) for key, names in columns.items()}
        self._plain_aliases = {
            key: list(dict.fromkeys(map(_plain, names))) for key, names in self.aliases.items()
        }

    def present(self, headers: Iterable[str]) -> set[str]:
        plain = {_plain(header) for header in headers}
        return {key for key, names in self._plain_aliases.items() if plain.intersection(names)}

    def require(self, headers: Sequence[str]) -> None:
        present = self.present(headers)
        for key in self.required:
            if key not in present:
                seen = ", ".join(repr(header[:30]) for header in headers[:12]) or "nothing"
                raise QgError(
                    f"{self.name}: no {key} column. It needs a header named "
                    f"{' or '.join(self.aliases[key])}; found {seen}."
                )

    def positions(self, headers: Sequence[str]) -> dict[str, int]:
        """Where each column is. Its canonical name wins over an alias."""
        plain = [_plain(header) for header in headers]
        positions = {}
        for key, names in self._plain_aliases.items():
            found = [alias for alias in names if alias in plain]
            if found[:1] == names[:1] or key not in self.required:
                found = found[:1]
            matches = [index for index, header in enumerate(plain) if header in found]
            if len(matches) > 1:
                rivals = " and ".join(repr(headers[index]) for index in matches)
                raise QgError(
                    f"{self.name}: the columns {rivals} could each be the {key}. "
                    f"Name exactly one of them {key!r}."
                )
            if matches:
                positions[key] = matches[0]
        return positions


def _delimited_rows(text: str, wanted: _Columns) -> Iterator[Record]:
    csv.field_size_limit(MAX_FILE_BYTES)
    delimiters = ",;\t|"
    if declared := _SEPARATOR_LINE.match(text):
        delimiters, text = declared[1], text[declared.end() :]
    lines = io.StringIO(text, newline="").readlines()
    delimiter, header_end, headers = _find_header(lines, delimiters, wanted)
    wanted.require(headers)
    positions = wanted.positions(headers)

    for line, cells in _split_cells(lines, header_end, delimiter, headers, wanted.name):
        if any(cell.strip() for cell in cells[len(headers) :]):
            raise QgError(
                f"{wanted.name}, line {line}: {len(cells)} cells under {len(headers)} headers. "
                f"Put text that contains {delimiter!r} in double quotes."
            )
        # Exports that were pasted together repeat their header.
        if cells != headers:
            values = {
                key: unguard_formula(cells[at]) for key, at in positions.items() if at < len(cells)
            }
            yield Record(f"line {line}", values)


def _find_header(lines: list[str], delimiters: str, wanted: _Columns) -> tuple[str, int, list[str]]:
    """The delimiter, last line and cells of the first row that names the most wanted columns."""
    best: tuple[str, int, list[str]] = (delimiters[0], 0, [])
    best_rank = (-1, 0, 0)
    for delimiter in delimiters:
        reader = csv.reader(lines, delimiter=delimiter)
        for cells in islice(filter(any, reader), _HEADER_SEARCH_ROWS):
            names = [cell for cell in cells if len(cell) < 100]
            rank = (len(wanted.present(names)), -reader.line_num, len(cells))
            if rank > best_rank:
                best_rank = rank
                best = (delimiter if len(cells) > 1 else _NO_DELIMITER, reader.line_num, cells)
    return best


def _split_cells(
    lines: list[str], header_end: int, delimiter: str, headers: list[str], name: str
) -> list[tuple[int, list[str]]]:
    """Each row under the header, with the line it starts on."""
    body = lines[header_end:]
    padded = len(headers) > 1 and all(header.startswith(" ") for header in headers[1:])
    reader = csv.reader(body, delimiter=delimiter, skipinitialspace=padded, strict=True)
    rows, line = [], header_end + 1
    try:
        for cells in reader:
            rows.append((line, cells))
            line = header_end + reader.line_num + 1
    except csv.Error as error:
        # Many programs write TSV with no quoting, so there a quote is just a character.
        if delimiter == "\t" and all(row.count("\t") == len(headers) - 1 for row in body):
            unquoted = (row.rstrip("\r\n").split("\t") for row in body)
            return list(enumerate(unquoted, header_end + 1))
        raise QgError(
            f"{name}, line {line}: a quoted cell does not end properly. Close it, and write "
            'each quote inside it twice ("").'
        ) from error
    return rows


def _json_rows(text: str, wanted: _Columns) -> Iterator[Record]:
    layouts: dict[tuple[str, ...], dict[str, int]] = {}
    # Not splitlines(): JSON strings may hold U+2028 and its kin unescaped.
    for number, line in enumerate(io.StringIO(text, newline=None), 1):
        place = f"line {number}"
        try:
            row = json.loads(line.rstrip()) if line.strip() else {}
        except json.JSONDecodeError as error:
            raise QgError(
                f"{wanted.name}, {place}, column {error.colno}: malformed JSON ({error.msg}). "
                "JSONL has one whole object on each line."
            ) from error
        except (RecursionError, ValueError) as error:
            raise QgError(f"{wanted.name}, {place}: malformed JSON ({error})") from error
        if not isinstance(row, dict):
            raise QgError(f"{wanted.name}, {place}: expected a JSON object on each line.")
        keys, values = tuple(row), list(row.values())
        if keys not in layouts:
            layouts[keys] = wanted.positions(keys)
        yield Record(place, {key: values[at] for key, at in layouts[keys].items()})
    if seen := list(dict.fromkeys(key for keys in layouts for key in keys)):
        wanted.require(seen)


def _parquet_rows(data: bytes, wanted: _Columns) -> Iterator[Record]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        file = pq.ParquetFile(pa.BufferReader(data))
        groups = map(file.metadata.row_group, range(file.num_row_groups))
        unpacked = sum(group.total_byte_size for group in groups)
        check_size(wanted.name, unpacked, MAX_UNPACKED_BYTES, "the unpacked table")
        headers = file.schema_arrow.names
        wanted.require(headers)
        chosen = {key: headers[at] for key, at in wanted.positions(headers).items()}
        rows = file.read(list(dict.fromkeys(chosen.values()))).to_pylist()
    except (pa.ArrowException, OSError, ValueError) as error:
        raise QgError(f"{wanted.name}: corrupt, or not a Parquet file ({error})") from error
    for number, row in enumerate(rows, 1):
        yield Record(f"row {number}", {key: row[header] for key, header in chosen.items()})
