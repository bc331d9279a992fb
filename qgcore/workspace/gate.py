"""Deciding, on dev, whether a run's model takes the promoted one's place."""

from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from typing import Any, Literal

from pydantic import NonNegativeFloat

from qgcore import layout
from qgcore.config.params import Settings
from qgcore.errors import QgError
from qgcore.files import read_json
from qgcore.workspace import promotion
from qgcore.workspace.graph import Graph
from qgcore.workspace.pipeline import Pipeline
from qgcore.workspace.processes import Log

Metrics = dict[str, Any]
_RESCORED = Path(".scratch/gate")
_SCORING_CODE = Path(__file__).resolve().parents[1] / "scoring"


class Gate(Settings):
    run: str
    metric: Literal["bleu1", "bleu2", "bleu3", "bleu4", "rouge_l"]
    tolerance: NonNegativeFloat

    @property
    def stage(self) -> str:
        return f"score@{self.run}"


@dataclass(frozen=True)
class Verdict:
    outcome: Literal["promoted", "unchanged", "rejected"]
    reason: str
    candidate: Metrics
    # The model that was promoted before, as far as its scores compare with the candidate's.
    accepted: Metrics


def read_metrics(name: str) -> Metrics:
    return read_json(layout.METRICS / f"{name}.json")


def _conditions(metrics: Metrics) -> str:
    """A hash of all but the model that decides a score."""
    signature = metrics["signature"]
    features = layout.FEATURES / signature["tested_on"]["corpus"]
    files = promotion.digest_of(features, *sorted(_SCORING_CODE.glob("*.py")))
    return sha256(f"{files} {signature['aux']} {signature['examples']}".encode()).hexdigest()[:12]


def _rescored(pipeline: Pipeline, copy: Path, run: str, conditions: str, log: Log) -> Metrics:
    result = _RESCORED / f"{copy.name}-{conditions}.json"
    if not result.exists():
        log("The data or the scoring has changed. Scoring the promoted model on today's dev set.")
        module = ["qgcore.workspace.rescore", str(copy), run, str(result)]
        pipeline.processes.run("Scoring the promoted model", module, log)
    return {"dev": read_json(result)}


def _check_fresh(graph: Graph, run: str) -> None:
    """The weights, predictions and scores must be of one training, whoever ran DVC since."""
    graph.load()
    for stage in (f"{kind}@{run}" for kind in ("train", "predict", "score")):
        if not graph.is_fresh(stage):
            raise QgError(f"{stage} went stale during the run, so nothing was promoted. Run again.")


def judge(pipeline: Pipeline, gate: Gate, log: Log) -> Verdict:
    """Promotes the gate's run unless it is worse by more than the tolerance."""
    model = layout.MODELS / gate.run
    with pipeline.graph.alone(log):
        copy, candidate = promotion.current_copy(), read_metrics(gate.run)
        if "dev" not in candidate:
            raise QgError(f"{gate.run} has no dev score, and the gate never decides on test.")
        score, conditions = candidate["dev"][gate.metric], _conditions(candidate)
        reason = f"{gate.run} scores {score:.2f} dev {gate.metric}"
        accepted: Metrics = {}
        if copy:
            record = read_json(copy / promotion.ACCEPTED_FILE)
            accepted = record["metrics"] if record["conditions"] == conditions else {}
            if promotion.model_digest(model) == copy.name:
                return Verdict(
                    "unchanged", f"{reason} and is promoted already.", candidate, accepted
                )
            note = "" if accepted else ", scored again on today's dev set,"
            accepted = accepted or _rescored(pipeline, copy, gate.run, conditions, log)
            bar = accepted["dev"][gate.metric]
            reason += f". The promoted model{note} scores {bar:.2f}"
            if not round(bar - score, 6) <= gate.tolerance:
                reason += f" and stays, because the tolerance is {gate.tolerance}."
                return Verdict("rejected", reason, candidate, accepted)
        _check_fresh(pipeline.graph, gate.run)
        record = {"run": gate.run, "conditions": conditions, "metrics": candidate}
        promotion.promote(pipeline.graph, model, record)
    return Verdict(
        "promoted", f"{reason}. {gate.run} is now {promotion.LINK}.", candidate, accepted
    )
