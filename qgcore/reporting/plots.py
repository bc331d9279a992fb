"""The report's plots, as SVG text."""

from collections.abc import Sequence
from io import StringIO
from typing import Any

import matplotlib
from matplotlib.figure import Figure

from qgcore.reporting.claims import METRIC
from qgcore.reporting.runs import ScoredRun
from qgcore.reporting.section import Section
from qgcore.scoring.metrics import TITLES

_OURS, _THEIRS, _COLLAPSED = "#1f5fa8", "#c2410c", "#8a8f98"
_STYLE: Any = {
    "font.size": 9,
    "font.family": "sans-serif",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "grid.color": "#e8e8e8",
    "legend.frameon": False,
    "figure.constrained_layout.use": True,
    "svg.fonttype": "none",
    "svg.hashsalt": "qgcore",  # the same input gives the same bytes
    "text.parse_math": False,  # a run's name is text
}


def _svg(figure: Figure) -> str:
    text = StringIO()
    figure.savefig(
        text, format="svg", metadata=dict.fromkeys(["Creator", "Date", "Format", "Type"])
    )
    return text.getvalue()


@matplotlib.rc_context(_STYLE)
def scores_plot(sections: Sequence[Section]) -> str:
    """Each run's BLEU-4 and its interval, beside the paper's figure."""
    heights = [len(section.runs) + 1 for section in sections]
    figure = Figure((8, 0.2 * sum(heights) + 0.6 * len(sections) + 0.5))
    grid = figure.subplots(len(sections), squeeze=False, height_ratios=heights)
    legend = {}
    for section, axes in zip(sections, grid[:, 0], strict=True):
        rows = [(run, published) for run, published in section.rows if run]
        for place, (run, published) in enumerate(rows):
            estimate = run.estimates[METRIC]
            collapsed = run.diversity.has_collapsed(section.references)
            label, color = ("ours, collapsed", _COLLAPSED) if collapsed else ("ours", _OURS)
            axes.hlines(place, *estimate.interval, color=color)
            (legend[label],) = axes.plot(estimate.value, place, "o", color=color, markersize=4)
            if published:
                (legend["paper"],) = axes.plot(published.score(METRIC), place, "x", color=_THEIRS)
        axes.set_yticks(range(len(rows)), [run.name for run, _ in rows])
        axes.set_ylim(len(rows) - 0.3, -0.7)
        axes.set_title(section.corpus, loc="left", fontweight="bold")
    grid[-1, 0].set_xlabel(f"Test {TITLES[METRIC]}, with 95% intervals")
    figure.legend(legend.values(), legend.keys(), loc="outside upper right", ncols=3)
    return _svg(figure)


@matplotlib.rc_context(_STYLE)
def curves_plot(section: Section) -> str | None:
    """Dev loss by epoch. Each family has its own panel, since its tokens are its own."""
    families: dict[str, list[ScoredRun]] = {}
    for group in section.groups:
        if trained := [run for run in group.runs if run.curve]:
            families.setdefault(group.family, []).extend(trained)
    if not families:
        return None
    heights = [max(2.4, 0.2 * len(runs) + 0.6) for runs in families.values()]
    figure = Figure((8, sum(heights)))
    grid = figure.subplots(len(families), squeeze=False, height_ratios=heights)
    for (family, runs), axes in zip(families.items(), grid[:, 0], strict=True):
        axes.set_prop_cycle(color=matplotlib.color_sequences["tab20"])
        lines = []
        for run in runs:
            epochs, losses = ([point[key] for point in run.curve] for key in ("epoch", "dev_loss"))
            lines += axes.plot(epochs, losses, marker="o", markersize=3)
        axes.set(xlabel="Epoch", ylabel="Dev loss for each token")
        axes.set_title(family, loc="left", fontweight="bold")
        axes.legend(lines, [run.name for run in runs], loc="upper left", bbox_to_anchor=(1, 1))
    return _svg(figure)
