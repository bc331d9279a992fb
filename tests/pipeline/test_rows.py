"""Every row of the real params.yaml is valid, whether it is enabled or in the catalog."""

import json
import shutil
from pathlib import Path

import pytest

from qgcore import layout
from qgcore.config.data import Corpus, Download, Mining
from qgcore.config.params import Params
from qgcore.config.runs import Evaluation, Run, Train, resolve
from qgcore.decoding.settings import decode_schema
from qgcore.models.stored import settings_schema
from qgcore.workspace.catalog import catalog_rows, enable

ROOT = Path(__file__).resolve().parents[2]
# Lamba and Hsu's Table II.
POLICYQA_RUNS = [
    f"policyqa-{name}"
    for name in (
        *("nqg", "gru", "gru-ner", "gru-ner-c1", "gru-ner-c2", "gru-ner-c1-c2"),
        *("attn", "attn-ner", "attn-ner-c1", "attn-ner-c2", "attn-ner-c3", "attn-ner-all"),
        *("t5", "t5-ner", "t5-ner-c1", "t5-ner-c2", "t5-ner-all"),
    )
]


@pytest.fixture(scope="module")
def params(tmp_path_factory):
    params = Params(Path(shutil.copy(ROOT / "params.yaml", tmp_path_factory.mktemp("rows"))))
    enable(params, [row.name for row in catalog_rows(params)])
    assert not catalog_rows(params)
    return params


def settings_of(params, name):
    keys = ("runs", name)
    run = params.load(Run, *keys)
    schemas = {"model": settings_schema(run.family), "train": Train}
    schemas["decode"] = decode_schema(run.family)
    return {"run": run} | {p: resolve(params, s, run, p, keys) for p, s in schemas.items()}


def test_every_run_resolves_to_settings_of_its_own(params):
    seen = {}
    for name in params.get("runs"):
        run, model, train, decode = settings_of(params, name).values()
        corpus = params.load(Corpus, "corpora", run.corpus)
        assert getattr(model, "vectors", "none") == "none" or corpus.vectors, name
        settings = json.dumps([run.corpus, *(s.model_dump() for s in (model, train, decode))])
        assert seen.setdefault(settings, name) == name


def test_every_evaluation_resolves_and_has_its_runs_family(params):
    assert params.get("evaluations")
    for name in params.get("evaluations"):
        keys = ("evaluations", name)
        row = params.load(Evaluation, *keys)
        resolve(params, decode_schema(row.family), row, "decode", keys)
        assert row.family == params.load(Run, "runs", row.run).family
        assert name not in params.get("runs")


def test_every_corpus_has_a_domain_and_files_that_ship_or_can_be_fetched(params):
    for name in params.get("corpora"):
        corpus = params.load(Corpus, "corpora", name)
        params.load(Mining, "mining", corpus.domain)
        assert (ROOT / layout.DOMAINS / corpus.domain).is_dir()
        folder = Path(corpus.path)
        if folder.parent == layout.RAW:
            available = params.load(Download, "downloads", folder.name).files
        else:
            available = [file.name for file in (ROOT / folder).iterdir()]
        assert set(corpus.files.values()) <= set(available), name


@pytest.mark.parametrize("name", POLICYQA_RUNS)
def test_a_row_of_table_two_is_what_its_name_says(params, name):
    run, model, train, decode = settings_of(params, name).values()
    parts = name.split("-")
    assert run.corpus == "policyqa" and model.passage_only and decode.beam == 1
    assert (run.family == "t5") == ("t5" in parts)
    if run.family == "t5":
        assert model.entity_input == ("ner" in parts)
    else:
        assert ("entity" in model.features) == ("ner" in parts)
        assert (model.attention_size is None) == ("gru" in parts)
    for constraint, weight in train.constraints.model_dump().items():
        assert (weight > 0) == (constraint in parts or "all" in parts)


def test_dvc_can_build_a_graph_of_every_row(params, fresh_workspace):
    shutil.copy(params.path, fresh_workspace / "params.yaml")
    stages = set(fresh_workspace.dvc("stage", "list", "--name-only", "--fail").split())
    assert {f"score@{name}" for name in params.get("runs")} <= stages
    assert {f"score-evaluation@{name}" for name in params.get("evaluations")} <= stages
