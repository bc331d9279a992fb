"""Real models behind the API: the Python API's results, many clients, and restarts."""

import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from qgcore.documents.pairs import read_pairs
from qgcore.errors import QgError
from qgcore.generation import Model, Passage, generate
from qgcore.web.loaded import LoadedModels
from qgcore.web.store import Store
from tests.web.servers import FACTS, Server, span, wait_for

NAMES = ("Ferrow", "Orrin", "Brevik", "Nandan", "Valcourt")
THINGS = ("tower", "bridge", "mill", "school")
SENTENCES = [f"Anna {name} built the {thing} in 1851." for name in NAMES for thing in THINGS]


@pytest.fixture(scope="module")
def model():
    return Model()


def test_a_document_gives_the_pairs_of_the_python_api(server, model):
    texts = [FACTS[0], FACTS[0], FACTS[3]]
    review = server.upload("\n\n".join(texts), name="facts.txt")
    server.finished(review)
    expected = generate([Passage("facts.txt", "", text) for text in texts], model=model)
    assert read_pairs(server.export(review, undecided=True), "x.jsonl").pairs == expected.pairs


def test_twenty_clients_get_their_own_answers(server, model):
    asked = [(text, span(text, "1851"), [span(text, text.split()[1])]) for text in SENTENCES]

    def ask(request):
        body = dict(zip(("passage", "answer", "aux"), request, strict=True))
        return server.call("POST", "/ask", json=body)["question"]

    with ThreadPoolExecutor(20) as clients:
        questions = list(clients.map(ask, asked))
    assert questions == [model.ask_spans(*request).text for request in asked]
    assert len(set(questions)) > 10, "a mix-up would go unseen"


def test_a_kill_during_generation_loses_and_repeats_nothing(server, tmp_path):
    document = "\n\n".join(SENTENCES)
    mine = {"passage": 0, "content": {"question": "Who built the tower?", "answer": [0, 11]}}
    with Server(tmp_path) as first:
        review = first.upload(document)
        added = first.call("POST", f"{review}/pairs", json=mine)
        wait_for(lambda: first.summary(review)["passages_done"])
    with closing(Store(tmp_path / ".reviews")) as store:
        assert store.reviews("generating"), "the kill came too late to test anything"
    with Server(tmp_path) as second:
        resumed = second.finished(review)

    def contents(pairs):
        return [(pair["passage"], pair["question"], pair["answer"]) for pair in pairs]

    resumed.remove(added)
    assert contents(resumed) == contents(server.finished(server.upload(document)))


def test_new_retrained_and_promoted_models_are_picked_up(built_sample, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    models, folder = LoadedModels(), tmp_path / "models"
    with pytest.raises(QgError, match="no model 'run'"):
        models.get("run")
    shutil.copytree(built_sample / "models/sample-cqg", folder / "run")
    (folder / "live").symlink_to("run")
    assert models.get("run") is models.get("run")
    assert not models.get("live").view.passage_only

    shutil.copytree(built_sample / "models/sample-constrained", folder / "other")
    (folder / "live").unlink()
    (folder / "live").symlink_to("other")
    assert models.get("live").view.passage_only
    shutil.copytree(folder / "other", folder / "run", dirs_exist_ok=True)
    assert models.get("run").view.passage_only


def test_a_store_has_one_server_at_a_time(tmp_path):
    with closing(Store(tmp_path)), pytest.raises(QgError, match="Another qg serve"):
        Store(tmp_path)


def test_a_newer_or_damaged_store_is_refused(tmp_path):
    with closing(sqlite3.connect(tmp_path / "reviews.sqlite3")) as connection:
        connection.execute("PRAGMA user_version = 99")
    with pytest.raises(QgError, match="format 99"):
        Store(tmp_path)
    (tmp_path / "reviews.sqlite3").write_text("not a database " * 99)
    with pytest.raises(QgError, match="cannot be opened"):
        Store(tmp_path)
