"""The manual's figures are those of the committed result files."""

import json
import re

import pytest

from benchmarks.__main__ import WORKS, table
from qgcore.reporting.papers import read_papers
from qgcore.scoring.metrics import TITLES
from tests.builders import ROOT


def scored_rows(page):
    """Each table row that starts with a run's name, by its column titles."""
    for block in re.findall(r"(?m)(?:^\|.*\n)+", (ROOT / page).read_text()):
        header, _, *rows = ([c.strip() for c in r.split("|")[1:-1]] for r in block.splitlines())
        if header[0] == "Run" and "BLEU-4" in header:
            for row in rows:
                if name := re.search(r"(?:squad|policyqa)-[\w-]+", row[0]):
                    yield name[0], dict(zip(header, row, strict=True))


@pytest.mark.parametrize("page", ["README.md", "docs/results.md"])
def test_every_score_is_that_of_its_metrics_file(page):
    rows = list(scored_rows(page))
    assert len(rows) >= 4
    for name, cells in rows:
        metrics = json.loads((ROOT / f"reports/metrics/{name}.json").read_text())
        for key, title in TITLES.items():
            if title in cells:
                assert float(cells[title].split()[0]) == metrics[key], (name, title)


def test_every_run_of_both_papers_has_its_results():
    wanted = {row.run for paper in read_papers().values() for row in paper.rows if row.run}
    assert wanted <= {name for name, _ in scored_rows("docs/results.md")}


def test_the_speed_table_is_the_benchmarks_own_and_has_every_peer():
    results = json.loads((ROOT / "reports/benchmarks.json").read_text())
    assert table(results) in (ROOT / "docs/performance.md").read_text()
    wanted = {(work.name, p.name, p.target) for work in WORKS.values() for p in work.peers}
    assert {(one["work"], one["peer"], one["target"]) for one in results} == wanted
