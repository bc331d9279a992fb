"""The report and `qg compare`, on small runs whose outcomes are known."""

from random import Random

import pytest
from markdown_it import MarkdownIt
from typer.testing import CliRunner

from qgcore import layout, tables
from qgcore.cli import app
from qgcore.errors import QgError
from qgcore.files import write_json, write_text
from qgcore.reporting.papers import read_papers
from qgcore.reporting.report import read_sections, report_files
from qgcore.workspace.catalog import catalog_rows, enabled_rows
from tests.builders import PARAMS

HOSTILE = "<script>document.title='run'</script><img src=x onerror=alert(1)> &amp; {{ 7*7 }}"
ODD_NAME = "<b>$x^$|*odd*[a](b)"
PASSAGE = f"Ada built <i>mills</i> {HOSTILE}"
RNG = Random(0)
REFERENCES = [" ".join(RNG.choices("abcdefghijklmnop", k=9)) for _ in range(90)]


def write_run(name, predictions, references=REFERENCES):
    rows = [
        {"id": str(n), "split": "test", "prediction": p, "reference": r}
        for n, (p, r) in enumerate(zip(predictions, references, strict=False))
    ]
    folder = layout.PREDICTIONS / name
    tables.write_rows(folder / "predictions.parquet", tables.PREDICTIONS, rows)
    write_json(folder / "origin.json", {"aux": "gold", "tested_on": {"corpus": "squad"}})
    write_json(layout.METRICS / f"{name}.json", {"meteor": 12.5, "constraints": {"c2": 100}})
    write_text(layout.CURVES / f"{name}.csv", "epoch,dev_loss\n1,2.5\n2,2.0\n")


def with_wrong_words(count):
    return [" ".join(["x"] * count + text.split()[count:]) for text in REFERENCES]


@pytest.fixture
def rows(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    place = {"split": "test", "answer_start": 10, "answer_end": 22, "aux": [1]}
    questions = [
        place | {"id": str(n), "passage_id": str(n // 2), "question": text}
        for n, text in enumerate(REFERENCES)
    ]
    parse = {"text": PASSAGE, "starts": [0, 4], "ends": [3, 9]}
    passages = [parse | {"passage_id": str(n)} for n in range(45)]
    tables.write_rows(layout.FEATURES / "squad/questions.parquet", tables.QUESTIONS, questions)
    tables.write_rows(layout.FEATURES / "squad/passages.parquet", tables.PASSAGES, passages)
    outputs = {
        "squad-cqg2-l": with_wrong_words(2),
        "squad-cqg-no-aux": with_wrong_words(5),
        "squad-cqg-no-answer": with_wrong_words(0),
        "squad-cqg2": with_wrong_words(2),
        ODD_NAME: [HOSTILE] * 90,
    }
    for name, predictions in outputs.items():
        write_run(name, predictions)
    return {name: {"family": "recurrent", "recipe": name} for name in outputs}


def verdicts(rows):
    (section,) = read_sections(rows)
    return {found.claim: found.verdict for found in section.findings}


def test_a_claim_holds_only_if_it_is_significant_and_wider_than_seed_noise(rows):
    assert verdicts(rows) == {
        "Auxiliary words help": "holds, on one seed",
        "The answer helps": "reversed, on one seed",
        "Linguistic features help strategy 2": "not shown",
    }
    # A second seed of a third model shows how far luck alone moves a score.
    write_run("again", with_wrong_words(4))
    rows["again"] = rows["squad-cqg2"] | {"train": {"seed": 2}}
    found = verdicts(rows)
    assert found["Auxiliary words help"] == "holds"
    assert found["The answer helps"] == "within seed noise"


def test_the_tables_mark_published_rows_and_collapse_and_keep_names_as_text(rows):
    files = report_files(read_sections(rows))
    assert files == report_files(read_sections(rows))
    lines = files["tables.md"].splitlines()
    assert any(line.startswith("| published only | CGC-QG") and "17.55" in line for line in lines)
    assert ["odd" in line for line in lines if line.endswith("| collapsed |")] == [True]
    html = MarkdownIt("commonmark").enable("table").render(files["tables.md"])
    assert f"<td>{ODD_NAME.replace('<', '&lt;').replace('>', '&gt;')}</td>" in html


def test_in_a_browser_markup_stays_text_and_nothing_is_fetched(rows, browser, tmp_path):
    write_text(tmp_path / "index.html", report_files(read_sections(rows))["index.html"])
    # Without the page's own policy, which would otherwise hide a fault in escaping.
    page, requests = browser.new_page(bypass_csp=True), []
    page.on("request", lambda request: requests.append(request.url))
    page.goto((tmp_path / "index.html").as_uri())
    sample = page.locator(".sample").first
    assert sample.locator("p").text_content() == PASSAGE
    assert sample.locator("mark.answer").text_content() == "<i>mills</i>"
    assert sample.locator("mark.aux").text_content() == "built"
    assert HOSTILE in sample.locator("td").all_text_contents()
    assert page.title() == "qgcore report"
    assert page.locator("script, i, main b, .sample img").count() == 0
    assert page.evaluate("[...document.images].map(image => image.naturalWidth > 0)") == [True] * 2
    assert requests == [page.url]


def compare(*arguments):
    return CliRunner().invoke(app, ["compare", *arguments], catch_exceptions=False).output


def test_compare_prints_the_reports_own_figures(rows):
    (section,) = read_sections(rows)
    _, _, _, gain, p, *_ = section.claims().rows[0]
    printed = compare("squad-cqg2-l", "squad-cqg-no-aux")
    (line,) = [line for line in printed.splitlines() if line.startswith("BLEU-4")]
    assert gain in line and line.endswith(p)
    assert "90 questions on 45 passages" in printed


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["squad-cqg2", "squad-cqg2l"], "has no predictions.*Did you mean 'squad-cqg2-l'"),
        (["squad-cqg2", "fewer"], "not tested on the same questions"),
        (["squad-cqg2", "stale"], "squad has changed since stale was predicted"),
        (["squad-cqg2", "squad-cqg2-l", "--dev"], "no predictions for the dev split"),
    ],
)
def test_runs_that_cannot_be_paired_are_refused(rows, arguments, message):
    write_run("fewer", REFERENCES[:50])
    write_run("stale", REFERENCES, REFERENCES[::-1])
    with pytest.raises(QgError, match=message):
        compare(*arguments)


def test_every_run_that_a_paper_names_is_a_row_on_its_corpus():
    rows = catalog_rows(PARAMS) | enabled_rows(PARAMS)
    for corpus, paper in read_papers().items():
        runs = {row.run for row in paper.rows if row.run}
        assert {rows["runs", run]["corpus"] for run in runs} == {corpus}
        assert {run for pair in paper.claims.values() for run in pair} <= runs


def test_dvc_builds_the_report_and_git_ignores_it(built_sample):
    page = (built_sample / "reports/report/index.html").read_text()
    assert f"<td>{built_sample.metrics('sample-cqg')['bleu4']:.2f} [" in page
    assert "index.html" not in built_sample.run("git", "ls-files", "reports")
    assert "BLEU-4" in built_sample.qg("compare", "sample-cqg", "sample-cqg", "--dev")
