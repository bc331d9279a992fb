"""Question-answer pairs in files: JSONL, CSV, Parquet and SQuAD JSON, written and read back."""

import csv
import hashlib
import io
import json
import math
import os
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, fields
from pathlib import Path, PurePath
from typing import TYPE_CHECKING, Any

from qgcore.documents.formulas import guard_formula
from qgcore.documents.limits import MAX_FILE_BYTES, check_size
from qgcore.documents.records import RECORD_SUFFIXES, Record, read_records, text_value
from qgcore.documents.squad import SquadQuestion, empty_part, read_squad
from qgcore.errors import QgError
from qgcore.files import atomic_path

if TYPE_CHECKING:
    import pyarrow as pa


@dataclass(frozen=True)
class Pair:
    """`passage[answer_start:]` starts with `answer`; `aux` are the words that steered it."""

    source: str
    section: str
    passage: str
    question: str
    answer: str
    answer_start: int
    aux: tuple[str, ...]
    score: float


@dataclass(frozen=True)
class PairFile:
    """The usable pairs in file order, and how many rows were dropped for each reason."""

    pairs: list[Pair]
    dropped: dict[str, int]


def pairs_table(pairs: Sequence[Pair]) -> "pa.Table":
    import pyarrow as pa

    types = {"answer_start": pa.int64(), "aux": pa.list_(pa.string()), "score": pa.float64()}
    schema = pa.schema(
        [(field.name, types.get(field.name, pa.string())) for field in fields(Pair)],
        metadata={"qgcore.format": "1"},
    )
    return pa.Table.from_pylist([vars(pair) for pair in pairs], schema=schema)


def _encode_jsonl(pairs: Sequence[Pair]) -> bytes:
    return "".join(json.dumps(vars(pair), ensure_ascii=False) + "\n" for pair in pairs).encode()


