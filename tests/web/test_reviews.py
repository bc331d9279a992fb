"""Opening, deciding and exporting, through the API."""

from dataclasses import replace

import pytest

from qgcore.documents.pairs import OUTPUT_SUFFIXES, Pair, encode_pairs, read_pairs
from qgcore.errors import QgError
from qgcore.web.uploads import read_upload
from tests.web.servers import FACTS, pair_file, span

PAIRS = [
    Pair("a.md", "Tower", f"🎉 {FACTS[0]}", "=Who built it?", "Duncan Ferrow", 2, ("tower",), 0.9),
    Pair("b.md", "", FACTS[2], "Who kept the light?", "Agnes Orrin", 0, ("not there",), 0.5),
]


@pytest.mark.parametrize("suffix", OUTPUT_SUFFIXES)
def test_earlier_output_opens_and_exports_unchanged(server, suffix):
    review = server.upload(encode_pairs(PAIRS, suffix), name=f"out{suffix}")
    first, second = server.pairs(review)
    assert (first["aux"], second["aux"]) == ([span(PAIRS[0].passage, "tower")], [])
    content = server.export(review, format=suffix[1:], undecided=True)
    assert read_pairs(content, f"again{suffix}").pairs == PAIRS


def test_a_table_without_questions_is_a_document():
    upload = read_upload(f"text,answer\n{FACTS[0]},x\n".encode(), "rows.csv")
    assert ([passage.text for passage in upload.passages], upload.pairs) == ([FACTS[0]], [])


def test_a_broken_table_of_pairs_is_not_taken_for_a_document():
    with pytest.raises(QgError, match="line 1: the answer 'marble' is not in the passage"):
        read_upload(pair_file(1, answer="marble"), "pairs.jsonl")


def test_pairs_that_training_would_refuse_are_dropped_with_a_note():
    upload = read_upload(pair_file(1) + pair_file(1, "granite" + " x" * 50_000), "pairs.jsonl")
    assert (len(upload.pairs), upload.notes) == (1, ["1 dropped: passage too long"])


def test_only_kept_pairs_are_exported(server):
    review = server.upload(pair_file(3), name="pairs.jsonl")
    assert "Keep at least one" in server.request("GET", f"/api{review}/export").json()["detail"]
    kept, rejected, _ = server.pairs(review)
    server.change(review, kept, decision="kept")
    server.change(review, rejected, decision="rejected")

    def questions(**params):
        return [p.question for p in read_pairs(server.export(review, **params), "x.jsonl").pairs]

    assert questions() == ["Question 0?"]
    assert questions(undecided=True) == ["Question 0?", "Question 2?"]


def test_an_edit_is_exported_and_can_be_taken_back(server):
    review = server.upload(encode_pairs(PAIRS[:1], ".jsonl"), name="out.jsonl")
    (pair,) = server.pairs(review)
    content = {key: pair[key] for key in ("question", "answer", "aux")}
    edited = server.change(review, pair, decision="kept", content=content | {"question": "Who?\n"})
    assert server.export(review) == encode_pairs(
        [replace(PAIRS[0], question="Who?", score=1.0)], ".jsonl"
    )
    assert not server.change(review, edited, content=content)["edited"]
    assert server.export(review) == encode_pairs(PAIRS[:1], ".jsonl")


@pytest.mark.parametrize(
    "flaw", [{"question": " "}, {"answer": [0, 999]}, {"answer": [6, 7]}, {"aux": [[-3, 2]]}]
)
def test_an_edit_that_would_spoil_the_training_set_is_refused(server, flaw):
    review = server.upload(pair_file(1), name="pairs.jsonl")
    (pair,) = server.pairs(review)
    change = {"version": 0, "content": {"question": "Who?", "answer": [0, 6]} | flaw}
    response = server.request("PATCH", f"/api{review}/pairs/{pair['id']}", json=change)
    assert (response.status_code, server.pairs(review)) == (422, [pair])


def test_a_stale_change_is_refused_and_the_newer_one_is_reported(server):
    review = server.upload(pair_file(2), name="pairs.jsonl")
    before = server.call("GET", review)
    pair = before["pairs"][0]
    newer = server.change(review, pair, decision="kept")
    stale = {"version": pair["version"], "decision": "rejected"}
    response = server.request("PATCH", f"/api{review}/pairs/{pair['id']}", json=stale)
    assert (response.status_code, response.json()["pair"]) == (409, newer)
    assert server.call("GET", review, params={"since": before["revision"]})["pairs"] == [newer]


def test_a_deleted_review_is_gone_and_its_number_is_not_reused(server):
    review = server.upload(pair_file(1), name="pairs.jsonl")
    assert server.request("DELETE", f"/api{review}").status_code == 204
    assert server.upload(pair_file(1), name="pairs.jsonl") != review
    assert server.request("GET", f"/api{review}").status_code == 404
