"""The Markdown of the flows' artifacts."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING

from qgcore.scoring.metrics import TITLES
from qgcore.workspace.gate import Metrics, Verdict

if TYPE_CHECKING:
    from qgcore.generation.incremental import Update

_TITLES = {key: TITLES[key] for key in ("bleu1", "bleu4", "meteor", "rouge_l")}
_LONGEST_LINE = 400


def verbatim(lines: Iterable[str]) -> str:
    """An indented code block, which no text can close, so names never become markup or links."""
    printable = ("".join(c if c.isprintable() else " " for c in line) for line in lines)
    return "\n".join(f"    {line[:_LONGEST_LINE]}" for line in printable)


def _table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    def line(cells: Iterable[str]) -> str:
        return "| " + " | ".join(re.sub(r"[^\w ,.+-]", "?", cell) for cell in cells) + " |"

    return "\n".join([line(header), line("---" for _ in header), *map(line, rows)])


def _number(value: float | None) -> str:
    return "" if value is None else f"{value:.2f}"


def metrics_summary(runs: Mapping[str, Metrics]) -> str:
    header = ["Run", "Aux words", "Dev BLEU-4", *(f"Test {title}" for title in _TITLES.values())]
    rows = (
        [name, metrics["signature"]["aux"], _number(metrics.get("dev", {}).get("bleu4"))]
        + [_number(metrics.get(key)) for key in _TITLES]
        for name, metrics in runs.items()
    )
    return _table(header, rows)


def gate_summary(verdict: Verdict) -> str:
    rows = []
    for split, new, old in (
        ("Dev", verdict.candidate["dev"], verdict.accepted.get("dev", {})),
        ("Test", verdict.candidate, verdict.accepted),
    ):
        for key, title in TITLES.items():
            now, before = new.get(key), old.get(key)
            if now is not None:
                difference = "" if before is None else f"{now - before:+.2f}"
                rows.append([f"{split} {title}", _number(before), _number(now), difference])
    table = _table(["Metric", "Last accepted", "This run", "Difference"], rows)
    return f"## {verdict.outcome.capitalize()}\n\n{verbatim([verdict.reason])}\n\n{table}"


def dataset_summary(update: "Update") -> str:
    listings = {change.capitalize(): listing for change, listing in update.changes.items()}
    listings |= {"Skipped": update.skipped, "Unusable now, earlier pairs kept": update.kept}
    blocks = [
        f"## {update.pairs} pairs from {update.documents} documents",
        verbatim([str(update.version)]),
        _table(
            ["Files", "Count"],
            [(title, str(listing.count)) for title, listing in listings.items()]
            + [("Other formats", str(update.other_formats))],
        ),
    ]
    for title, listing in listings.items():
        if listing.count:
            more = listing.count - len(listing.first)
            blocks += [f"### {title}", verbatim(listing.first), f"And {more} more." * bool(more)]
    return "\n\n".join(filter(None, blocks))
