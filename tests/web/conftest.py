import os
import shutil

import pytest

from tests.web.servers import PATIENCE_SECONDS, Server

_CHROMIUM_NAMES = ("chromium", "chromium-browser", "google-chrome")


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """Shared: each test makes its own reviews."""
    with Server(tmp_path_factory.mktemp("served"), "--upload-mb", "1") as running:
        yield running


@pytest.fixture(scope="module")
def browser():
    path = next(filter(None, map(shutil.which, _CHROMIUM_NAMES)), None)
    if path is None:
        leave = pytest.fail if os.environ.get("CI") else pytest.skip
        leave("The page was not tested in a browser: install Chromium and put it on PATH.")
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=PATIENCE_SECONDS * 1000 / 5)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--disable-gpu"])


@pytest.fixture
def page(browser, server):
    """Fails its test on a script error, a CSP violation, or a request to another host."""
    context = browser.new_context(base_url=server.url, viewport={"width": 1280, "height": 800})
    context.set_default_timeout(PATIENCE_SECONDS * 1000 / 5)
    problems, addresses = [], []
    context.on("weberror", lambda error: problems.append(error.error))
    context.on("console", lambda line: "Policy" in line.text and problems.append(line.text))
    context.on("request", lambda request: addresses.append(request.url.removeprefix("blob:")))
    yield context.new_page()
    context.close()
    assert not problems
    assert all(address.startswith(server.url) for address in addresses)