def _encode_csv(pairs: Sequence[Pair]) -> bytes:
    buffer = io.StringIO(newline="")
    writer = csv.writer(buffer, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(field.name for field in fields(Pair))
    for pair in pairs:
        cells = (vars(pair) | {"aux": _aux_cell(pair.aux)}).values()
        writer.writerow(guard_formula(cell) if isinstance(cell, str) else cell for cell in cells)
    # Without the byte-order mark Excel reads the file in the system's legacy encoding.
    return buffer.getvalue().encode("utf-8-sig")


def _encode_parquet(pairs: Sequence[Pair]) -> bytes:
    import pyarrow.parquet as pq

    buffer = io.BytesIO()
    pq.write_table(pairs_table(pairs), buffer)
    return buffer.getvalue()


def _encode_squad(pairs: Sequence[Pair]) -> bytes:
    articles: dict[str, dict[str, list[dict[str, Any]]]] = {}
    repeats: Counter[str] = Counter()
    for rank, pair in enumerate(pairs, 1):
        identity = [pair.source, pair.passage, pair.question, pair.answer, pair.answer_start]
        digest = hashlib.sha256(json.dumps(identity).encode()).hexdigest()[:24]
        repeats[digest] += 1
        articles.setdefault(pair.source, {}).setdefault(pair.passage, []).append(
            {
                "id": digest if repeats[digest] == 1 else f"{digest}-{repeats[digest]}",
                "question": pair.question,
                "answers": [{"text": pair.answer, "answer_start": pair.answer_start}],
                "section": pair.section,
                "aux": pair.aux,
                "score": pair.score,
                # The layout groups questions by passage, which would lose their order.
                "rank": rank,
            }
        )
    data = [
        {"title": title, "paragraphs": [{"context": text, "qas": qas} for text, qas in by.items()]}
        for title, by in articles.items()
    ]
    content = json.dumps({"version": "1.1", "data": data}, indent=2, ensure_ascii=False)
    return f"{content}\n".encode()


_ENCODERS: dict[str, Callable[[Sequence[Pair]], bytes]] = {
    ".jsonl": _encode_jsonl,
    ".csv": _encode_csv,
    ".parquet": _encode_parquet,
    ".json": _encode_squad,
}
OUTPUT_SUFFIXES = tuple(_ENCODERS)


def _encoder(suffix: str, name: object) -> Callable[[Sequence[Pair]], bytes]:
    if suffix.lower() not in _ENCODERS:
        raise QgError(f"{name}: unknown output format. Use {', '.join(OUTPUT_SUFFIXES)}.")
    return _ENCODERS[suffix.lower()]


def encode_pairs(pairs: Sequence[Pair], suffix: str) -> bytes:
    """The content of a file of these pairs, for a suffix such as ".csv"."""
    return _encoder(suffix, suffix)(pairs)


def write_pairs(pairs: Sequence[Pair], path: Path) -> None:
    content = _encoder(path.suffix, path)(pairs)
    try:
        with atomic_path(path) as partial:
            partial.write_bytes(content)
    except OSError as error:
        raise QgError(f"{path}: cannot be written ({error.strerror}).") from error


def check_output(path: Path, inputs: Iterable[Path]) -> None:
    """Refuse, before any work is done, an output that would fail or destroy an input."""
    # Resolved first, since "new/../in.csv" names an input although "new" does not exist yet.
    target = Path(os.path.realpath(path))
    try:
        if target.is_dir():
            raise QgError(f"{path}: is a folder. Name a file, such as {path / 'pairs.jsonl'}.")
        _encoder(path.suffix, path)
        if target.exists():
            for source in inputs:
                if os.access(source, os.F_OK) and target.samefile(source):
                    raise QgError(f"{path}: would overwrite the input {source}. Pick another name.")
            if not os.access(target, os.W_OK):
                raise QgError(f"{path}: cannot be written (the file is read-only).")
        folder = next(parent for parent in path.absolute().parents if parent.exists())
    except OSError as error:
        raise QgError(f"{path}: cannot be written ({error.strerror}).") from error
    if not folder.is_dir():
        raise QgError(f"{path}: cannot be written ({folder} is not a folder).")
    if not os.access(folder, os.W_OK | os.X_OK):
        raise QgError(f"{path}: cannot be written (no permission to write in {folder}).")


_COLUMNS = {
    "passage": ("context", "paragraph", "text"),
    "question": (),
    "answer": ("answer_text",),
    "answer_start": (),
    "source": ("title",),
    "section": (),
    "aux": (),
    "score": (),
}
_GROUPED_DIGITS = re.compile(r"\d{1,3}(?:[,.'’\s]\d{3})+")
_WHOLE_NUMBER = re.compile(r"(-?\d{1,12})(?:[.,]0*)?")


def read_pairs(data: bytes, name: str) -> PairFile:
    """Read pairs that this program wrote, a person corrected, or a user collected."""
    check_size(name, len(data), MAX_FILE_BYTES)
    suffix = PurePath(name).suffix.lower()
    if suffix == ".json":
        squad = read_squad(data, name)
        ranked = sorted(squad.questions, key=_rank)
        return PairFile([_pair(_squad_record(entry), name) for entry in ranked], squad.dropped)
    if suffix not in RECORD_SUFFIXES:
        raise QgError(f"{name}: unknown format. Use .json, {', '.join(RECORD_SUFFIXES)}.")

    essentials = ("passage", "question", "answer")
    records = read_records(data, name, _COLUMNS, essentials)
    pairs = []
    dropped = Counter({"empty row": records.empty_rows})
    for record in records.rows:
        if reason := empty_part(*(text_value(record, key, name) for key in essentials)):
            dropped[reason] += 1
        else:
            pairs.append(_pair(record, name))
    return PairFile(pairs, dict(+dropped))


def _rank(entry: SquadQuestion) -> float:
    rank = entry.extra.get("rank")
    return rank if isinstance(rank, int) else math.inf


def _squad_record(entry: SquadQuestion) -> Record:
    values = {key: value for key, value in entry.extra.items() if value is not None} | {
        "source": entry.title,
        "passage": entry.passage,
        "question": entry.question,
        "answer": entry.answer,
        "answer_start": entry.answer_start,
    }
    return Record(f"question {entry.id}", values)


def _pair(record: Record, name: str) -> Pair:
    place = f"{name}, {record.place}"
    text = {key: text_value(record, key, name) for key in _COLUMNS if key != "aux"}
    passage, answer = text["passage"], text["answer"]
    start = _offset(text["answer_start"], place)
    if start is None:
        answer = answer.strip()
        start = _locate(passage, answer, place)
    elif start < 0 or not passage.startswith(answer, start):
        passage, answer = _undo_editor(passage), _undo_editor(answer).strip()
        if start < 0 or not passage.startswith(answer, start):
            raise QgError(
                f"{place}: the answer {answer[:60]!r} is not at answer_start {start} of the "
                "passage. Correct answer_start, or clear the cell to have the answer located."
            )
    return Pair(
        source=text["source"] if "source" in record.values else name,
        section=text["section"],
        passage=passage,
        question=text["question"],
        answer=answer,
        answer_start=start,
        aux=_aux_words(record.values.get("aux", "")),
        score=_score(text["score"], place),
    )


def _undo_editor(cell: str) -> str:
    """Saving can turn line ends into CRLF and decompose accents, which shifts the offsets."""
    return unicodedata.normalize("NFC", cell.replace("\r\n", "\n"))


def _offset(cell: str, place: str) -> int | None:
    cell = cell.strip()
    if cell.lower() in ("", "nan"):
        return None
    # Reading "1.234" as 1234 is safe, because the offset is then checked against the passage.
    if _GROUPED_DIGITS.fullmatch(cell):
        cell = re.sub(r"\D", "", cell)
    if number := _WHOLE_NUMBER.fullmatch(cell):
        return int(number[1])
    raise QgError(
        f"{place}: answer_start {cell[:30]!r} is not a whole number. Correct it, or clear the cell."
    )


def _locate(passage: str, answer: str, place: str) -> int:
    start = passage.find(answer)
    if start < 0:
        raise QgError(
            f"{place}: the answer {answer[:60]!r} is not in the passage. "
            "Copy it from the passage exactly."
        )
    if (again := passage.find(answer, start + 1)) >= 0:
        raise QgError(
            f"{place}: the answer {answer[:60]!r} occurs several times in the passage (first at "
            f"{start}, then at {again}). Give its answer_start."
        )
    return start


def _score(cell: str, place: str) -> float:
    try:
        score = float(cell.replace(",", ".").strip() or 0)
    except ValueError as error:
        raise QgError(
            f"{place}: score {cell[:30]!r} is not a number. Correct it, or clear the cell."
        ) from error
    return 0.0 if math.isnan(score) else score


def _aux_cell(aux: tuple[str, ...]) -> str:
    """Words between semicolons, which a person can edit, or a JSON list if that loses anything."""
    cell = "; ".join(aux)
    return cell if _aux_words(cell) == aux else json.dumps(aux, ensure_ascii=False)


def _aux_words(value: Any) -> tuple[str, ...]:
    if isinstance(value, list):
        return tuple(str(word) for word in value if word is not None)
    cell = str(value)
    if cell.startswith("["):
        try:
            return _aux_words(json.loads(cell))
        except (RecursionError, ValueError):
            pass  # An ordinary word that starts with a bracket.
    return tuple(word.strip() for word in cell.split(";") if word.strip())
