"""A scored run, with its predictions joined to the questions that they answer."""

import csv
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from qgcore import layout, tables
from qgcore.config.params import suggestion
from qgcore.errors import QgError
from qgcore.files import read_json, read_text
from qgcore.scoring.diversity import Diversity, diversity
from qgcore.scoring.significance import Estimate, bootstrap

Row = dict[str, Any]


@dataclass(frozen=True)
class ScoredRun:
    name: str
    # predictions.parquet's origin: the corpus, and where auxiliary words came from.
    origin: dict[str, Any]
    # The corpus's question rows of one split, and the prediction for each.
    questions: list[Row]
    predictions: list[str]

    @property
    def corpus(self) -> str:
        return self.origin["tested_on"]["corpus"]

    @cached_property
    def metrics(self) -> dict[str, Any]:
        return read_json(layout.METRICS / f"{self.name}.json")

    @cached_property
    def curve(self) -> list[dict[str, float]]:
        """Empty for an evaluation, and for a baseline that has nothing to fit."""
        path = layout.CURVES / f"{self.name}.csv"
        rows = csv.DictReader(read_text(path).splitlines() if path.exists() else [])
        return [{key: float(value) for key, value in row.items()} for row in rows]

    @cached_property
    def estimates(self) -> dict[str, Estimate]:
        references, passages = ([q[k] for q in self.questions] for k in ("question", "passage_id"))
        return bootstrap(self.predictions, references, passages)

    @cached_property
    def diversity(self) -> Diversity:
        return diversity(self.predictions)


class RunReader:
    """Reads each corpus's questions once, however many runs share them."""

    def __init__(self, split: str) -> None:
        self._split = split
        self._questions: dict[str, dict[tuple[str, str], Row]] = {}

    def _rows(self, path: Path, columns: list[str]) -> list[Row]:
        rows = tables.read_rows(path, ["id", "split", *columns])
        return [row for row in rows if row["split"] == self._split]

    def read(self, name: str) -> ScoredRun:
        folder = layout.PREDICTIONS / name
        if not (folder / "origin.json").is_file():
            known = [path.name for path in layout.PREDICTIONS.glob("*")]
            raise QgError(
                f"{name} has no predictions in {layout.PREDICTIONS}.{suggestion(name, known)} "
                "In a workspace, `qg enable NAME` and `dvc repro` build them."
            )
        origin = read_json(folder / "origin.json")
        corpus = origin["tested_on"]["corpus"]
        if corpus not in self._questions:
            columns = ["passage_id", "question", "answer_start", "answer_end", "aux"]
            rows = self._rows(layout.FEATURES / corpus / "questions.parquet", columns)
            self._questions[corpus] = {(row["id"], row["question"]): row for row in rows}
        predicted = self._rows(folder / "predictions.parquet", ["prediction", "reference"])
        if not predicted:
            raise QgError(f"{name} has no predictions for the {self._split} split.")
        known_rows, keys = self._questions[corpus], [(r["id"], r["reference"]) for r in predicted]
        if not all(key in known_rows for key in keys):
            raise QgError(f"{corpus} has changed since {name} was predicted. Run `dvc repro`.")
        questions = [known_rows[key] for key in keys]
        return ScoredRun(name, origin, questions, [row["prediction"] for row in predicted])


def check_paired(first: ScoredRun, second: ScoredRun) -> None:
    one, other = ([(q["id"], q["question"]) for q in run.questions] for run in (first, second))
    if one != other:
        raise QgError(
            f"{first.name} and {second.name} were not tested on the same questions "
            f"({len(one):,} of {first.corpus}, {len(other):,} of {second.corpus}), "
            "so they cannot be paired."
        )
