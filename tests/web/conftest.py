import pytest

from tests.web.servers import PATIENCE_SECONDS, Server


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """Shared: each test makes its own reviews."""
    with Server(tmp_path_factory.mktemp("served"), "--upload-mb", "1") as running:
        yield running


@pytest.fixture
def page(browser, server):
    """Fails its test on a script error, a CSP violation, or a request to another host."""
    from playwright.sync_api import expect

    expect.set_options(timeout=PATIENCE_SECONDS * 1000 / 5)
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
