"""The background thread, with a stand-in for the model that makes each piece on demand."""

from contextlib import closing
from queue import Queue

import pytest

from qgcore.errors import QgError
from qgcore.generation import Pair, Passage
from qgcore.generation.checked import Checked
from qgcore.web.loaded import WARM_UP_TEXT, LoadedModels
from qgcore.web.schemas import PairChange
from qgcore.web.store import Store
from qgcore.web.uploads import Upload
from qgcore.web.worker import Worker
from tests.web.servers import wait_for


class Bench:
    """Each passage is a piece. A score put on `scores` lets one through; an error fails it."""

    def __init__(self, store):
        self.store, self.worker = store, Worker(store, LoadedModels())
        self.scores, self.started = Queue(), []

    def checked_pairs(self, _model, passages):
        (passage,) = passages
        if passage.text == WARM_UP_TEXT:
            return Checked()
        self.started.append(passage.source)
        if isinstance(score := self.scores.get(), Exception):
            raise score
        question = "Who built the granite tower?"
        return Checked([Pair(passage.source, "", passage.text, question, "Ann", 0, (), score)])

    def add(self, name, count):
        passages = [Passage(name, "", f"Ann {n}" + " built" * 200) for n in range(count)]
        review = self.store.create(Upload(name, passages, [], []), "shipped").id
        self.worker.wake()
        return review

    def allow(self, *scores):
        for score in scores:
            self.scores.put(score)

    def reaches(self, review, state):
        return wait_for(lambda: (found := self.store.review(review)).state == state and found)

    def shown_scores(self, review):
        return [pair.score for pair in self.store.pairs(review, ("undecided", "kept"))]


@pytest.fixture
def bench(tmp_path, monkeypatch):
    with closing(Store(tmp_path)) as store:
        bench = Bench(store)
        monkeypatch.setattr(LoadedModels, "get", lambda *_: None)
        monkeypatch.setattr("qgcore.web.worker.checked_pairs", bench.checked_pairs)
        bench.worker.start()
        yield bench
        bench.allow(QgError("The test is over."))
        bench.worker.stop()


def test_a_better_duplicate_hides_a_pair_unless_a_person_has_touched_it(bench):
    review = bench.add("book", 3)
    bench.allow(0.3)
    (first,) = wait_for(lambda: bench.store.changes(review, 0).pairs)
    bench.store.change_pair(review, first.id, PairChange(version=0, decision="kept"))
    bench.allow(0.5, 0.9)
    bench.reaches(review, "done")
    assert bench.shown_scores(review) == [0.9, 0.3]


def test_a_paragraph_does_not_wait_behind_a_book(bench):
    bench.add("book", 50)
    wait_for(lambda: bench.started)
    paragraph = bench.add("paragraph", 1)
    bench.allow(0.5, 0.5)
    bench.reaches(paragraph, "done")
    assert bench.started[:2] == ["book", "paragraph"]


def test_a_failure_is_reported_and_can_be_resumed(bench):
    review = bench.add("book", 2)
    bench.allow(0.5, QgError("The model is gone."))
    failed = bench.reaches(review, "failed")
    assert (failed.error, failed.passages_done) == ("The model is gone.", 1)
    bench.store.set_state(review, "generating")
    bench.worker.wake()
    bench.allow(0.7)
    assert bench.reaches(review, "done").error is None
    assert bench.shown_scores(review) == [0.7]


@pytest.mark.parametrize("end", [Store.delete, lambda store, n: store.set_state(n, "stopped")])
def test_a_stopped_or_deleted_review_gets_no_more_work(bench, end):
    book = bench.add("book", 50)
    wait_for(lambda: bench.started)
    end(bench.store, book)
    other = bench.add("other", 2)
    bench.allow(0.5, 0.5, 0.5)
    bench.reaches(other, "done")
    assert bench.started == ["book", "other", "other"]
