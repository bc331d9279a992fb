"""Bad input, or an input that changes while a stage runs, ends in one message."""

import hashlib
import json
import socket
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

BODY = b'{"data": []}'
TRAIN_FILE = "data/sample/facts/train.json"


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.meanwhile()
        self.send_response(200)
        self.send_header("Content-Length", str(len(BODY)))
        self.end_headers()
        self.wfile.write(self.server.body)

    def log_message(self, *arguments):
        pass


def add_download(workspace, port):
    url, checksum = f"http://127.0.0.1:{port}/train.json", f"md5:{hashlib.md5(BODY).hexdigest()}"
    files = {"train.json": {"url": url, "checksum": checksum}}
    workspace.set_params({"downloads.toy": {"retries": 0, "files": files}})
    return url


@pytest.fixture
def server(fresh_workspace):
    """Serves the workspace's download `toy`, calling `meanwhile` while the stage waits."""
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.body, server.meanwhile = BODY, lambda: None
        server.url = add_download(fresh_workspace, server.server_port)
        threading.Thread(target=server.serve_forever, args=[0.05]).start()
        yield server
        server.shutdown()


def only_error(workspace, stage, name):
    output = workspace.stage(stage, name, fails=True)
    assert output.startswith("Error: ") and output.count("Error: ") == 1, output
    assert "Traceback" not in output
    return output


def test_qg_fetch_downloads_only_what_is_enabled(fresh_workspace, server):
    fresh_workspace.set_params({"catalog": {"downloads": {"other": "never read"}}})
    fresh_workspace.qg("fetch")
    assert (fresh_workspace / "data/raw/toy/train.json").read_bytes() == BODY


def test_a_truncated_download_is_named_and_not_kept(fresh_workspace, server):
    server.body = BODY[:5]
    message = only_error(fresh_workspace, "fetch", "toy")
    assert "truncated" in message and server.url in message
    assert not list((fresh_workspace / "data/raw/toy").iterdir())


def test_offline_the_error_says_what_to_put_where(fresh_workspace):
    with socket.socket() as refusing:
        refusing.bind(("127.0.0.1", 0))
        url = add_download(fresh_workspace, refusing.getsockname()[1])
        message = only_error(fresh_workspace, "fetch", "toy")
    for advice in ("data/raw/toy/train.json", url, "qg fetch --from", "score@sample-*"):
        assert advice in message


def test_malformed_json_is_named_by_line(fresh_workspace):
    (fresh_workspace / TRAIN_FILE).write_text('{"data": [\n{"title": "A",,}]}')
    message = only_error(fresh_workspace, "ingest", "sample-facts")
    assert f"{TRAIN_FILE}, line 2, column 15" in message


def test_a_wrong_offset_is_named_by_question(fresh_workspace):
    content = json.loads((fresh_workspace / TRAIN_FILE).read_text())
    question = content["data"][1]["paragraphs"][0]["qas"][2]
    question["answers"][0]["answer_start"] += 1
    (fresh_workspace / TRAIN_FILE).write_text(json.dumps(content))
    message = only_error(fresh_workspace, "ingest", "sample-facts")
    assert f"{TRAIN_FILE}, $.data[1].paragraphs[0].qas[2], question {question['id']}" in message


@pytest.mark.parametrize(
    ("stage", "name", "key", "meant"),
    [
        ("train", "sample-cqg", "runs.sample-cqg.train.learnig_rate", "learning_rate"),
        ("ingest", "sample-facts", "corpra", "corpora"),
    ],
)
def test_a_misspelt_param_is_named_with_a_suggestion(fresh_workspace, stage, name, key, meant):
    fresh_workspace.set_params({key: 0.1})
    message = only_error(fresh_workspace, stage, name)
    assert f"params.yaml: {key}: unknown key. Did you mean '{meant}'?" in message


def test_params_edited_during_a_stage_fail_it_so_dvc_records_nothing(fresh_workspace, server):
    server.meanwhile = lambda: fresh_workspace.set_params({"downloads.toy.retries": 1})
    output = fresh_workspace.dvc("repro", "fetch@toy", fails=True)
    assert "params.yaml: downloads.toy changed while the stage ran" in output
    assert not (fresh_workspace / "dvc.lock").exists()


def test_code_edited_during_a_stage_fails_it(fresh_workspace, server):
    code = fresh_workspace / "qgcore/corpora/download.py"
    server.meanwhile = lambda: code.write_text(code.read_text() + "# edited\n")
    message = only_error(fresh_workspace, "fetch", "toy")
    assert "qgcore/corpora/download.py changed while the stage ran" in message


def test_edits_to_what_a_stage_does_not_use_leave_it_running(fresh_workspace, server):
    def edit():
        fresh_workspace.set_params({"recurrent.tiny.train.seed": 2})
        (fresh_workspace / "qgcore/training/loop.py").write_text("# edited\n")

    server.meanwhile = edit
    fresh_workspace.stage("fetch", "toy")
    assert (fresh_workspace / "data/raw/toy/train.json").read_bytes() == BODY
