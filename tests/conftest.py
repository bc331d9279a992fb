import os
import shutil

import pytest
from filelock import FileLock

from tests.workspaces import Workspace

_CHROMIUM_NAMES = ("chromium", "chromium-browser", "google-chrome")


@pytest.fixture(scope="session")
def fresh_sample(tmp_path_factory):
    """A workspace in which nothing is built. Shared: read it, or copy it."""
    return Workspace.create(tmp_path_factory.mktemp("fresh") / "workspace")


@pytest.fixture(scope="session")
def built_sample(tmp_path_factory):
    """A workspace after `dvc repro` and a commit. Shared: read it, or copy it."""
    base = tmp_path_factory.getbasetemp()
    # pytest-xdist's workers have a folder each, under one for the whole run.
    shared = base.parent if "PYTEST_XDIST_WORKER" in os.environ else base
    path, finished = shared / "built-sample", shared / "built-sample.done"
    with FileLock(shared / "built-sample.lock"):
        if not finished.exists():
            shutil.rmtree(path, ignore_errors=True)
            workspace = Workspace.create(path)
            workspace.repro()
            workspace.commit()
            finished.touch()
    return Workspace(path)


@pytest.fixture
def fresh_workspace(fresh_sample, tmp_path):
    """This test's own workspace, with nothing built."""
    return fresh_sample.copy(tmp_path / "fresh")


@pytest.fixture
def workspace(built_sample, tmp_path):
    """This test's own copy of the built sample."""
    return built_sample.copy(tmp_path / "workspace")


@pytest.fixture(scope="module")
def browser():
    path = next(filter(None, map(shutil.which, _CHROMIUM_NAMES)), None)
    if path is None:
        leave = pytest.fail if os.environ.get("CI") else pytest.skip
        leave("The page was not tested in a browser: install Chromium and put it on PATH.")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--disable-gpu"])
