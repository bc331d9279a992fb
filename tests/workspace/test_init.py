import os
import shutil
import subprocess
import sys
from pathlib import Path
from zipfile import ZipFile

import pytest
from hatchling.builders.wheel import WheelBuilder

from qgcore.config.params import Params
from qgcore.errors import QgError
from qgcore.workspace import init
from qgcore.workspace.catalog import catalog_rows, enabled_rows
from qgcore.workspace.init import init_workspace, upgrade_workspace
from tests.workspaces import Workspace

ROOT = Path(__file__).resolve().parents[2]
SHIPPED = "qgcore/shipped/weights/model.safetensors"


def tracked(folder):
    return set(Workspace(folder).run("git", "ls-files").splitlines())


def test_a_workspace_holds_the_pipeline_its_code_and_the_sample(fresh_sample):
    files = tracked(fresh_sample.path)
    assert files >= {
        *("dvc.yaml", "params.yaml", "README.md", ".gitignore", ".dvcignore", ".dvc/config"),
        *("data/sample/facts/train.json", "data/domains/privacy/entities.yaml"),
        *("qgcore/stages/train.py", "flows/__init__.py", SHIPPED),
    }
    assert ("prefect.yaml" in files) == (ROOT / "prefect.yaml").exists()
    assert not any("__pycache__" in file or file.startswith("reports/") for file in files)
    for name in ("dvc.yaml", ".dvc/config", ".dvcignore"):
        assert (fresh_sample / name).read_text() == (ROOT / name).read_text()


def test_only_the_sample_is_enabled_and_no_row_is_lost(fresh_sample):
    new, source = Params(fresh_sample / "params.yaml"), Params(ROOT / "params.yaml")
    assert all(row.name.startswith("sample-") for row in enabled_rows(new))
    assert not any(row.name.startswith("sample-") for row in catalog_rows(new))
    assert enabled_rows(new) | catalog_rows(new) == enabled_rows(source) | catalog_rows(source)


def test_the_current_empty_folder_with_no_git_identity(tmp_path, monkeypatch):
    config = tmp_path / "gitconfig"
    config.write_text("[user]\nuseConfigOnly = true\n")
    for name in [name for name in os.environ if name.startswith("GIT_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(config))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    (tmp_path / "my café").mkdir()
    monkeypatch.chdir(tmp_path / "my café")
    init_workspace(Path())
    assert "dvc.yaml" in tracked(Path())
    assert Workspace(Path()).run("git", "status", "--short", "--ignored") == ""


@pytest.mark.parametrize("target", [".", "notes.txt", "notes.txt/below"])
def test_a_place_that_is_taken_is_refused(tmp_path, target):
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(QgError, match=r"not an empty folder|Could not write"):
        init_workspace(tmp_path / target)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


@pytest.mark.parametrize("target", [".", "new"])
def test_a_failure_at_the_last_step_leaves_nothing(tmp_path, monkeypatch, target):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(QgError, match="needs git"):
        init_workspace(tmp_path / target)
    assert not list(tmp_path.iterdir())


def test_upgrade_refreshes_code_and_pipeline_and_nothing_else(fresh_workspace):
    workspace = fresh_workspace
    for name in ("dvc.yaml", "qgcore/layout.py", "qgcore/retired.py"):
        (workspace / name).write_text("# an older version\n")
    shutil.rmtree(workspace / "flows")
    workspace.commit()
    (workspace / "models").mkdir()
    own = ("models/mine", "data/sample/facts/dev.json", "README.md")
    for name in own:
        (workspace / name).write_text("mine")
    params = (workspace / "params.yaml").read_text()

    assert upgrade_workspace(workspace.path) == {}
    for name in ("dvc.yaml", "qgcore/layout.py", "flows/__init__.py"):
        assert (workspace / name).read_text() == (ROOT / name).read_text()
    assert not (workspace / "qgcore/retired.py").exists()
    assert not list(workspace.path.glob(".*.partial"))
    assert {(workspace / name).read_text() for name in own} == {"mine"}
    assert (workspace / "params.yaml").read_text() == params


@pytest.mark.parametrize("name", ["dvc.yaml", "qgcore/layout.py", "flows/untracked.py"])
def test_upgrade_refuses_to_lose_uncommitted_changes(fresh_workspace, name):
    (fresh_workspace / name).write_text("# mine\n")
    with pytest.raises(QgError, match=name):
        upgrade_workspace(fresh_workspace.path)
    assert (fresh_workspace / name).read_text() == "# mine\n"


def test_upgrade_names_the_params_that_are_missing(fresh_workspace):
    params = Params(fresh_workspace / "params.yaml")
    recipe, corpus = params.get("recurrent", "tiny"), params.get("corpora", "sample-facts")
    del recipe["train"]["clip_norm"], corpus["vectors"], corpus["files"]["test"]
    fresh_workspace.set_params({"recurrent": {"mine": recipe}, "corpora.mine": corpus, "score": {}})
    assert upgrade_workspace(fresh_workspace.path).keys() == {
        "recurrent.mine.train.clip_norm",
        "corpora.mine.vectors",
        "score.meteor",
    }


def test_upgrade_refuses_another_project_and_the_running_code(fresh_workspace, monkeypatch):
    with pytest.raises(QgError, match="not a qgcore workspace"):
        upgrade_workspace(fresh_workspace / "data")
    monkeypatch.setattr(init, "_INSTALLATION", fresh_workspace.path.resolve())
    with pytest.raises(QgError, match="installed `qg`"):
        upgrade_workspace(fresh_workspace.path)


def test_a_wheel_makes_the_same_workspace_as_the_checkout(tmp_path, fresh_sample):
    wheel = next(WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"]))
    with ZipFile(wheel) as archive:
        assert {SHIPPED, "qgcore/workspace/template/dvc.yaml"} <= set(archive.namelist())
        archive.extractall(tmp_path / "site")
    # `python -m` imports from the current folder first.
    command = [sys.executable, "-m", "qgcore", "init", str(tmp_path / "new")]
    subprocess.run(command, cwd=tmp_path / "site", check=True)
    assert tracked(tmp_path / "new") == tracked(fresh_sample.path)
