"""What the two papers report and claim."""

from pathlib import Path

from qgcore.config.params import Settings, read_yaml
from qgcore.scoring.metrics import TITLES


class Published(Settings):
    name: str
    run: str | None
    scores: list[float | None]

    def score(self, metric: str) -> float | None:
        return dict(zip(TITLES, self.scores, strict=True))[metric]


class Paper(Settings):
    paper: str
    rows: list[Published]
    claims: dict[str, list[str]]


def read_papers() -> dict[str, Paper]:
    """By corpus."""
    found = read_yaml(Path(__file__).with_name("papers.yaml"))
    return {corpus: Paper.model_validate(values) for corpus, values in found.items()}
