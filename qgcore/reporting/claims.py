"""Whether a paper's claims hold in our runs."""

import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from qgcore.reporting.papers import Paper
from qgcore.reporting.runs import ScoredRun, check_paired
from qgcore.scoring.significance import LEVEL, Estimate, holm, mean_difference

METRIC = "bleu4"


@dataclass(frozen=True)
class Seeds:
    """Runs of one family whose rows differ in `train.seed` at most."""

    family: str
    runs: list[ScoredRun]

    def estimates(self, metric: str = METRIC) -> list[Estimate]:
        return [run.estimates[metric] for run in self.runs]

    @property
    def gap(self) -> float:
        values = [estimate.value for estimate in self.estimates()]
        return max(values) - min(values)


@dataclass(frozen=True)
class Finding:
    claim: str
    higher: Seeds
    lower: Seeds
    published: float
    difference: Estimate
    corrected_p: float
    # The widest gap between two seeds of any model of the family, if one has several.
    seed_gap: float | None

    @property
    def verdict(self) -> str:
        if self.corrected_p >= LEVEL:
            return "not shown"
        if self.seed_gap is not None and abs(self.difference.value) <= self.seed_gap:
            return "within seed noise"
        direction = "holds" if self.difference.value > 0 else "reversed"
        return f"{direction}, on one seed" if self.seed_gap is None else direction


def group_seeds(runs: Sequence[ScoredRun], rows: Mapping[str, dict[str, Any]]) -> list[Seeds]:
    """`rows` are the runs' entries in params.yaml."""
    groups = defaultdict(list)
    for run in runs:
        row = rows[run.name]
        train = {key: value for key, value in row.get("train", {}).items() if key != "seed"}
        groups[row["family"], json.dumps(row | {"train": train}, sort_keys=True)].append(run)
    return [Seeds(family, members) for (family, _), members in groups.items()]


def weigh_claims(paper: Paper, groups: Sequence[Seeds]) -> list[Finding]:
    """The claims whose two runs are both there."""
    group_of = {run.name: group for group in groups for run in group.runs}
    published = {row.run: row.score(METRIC) or 0.0 for row in paper.rows}
    tested = []
    for claim, (higher, lower) in paper.claims.items():
        if higher in group_of and lower in group_of:
            first, second = group_of[higher], group_of[lower]
            check_paired(first.runs[0], second.runs[0])
            difference = mean_difference(first.estimates(), second.estimates())
            tested.append((claim, first, second, published[higher] - published[lower], difference))

    def seed_gap(family: str) -> float | None:
        return max((g.gap for g in groups if g.family == family and g.runs[1:]), default=None)

    corrected = holm([test[-1].p_value for test in tested])
    return [
        Finding(*test, p, seed_gap(test[1].family))
        for test, p in zip(tested, corrected, strict=True)
    ]
