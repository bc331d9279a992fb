"""What the server refuses."""

import json
from importlib.resources import files

import pytest

from tests.web.servers import FACTS
from tests.workspaces import Workspace


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "example.com"},
        {"Host": "localhost.example.com"},
        {"Origin": "https://example.com"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
    ],
    ids=str,
)
def test_other_hosts_and_origins_are_refused(server, headers):
    assert server.request("GET", "/api/reviews", headers=headers).status_code == 403
    assert server.request("POST", "/api/reviews", headers=headers, data=FACTS[0]).status_code == 403


def test_the_page_opens_from_a_link_and_through_a_tunnel_under_a_strict_policy(server):
    headers = {"Host": "localhost:9000", "Sec-Fetch-Site": "cross-site"}
    response = server.request("GET", "/", headers=headers)
    policy = response.headers["Content-Security-Policy"]
    assert server.url.startswith("http://127.0.0.1:")
    assert response.ok
    assert "default-src 'none'" in policy
    assert "unsafe" not in policy


def test_the_api_is_described_without_pages_that_need_the_network(server):
    assert "/api/ask" in server.request("GET", "/openapi.json").json()["paths"]
    assert server.request("GET", "/docs").status_code == 404
    assert server.request("GET", "/redoc").status_code == 404


def test_a_model_is_never_a_path(server):
    folder = str(files("qgcore") / "shipped")
    steering = {"passage": FACTS[0], "answer": [0, 6], "model": folder}
    asked = server.request("POST", "/api/ask", json=steering)
    uploaded = server.request("POST", "/api/reviews", params={"model": folder}, data=FACTS[0])
    for response in (asked, uploaded):
        assert response.status_code == 422
        assert "There is no model" in response.json()["detail"]


def test_a_name_is_never_read(server, tmp_path):
    (tmp_path / "notes.txt").write_text(FACTS[0])
    response = server.request("POST", "/api/reviews", params={"name": str(tmp_path / "notes.txt")})
    assert response.json()["detail"].startswith("notes.txt: empty")
    assert server.request("GET", "/static/..%2Fapp.py").status_code == 404


@pytest.mark.parametrize("chunked", [False, True])
def test_an_upload_past_the_limit_is_refused(server, chunked):
    chunks = [b"word " * 20_000] * 11
    body = iter(chunks) if chunked else b"".join(chunks)
    response = server.request("POST", "/api/reviews", data=body)
    assert response.status_code == 413
    assert "past the limit of 1 MB" in response.json()["detail"]


@pytest.mark.parametrize(
    ("steering", "message"),
    [
        ({"passage": " ", "answer": [0, 1]}, "passage is empty"),
        ({"passage": "🎉 Go", "answer": [3, 5]}, "hold no word"),
        ({"passage": FACTS[0]}, "needs an answer"),
        ({"passage": FACTS[0], "answer": "Duncan"}, "answer: "),
        ({"passage": FACTS[0], "answers": [0, 6]}, "answers: "),
    ],
)
def test_bad_steering_gets_a_message(server, steering, message):
    response = server.request("POST", "/api/ask", json=steering)
    assert response.status_code == 422
    assert message in response.json()["detail"]


def test_half_a_character_does_no_harm(server):
    body = json.dumps({"passage": f"{FACTS[0]} \ud83c", "answer": [0, 13]})
    assert server.call("POST", "/ask", data=body, headers={"Content-Type": "application/json"})


def test_a_taken_port_is_explained(server, tmp_path):
    output = Workspace(tmp_path).qg("serve", "--port", server.url.rpartition(":")[2], fails=True)
    assert "Pick another with --port" in output
