import sys
from pathlib import Path

import pytest
from ruamel.yaml import YAML

from qgcore.cli import main
from qgcore.config.params import Params
from qgcore.errors import QgError
from qgcore.workspace.catalog import catalog_rows, disable, enable, enabled_rows

ROOT = Path(__file__).resolve().parents[2]
TEXT = """\
# Top comment
runs:
  sample: {corpus: sample}

# About evaluations
evaluations: {}   # none yet

corpora:
  sample: {path: data/sample}
downloads: {}

# About the catalog
catalog:
  runs:
    # About big
    big:
      {corpus: web, recipe: wide}     # beside big
    other: {corpus: web}
  evaluations:
    shifted: {run: big, corpus: news}
  corpora:
    web:
      path: data/raw/crawl            # beside path

      split: files
    news: {path: data/raw/news}
  downloads:
    crawl: {retries: 0, files: {train.json: {url: none, checksum: "md5:0"}}}
    news: {retries: 0, files: {test.json: {url: none, checksum: "md5:0"}}}
"""


@pytest.fixture
def path(tmp_path):
    path = tmp_path / "params.yaml"
    path.write_text(TEXT)
    return path


@pytest.fixture
def qg(path, monkeypatch, capsys):
    def run(*arguments):
        monkeypatch.chdir(path.parent)
        monkeypatch.setattr(sys, "argv", ["qg", *arguments])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code or capsys.readouterr().out

    return run


def dotted(rows):
    return {".".join(row) for row in rows}


def test_an_evaluation_brings_its_run_their_corpora_and_downloads(path):
    moved = enable(Params(path), ["shifted"])
    assert dotted(moved) == {
        *("evaluations.shifted", "runs.big", "corpora.web", "corpora.news"),
        *("downloads.crawl", "downloads.news"),
    }
    assert dotted(catalog_rows(Params(path))) == {"runs.other"}


def test_rows_move_with_their_comments_and_layout(path):
    enable(Params(path), ["shifted"])
    text = path.read_text()
    assert text.startswith("""\
# Top comment
runs:
  sample: {corpus: sample}
  # About big
  big:
    {corpus: web, recipe: wide}     # beside big

# About evaluations
evaluations:   # none yet
  shifted: {run: big, corpus: news}

corpora:
  sample: {path: data/sample}
  web:
    path: data/raw/crawl            # beside path

    split: files
""")
    assert "\n\n# About the catalog\ncatalog:\n  runs:\n    other: {corpus: web}\n" in text


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_on_then_off_restores_the_file(path, newline):
    path.write_text(TEXT, newline=newline)
    before = path.read_bytes()
    enable(Params(path), ["shifted", "other"])
    disable(Params(path), ["big", "other"])
    assert path.read_bytes() == before


def test_moving_twice_leaves_the_file_alone(path):
    for move in (enable, disable):
        assert move(Params(path), ["big"])
        written = path.stat().st_ino
        assert move(Params(path), ["big"]) == []
        assert path.stat().st_ino == written


def test_off_takes_evaluations_along_and_leaves_data_that_is_in_use(path):
    enable(Params(path), ["shifted", "other"])
    moved = disable(Params(path), ["big"])
    assert dotted(moved) == {"runs.big", "evaluations.shifted", "corpora.news", "downloads.news"}


def test_off_leaves_an_evaluations_run_and_a_corpus_enabled_for_its_own_sake(path):
    enable(Params(path), ["shifted"])
    assert "runs.big" not in dotted(disable(Params(path), ["shifted"]))
    enable(Params(path), ["news"])
    assert "corpora.news" not in dotted(disable(Params(path), ["big"]))


def test_the_real_params_keep_every_line(path):
    text = (ROOT / "params.yaml").read_text()
    path.write_text(text)
    params = Params(path)
    rows = enabled_rows(params) | catalog_rows(params)
    enable(params, [row.name for row in rows])
    assert enabled_rows(Params(path)) == rows

    def lines(text):
        return sorted(line.strip().removesuffix(" {}") for line in text.splitlines())

    assert lines(path.read_text()) == lines(text)


@pytest.mark.parametrize(
    "text",
    [
        "runs: {a: {corpus: c}, b: {corpus: c}}\ncorpora: {c: {path: x}}",
        "runs:\n    a: {\n      corpus: c\n    }\n    'b': {}\ncorpora:\n    c: {}\ncatalog:",
        "catalog: {runs: {b: {corpus: c}}}\nruns:\n  a: {corpus: c}\ncorpora: {c: {}}\n",
    ],
    ids=["flow style", "wide indents", "catalog first"],
)
def test_other_ways_to_write_the_file(path, text):
    path.write_text(text)
    rows = enabled_rows(Params(path)) | catalog_rows(Params(path))
    disable(Params(path), ["a", "b"])
    assert catalog_rows(Params(path)) == rows
    assert YAML(typ="safe").load(path)["runs"] == {}
    enable(Params(path), ["a", "b"])
    assert enabled_rows(Params(path)) == rows


@pytest.mark.parametrize(
    ("text", "names", "message"),
    [
        (TEXT, ["big", "shiftd"], "no row 'shiftd'. Did you mean 'shifted'"),
        (TEXT.replace("other: {corpus: web", "other: {corpus: wbe"), ["other"], "corpora.wbe"),
        ("runs: {}\ncatalog:\n  runs:\n    a: &a {}\n    b: *a\n", ["b"], "by hand"),
        ("runs: [a]\n", ["a"], "runs must be a mapping"),
    ],
    ids=["misspelt", "no such corpus", "alias before its anchor", "list"],
)
def test_a_refusal_changes_nothing(path, text, names, message):
    path.write_text(text)
    with pytest.raises(QgError, match=message):
        enable(Params(path), names)
    assert path.read_text() == text


def test_off_does_not_overwrite_a_catalog_row_of_the_same_name(path):
    path.write_text(TEXT.replace("other:", "sample:"))
    with pytest.raises(QgError, match="in the catalog too"):
        disable(Params(path), ["sample"])


def test_the_command_lists_enables_and_disables(qg, path):
    assert "shifted" in qg("enable") and path.read_text() == TEXT
    assert "crawl" in qg("enable", "--all")
    assert "empty" in qg("enable")
    assert "Nothing to move" in qg("enable", "big")
    assert "shifted" in qg("enable", "--off", "big")
    assert qg("enable", "--off").startswith("Error: ")
    assert qg("enable", "--all", "big").startswith("Error: ")


def test_fetch_from_a_folder_covers_the_catalog(qg, tmp_path):
    (tmp_path / "disk/crawl").mkdir(parents=True)
    (tmp_path / "disk/crawl/train.json").write_text("{}")
    assert "No enabled row needs a download" in qg("fetch")
    assert "data/raw/crawl/train.json" in qg("fetch", "--from", "disk")
    assert (tmp_path / "data/raw/crawl/train.json").read_text() == "{}"
    assert "nowhere/news/test.json" in qg("fetch", "--from", "nowhere")
