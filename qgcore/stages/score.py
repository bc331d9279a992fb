"""Score a run's or an evaluation's predictions."""

import logging
from typing import Any

from qgcore import layout, tables
from qgcore.config.params import Settings
from qgcore.errors import QgError
from qgcore.files import read_json, write_json
from qgcore.prepared import read_language
from qgcore.scoring.constraints import constraint_rates
from qgcore.scoring.metrics import PROTOCOL, score_questions
from qgcore.stages.runner import Stage, run_stage

log = logging.getLogger("qgcore")


class Score(Settings):
    meteor: bool


def _scores(rows: list[dict[str, Any]], meteor: bool) -> dict[str, Any]:
    predictions, references = ([row[key] for row in rows] for key in ("prediction", "reference"))
    return score_questions(predictions, references, meteor=meteor)


def main(stage: Stage) -> None:
    folder = stage.reads(layout.PREDICTIONS / stage.name)
    origin = read_json(folder / "origin.json")
    corpus = origin["tested_on"]["corpus"]
    rows = list(tables.read_rows(folder / "predictions.parquet"))
    dev, test = ([row for row in rows if row["split"] == split] for split in ("dev", "test"))
    if not test:
        raise QgError(f"{stage.params.place('corpora', corpus)} has no test question to score.")

    metrics = _scores(test, stage.params.load(Score, "score").meteor)
    log.info("%s: %s", stage.name, metrics)
    domain = read_language(stage.reads(layout.FEATURES / corpus)).entities
    entities = [
        domain.phrases.union(row["entities"]) if domain.statistical else domain.phrases
        for row in test
    ]
    itemset = read_json(stage.reads(layout.MINED / corpus / "itemset.json"))
    metrics["constraints"] = constraint_rates([r["prediction"] for r in test], entities, itemset)
    if dev:
        metrics["dev"] = _scores(dev, meteor=False)
    examples = {"dev": len(dev), "test": len(test)}
    metrics["signature"] = {"protocol": PROTOCOL, "examples": examples, **origin}
    write_json(layout.METRICS / f"{stage.name}.json", metrics)


if __name__ == "__main__":
    run_stage(main)
