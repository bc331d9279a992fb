"""The Parquet schemas, and versioned, atomic reads and writes."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from qgcore.errors import QgError
from qgcore.files import atomic_path

FORMAT = 1
_FORMAT_KEY = b"qgcore.format"
_TEXT, _INT = pa.string(), pa.int32()
_TEXTS, _INTS = pa.list_(_TEXT), pa.list_(_INT)


def _schema(**columns: pa.DataType) -> pa.Schema:
    return pa.schema(columns, metadata={_FORMAT_KEY: str(FORMAT)})


_QUESTION = {
    "id": _TEXT,
    "split": _TEXT,
    "passage_id": _TEXT,
    "question": _TEXT,
    "answer_start": _INT,
    "answer_end": _INT,
    "type": _TEXT,
}
# A passage's rows are adjacent, so that it can be parsed once while streaming.
CORPUS = _schema(**_QUESTION, title=_TEXT, passage=_TEXT)
QUESTIONS = _schema(**_QUESTION, words=_TEXTS, aux=_INTS, scored=pa.bool_())
PASSAGES = _schema(
    passage_id=_TEXT,
    text=_TEXT,
    starts=_INTS,
    ends=_INTS,
    tags=_TEXTS,
    pos=_TEXTS,
    entities=_TEXTS,
    heads=_INTS,
    relations=_TEXTS,
    sentence_starts=_INTS,
)
VECTORS = _schema(word=_TEXT, vector=pa.list_(pa.float32()))
ITEMSETS = _schema(items=_TEXTS, support=pa.float64())
RULES = _schema(
    antecedent=_TEXTS,
    consequent=_TEXTS,
    support=pa.float64(),
    confidence=pa.float64(),
    lift=pa.float64(),
)
PREDICTIONS = _schema(id=_TEXT, split=_TEXT, prediction=_TEXT, reference=_TEXT, entities=_TEXTS)


def open_table(path: Path) -> pq.ParquetFile:
    try:
        file = pq.ParquetFile(path)
    except (OSError, pa.ArrowInvalid) as error:
        raise QgError(f"{path} cannot be read ({error}). `dvc repro` builds it.") from error
    if int((file.schema_arrow.metadata or {}).get(_FORMAT_KEY, FORMAT)) > FORMAT:
        raise QgError(f"{path} was written by a later qgcore. Upgrade to read it.")
    return file


def read_rows(path: Path, columns: list[str] | None = None) -> Iterator[dict[str, Any]]:
    for batch in open_table(path).iter_batches(batch_size=2048, columns=columns):
        yield from batch.to_pylist()


@contextmanager
def table_writer(path: Path, schema: pa.Schema) -> Iterator[pq.ParquetWriter]:
    with atomic_path(path) as partial, pq.ParquetWriter(partial, schema, compression="zstd") as out:
        yield out


def write_rows(path: Path, schema: pa.Schema, rows: list[dict[str, Any]]) -> None:
    with table_writer(path, schema) as writer:
        writer.write_table(pa.Table.from_pylist(rows, schema))
