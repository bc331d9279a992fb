"""A table of text, for Markdown, HTML and the terminal alike."""

import re
from dataclasses import dataclass

from qgcore.scoring.significance import Estimate

_MARKUP = re.compile(r"[\\`*_<>|&!~$]|(?<=\])\(")


def as_text(text: str) -> str:
    """Markdown that shows this text, on one line."""
    return _MARKUP.sub(r"\\\g<0>", " ".join(text.split()))


@dataclass(frozen=True)
class Table:
    title: str
    note: str
    header: list[str]
    rows: list[list[str]]

    def markdown(self) -> str:
        rows = [self.header, ["---"] * len(self.header), *self.rows]
        lines = "\n".join(f"| {' | '.join(map(as_text, row))} |" for row in rows)
        return f"### {as_text(self.title)}\n\n{as_text(self.note)}\n\n{lines}"

    def aligned(self) -> str:
        rows = [self.header, *self.rows]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        return "\n".join("   ".join(map(str.ljust, row, widths)).rstrip() for row in rows)


def figure(value: float | None) -> str:
    return "" if value is None else f"{value:.2f}"


def with_interval(estimate: Estimate) -> str:
    return "{:.2f} [{:.1f}, {:.1f}]".format(estimate.value, *estimate.interval)


def signed(difference: Estimate) -> str:
    return "{:+.2f} [{:+.2f}, {:+.2f}]".format(difference.value, *difference.interval)


def probability(p: float) -> str:
    return "< 0.001" if p < 0.001 else f"{p:.3f}"
