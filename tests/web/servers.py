"""A real `qg serve` process, and the calls that tests make to it."""

import json
import re
import sys
import time

import requests

from tests.workspaces import Workspace

PATIENCE_SECONDS = 300
FACTS = [
    "Duncan Ferrow built the tower from granite in 1851.",
    "The optician Henri Valcourt installed a rotating lens in 1889.",
    "Agnes Orrin kept the light for thirty-four years.",
    "The diver Priya Nandan recovered the bell in 2004.",
]


def span(passage, words):
    return [passage.index(words), passage.index(words) + len(words)]


def pair_file(count, passage=FACTS[0], answer="granite"):
    """JSONL of pairs with the questions 'Question 0?', 'Question 1?' and so on."""
    rows = (
        {"passage": passage, "question": f"Question {n}?", "answer": answer} for n in range(count)
    )
    return "".join(json.dumps(row) + "\n" for row in rows).encode()


def wait_for(condition):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (found := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.05)
    return found


class Server:
    def __init__(self, folder, *options):
        self.folder = folder
        command = (sys.executable, "-m", "qgcore", "serve", "--port", "0", *options)
        # To a file, since a pipe that nobody reads would fill up and block the server.
        log = folder / "serve.log"
        with log.open("w") as output:
            self.process = Workspace(folder).start(*command, stdout=output)
        wait_for(lambda: "Ctrl+C" in log.read_text() or self.process.poll() is not None)
        assert self.process.poll() is None, log.read_text()
        self.url = re.search(r"http://[\d.:]+", log.read_text())[0]

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()

    def request(self, method, path, **options):
        with requests.Session() as session:
            session.trust_env = False
            return session.request(method, self.url + path, timeout=PATIENCE_SECONDS, **options)

    def call(self, method, path, **options):
        response = self.request(method, f"/api{path}", **options)
        assert response.ok, response.text
        return response.json()

    def upload(self, data, **params):
        """The new review's path."""
        return f"/reviews/{self.call('POST', '/reviews', data=data, params=params)['id']}"

    def summary(self, review):
        return self.call("GET", review)["review"]

    def finished(self, review):
        wait_for(lambda: self.summary(review)["state"] != "generating")
        assert self.summary(review)["state"] == "done", self.summary(review)
        return self.pairs(review)

    def pairs(self, review):
        pairs = self.call("GET", review)["pairs"]
        return sorted((pair for pair in pairs if not pair["duplicate"]), key=lambda p: p["id"])

    def change(self, review, pair, **change):
        path = f"{review}/pairs/{pair['id']}"
        return self.call("PATCH", path, json={"version": pair["version"], **change})

    def export(self, review, **params):
        response = self.request("GET", f"/api{review}/export", params=params)
        assert response.ok, response.text
        return response.content
