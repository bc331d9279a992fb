"""A corpus's features, shard by shard, with Table I's statistics."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, fields
from functools import partial
from itertools import groupby, islice
from operator import itemgetter
from pathlib import Path
from typing import Any

import pyarrow as pa
from tqdm import tqdm

from qgcore import tables
from qgcore.config.compute import Compute
from qgcore.domain import Language
from qgcore.features.labels import label_auxiliary
from qgcore.features.startup import import_spacy_alone
from qgcore.shards import map_shards

Shard = list[list[dict[str, Any]]]
_PASSAGES_PER_SHARD = 256


@dataclass(frozen=True)
class _Extracted:
    passages: pa.Table
    questions: pa.Table
    counts: dict[str, Counter[str]]


def _shards(rows: Iterable[dict[str, Any]]) -> Iterator[Shard]:
    groups = (list(group) for _, group in groupby(rows, itemgetter("passage_id")))
    while shard := list(islice(groups, _PASSAGES_PER_SHARD)):
        yield shard


def _extract_shard(language: Language, aux_required: bool, shard: Shard) -> _Extracted:
    # Imported here so that a process which only hands out shards never loads spaCy.
    import_spacy_alone(language.pipeline)
    from qgcore.features.parser import shared_parser

    parser = shared_parser(language)
    passages, questions = [], []
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for rows, parsed in zip(shard, parser.parse(rows[0]["passage"] for rows in shard), strict=True):
        columns = {field.name: getattr(parsed, field.name) for field in fields(parsed)}
        passages.append(columns | {"passage_id": rows[0]["passage_id"]})
        for split in {row["split"] for row in rows}:
            counts[split].update(passages=1, passages_with_entity=int(any(parsed.entities)))
        for row in rows:
            question = parser.tokenize(row["question"])
            aux = label_auxiliary(parsed, (row["answer_start"], row["answer_end"]), question.words)
            scored = bool(aux) or not aux_required
            questions.append(row | {"words": question.words, "aux": aux, "scored": scored})
            counts[row["split"]].update(
                questions=1, without_aux=int(not aux), with_pattern=int(any(question.entities))
            )
    return _Extracted(
        pa.Table.from_pylist(passages, tables.PASSAGES),
        pa.Table.from_pylist(questions, tables.QUESTIONS),
        dict(counts),
    )


def _statistics(counts: Counter[str]) -> dict[str, float]:
    def percent(part: str, whole: str) -> float:
        return round(100 * counts[part] / counts[whole], 2)

    return {
        "passages": counts["passages"],
        "questions": counts["questions"],
        "without_aux": counts["without_aux"],
        "without_aux_percent": percent("without_aux", "questions"),
        "passages_with_entity_percent": percent("passages_with_entity", "passages"),
        "questions_with_domain_entity_percent": percent("with_pattern", "questions"),
    }


def extract_features(
    corpus_file: Path, folder: Path, language: Language, aux_required: bool, compute: Compute
) -> dict[str, dict[str, float]]:
    """Write passages.parquet and questions.parquet, and return each split's statistics."""
    work = partial(_extract_shard, language, aux_required)
    shards = _shards(tables.read_rows(corpus_file))
    total = tables.open_table(corpus_file).metadata.num_rows
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    with (
        tables.table_writer(folder / "passages.parquet", tables.PASSAGES) as passages,
        tables.table_writer(folder / "questions.parquet", tables.QUESTIONS) as questions,
        tqdm(total=total, desc="features", unit=" questions", mininterval=1) as progress,
    ):
        for done in map_shards(work, shards, compute.workers, compute.scheduler):
            passages.write_table(done.passages)
            questions.write_table(done.questions)
            progress.update(done.questions.num_rows)
            for split, counted in done.counts.items():
                counts[split].update(counted)
    return {
        split: _statistics(counts[split]) for split in ("train", "dev", "test") if split in counts
    }
