"""The whole report: one self-contained HTML page, Markdown tables and a plot."""

from base64 import b64encode
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from jinja2 import Environment, StrictUndefined

from qgcore.reporting.claims import group_seeds
from qgcore.reporting.papers import read_papers
from qgcore.reporting.plots import curves_plot, scores_plot
from qgcore.reporting.runs import RunReader, check_paired
from qgcore.reporting.samples import samples
from qgcore.reporting.section import Section
from qgcore.reporting.table import as_text


def read_sections(rows: Mapping[str, dict[str, Any]]) -> list[Section]:
    """A section for each corpus that these rows of params.yaml are tested on, papers first."""
    reader, papers, by_corpus = RunReader("test"), read_papers(), defaultdict(list)
    for run in map(reader.read, rows):
        by_corpus[run.corpus].append(run)
        check_paired(by_corpus[run.corpus][0], run)
    return [
        Section(corpus, group_seeds(by_corpus[corpus], rows), papers.get(corpus))
        for corpus in dict.fromkeys([*papers, *by_corpus])
        if corpus in by_corpus
    ]


def _image(svg: str) -> str:
    return f"data:image/svg+xml;base64,{b64encode(svg.encode()).decode()}"


def report_files(sections: list[Section]) -> dict[str, str]:
    """The text of each file, by name."""
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    environment.filters["image"] = _image
    template = environment.from_string(Path(__file__).with_name("page.html").read_text("utf-8"))
    parts = [(s, s.tables(), curves_plot(s), samples(s)) for s in sections]
    plot = scores_plot(sections)
    blocks = []
    for section, tables, *_ in parts:
        blocks += [f"## {as_text(section.corpus)}", *(table.markdown() for table in tables)]
    return {
        "index.html": template.render(plot=plot, parts=parts),
        "tables.md": "\n\n".join(blocks) + "\n",
        "scores.svg": plot,
    }
