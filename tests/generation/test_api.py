"""The Python API and the commands over it, with the shipped model and the real filter."""

import json
import shutil
import subprocess
import sys
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from typer.testing import CliRunner

from qgcore.cli import app
from qgcore.corpora.ingest import read_questions
from qgcore.decoding.generator import Candidate
from qgcore.documents.pairs import read_pairs
from qgcore.files import read_json, write_json
from qgcore.generation import Model, Passage, QgError, generate
from qgcore.generation.datasets import predict
from qgcore.scoring.metrics import score_questions
from tests.builders import FIGURE_1, ROOT

LIGHTHOUSE = ROOT / "data/sample/documents/lighthouse.md"
MILL = "Ada Verne built the Wend mill in 1850. The mill ground wheat for forty villages."
FERRY = "The Oskar ferry carries 300 passengers. Nils Berg launched the ferry in 1962."


@pytest.fixture(scope="module")
def model():
    return Model()


@pytest.fixture(scope="module")
def lighthouse(model):
    return generate(LIGHTHOUSE, model=model)


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "mill.txt").write_text(f"{MILL} A winter flood destroyed the wheel in 1911.")
    (tmp_path / "ferry.md").write_text(f"# Ferry\n\n{FERRY} The island crossing takes 45 minutes.")
    return tmp_path


def qg(*arguments, text=None):
    return CliRunner().invoke(app, [str(argument) for argument in arguments], input=text)


def test_figure_1_gives_four_fitting_questions(model):
    questions = set()
    for answer, opening in [
        ("New York's Colony Theatre", ("Where", "What theat", "At what", "In what")),
        ("November 18, 1928", ("When", "On what date", "What date")),
    ]:
        for aux, other in [("Disney's first successful film", "Mickey"), ("Mickey Mouse", "first")]:
            question = model.ask(FIGURE_1, answer, [aux, "released"])
            assert question.startswith(opening)
            assert aux in question
            assert other not in question
            questions.add(question)
    assert len(questions) == 4


def test_ask_takes_the_best_question_that_invents_no_name(model, monkeypatch):
    texts = ["When did Ada build the Mill of Paris?", "When was the mill built?", "When was it?"]
    proposed = [Candidate(text, 0.5) for text in texts]
    monkeypatch.setattr(model, "propose", lambda _, count: [proposed[:count]])
    assert model.ask("Ada built the mill in 1850.", "1850") == texts[1]
    del proposed[1:]
    assert model.ask("Ada built the mill in 1850.", "1850") == texts[0]


def test_an_answer_that_occurs_twice_is_picked_by_offset(model):
    passage = "The bridge opened in 1900. The old school burned down in 1900."
    with pytest.raises(QgError, match="occurs 2 times, at offsets 21, 57"):
        model.ask(passage, "1900")
    assert "bridge" in model.ask(passage, "1900", answer_start=21)
    assert "school" in model.ask(passage, "1900", answer_start=57)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((MILL, "1851"), "not in the passage"),
        ((MILL, ""), "not in the passage"),
        ((MILL, "1850", (), 3), "not at offset 3"),
        ((MILL, "1850", ["castle"]), "auxiliary words 'castle'"),
        ((MILL,), "needs an answer"),
        ((" ", "a"), "empty"),
        (("word " * 30_000, "word"), "limit is 100,000"),
    ],
)
def test_bad_controls_get_a_clear_error(model, arguments, message):
    with pytest.raises(QgError, match=message):
        model.ask(*arguments)


def with_shortlist(model, folder, pieces):
    """With no pieces, the files lack both keys, as those of version 0.1.0 do."""
    shutil.copytree(model.folder, folder)
    description, decode = (read_json(folder / n) for n in ("weights/model.json", "decode.json"))
    description["details"] = {"shortlist": " ".join(map(str, pieces))} if pieces else {}
    if not pieces:
        del decode["shortlist"]
    write_json(folder / "weights/model.json", description)
    write_json(folder / "decode.json", decode)
    return Model(folder)


def test_a_whole_shortlist_changes_nothing_and_the_real_one_scores_as_well(model, tmp_path):
    examples, _ = read_questions(ROOT / "data/sample/facts/test.json")
    plain = predict(with_shortlist(model, tmp_path / "none", []), examples, "gold")
    whole = with_shortlist(model, tmp_path / "whole", range(32100))
    assert predict(whole, examples, "gold") == plain
    fast, references = predict(model, examples, "gold"), [one.question for one in examples]
    assert fast != plain
    scores = [score_questions(one, references, meteor=False)["bleu4"] for one in (fast, plain)]
    assert scores[0] > scores[1] - 3


def test_ask_needs_no_torch_and_agrees_with_the_api(model):
    code = "from qgcore.cli import *; app(standalone_mode=False); print('torch' in sys.modules)"
    expected = model.ask(MILL, "1850")
    command = [sys.executable, "-c", code, "ask", "--passage", MILL, "--answer", "1850"]
    assert subprocess.check_output(command, text=True).splitlines() == [expected, "False"]


def test_unusual_characters_survive(model):
    passage = "Antonín Dvořák bought the Acme™ “Grand” piano in 1892."
    question = model.ask(passage, "1892", ["Dvořák", "Acme™", "piano"])
    assert "Dvořák" in question
    assert "Acme™" in question


def test_a_document_gives_ranked_distinct_pairs(lighthouse):
    frame = lighthouse.to_frame()
    columns = ["source", "section", "passage", "question", "answer", "answer_start", "aux", "score"]
    assert list(frame) == columns
    assert len(frame) >= 20
    assert frame.score.is_monotonic_decreasing
    assert frame.question.is_unique
    assert frame.question.str.endswith("?").all()
    assert {"Construction", "The keepers"} <= set(frame.section)


def test_the_same_input_gives_the_same_output(lighthouse):
    assert generate(LIGHTHOUSE).pairs == lighthouse.pairs


PARTS = [MILL, FERRY, "Zoë 😀 Åkesson paid €40 in 2001.", "In 1850,  1850 men left. ", "\n", "“™”"]


@settings(max_examples=8, deadline=None, derandomize=True, database=None)
@given(st.lists(st.sampled_from(PARTS), min_size=1, max_size=3).map(" ".join))
def test_every_answer_stands_at_its_offset(model, text):
    result = generate([Passage("a", "", text), Passage("b", "", MILL)], model=model)
    assert result.pairs
    for pair in result.pairs:
        assert pair.passage[pair.answer_start :].startswith(pair.answer)
        assert pair.passage in (text if pair.source == "a" else MILL)


def test_worker_processes_give_the_same_pairs(model, monkeypatch):
    monkeypatch.setattr("qgcore.generation.documents.PASSAGES_PER_SHARD", 1)
    passages = [Passage("a", "", MILL), Passage("b", "", FERRY)]
    alone = generate(passages, model=model).pairs
    assert {pair.source for pair in alone} == {"a", "b"}
    assert generate(passages, model=model, workers=2).pairs == alone


def test_a_count_takes_from_every_file(model, folder):
    pairs = generate([LIGHTHOUSE, folder], count=6, model=model).pairs
    assert list(Counter(pair.source for pair in pairs).values()) == [2, 2, 2]


def test_variants_of_one_answer_differ(model):
    pairs = generate(Passage("figure", "", FIGURE_1), variants=3, model=model).pairs
    dated = [pair for pair in pairs if pair.answer == "November 18, 1928"]
    assert len({pair.question for pair in dated}) == len({pair.aux for pair in dated}) > 1


def test_a_bad_file_is_named_and_the_rest_is_written(folder, tmp_path_factory):
    (folder / "broken.pdf").write_bytes(b"not a PDF")
    out = tmp_path_factory.mktemp("out") / "pairs.csv"
    done = qg("generate", folder, "-o", out, "-n", 99)
    assert done.exit_code == 3
    assert "broken.pdf" in done.stderr
    assert "not 99" in done.stderr
    assert len({pair.source for pair in read_pairs(out.read_bytes(), out.name).pairs}) == 2


def test_output_never_overwrites_an_input(folder):
    (folder / "rows.csv").write_text(f"passage\n{MILL}\n")
    assert "would overwrite" in str(qg("generate", folder, "-o", folder / "rows.csv").exception)
    assert (folder / "rows.csv").read_text() == f"passage\n{MILL}\n"


def test_standard_input_gives_a_table():
    done = qg("generate", text=MILL)
    assert done.exit_code == 0
    assert "Question" in done.stdout
    assert "1850" in done.stdout


def test_an_error_is_one_line_and_a_failing_status():
    command = [sys.executable, "-m", "qgcore", "ask", "--passage", MILL, "--answer", "barley"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 1
    assert done.stderr == "Error: The answer 'barley' is not in the passage. Copy it from there.\n"


def test_predict_and_score_with_the_round_trip(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", "")  # METEOR has its own tests, and is slow to start
    dataset, out = ROOT / "data/sample/facts/test.json", tmp_path / "questions.jsonl"
    assert qg("predict", dataset, "-o", out, "--aux", "gold").exit_code == 0
    rows = [json.loads(line) for line in out.read_text().splitlines()]
    assert len(rows) == 25
    assert list(rows[0]) == ["id", "question"]
    scores = json.loads(qg("score", out, dataset, "--round-trip").stdout)
    assert scores["bleu4"] > 30
    assert scores["round_trip"] > 70

    # The same questions against the wrong examples: the judge has to notice.
    moved = (row | {"question": rows[n - 1]["question"]} for n, row in enumerate(rows))
    out.write_text("\n".join(map(json.dumps, moved)))
    assert json.loads(qg("score", out, dataset, "--round-trip").stdout)["round_trip"] < 30
    out.write_text("\n".join(map(json.dumps, rows[1:])))
    assert rows[0]["id"] in str(qg("score", out, dataset).exception)


def test_score_takes_two_text_files(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", "")
    (tmp_path / "a.txt").write_text("Who built the old mill?\n")
    (tmp_path / "b.txt").write_text("who built the old mill ?\n")
    scores = json.loads(qg("score", tmp_path / "a.txt", tmp_path / "b.txt").stdout)
    assert (scores["bleu4"], scores["rouge_l"], scores["distinct_questions"]) == (100, 100, 1)


def test_the_qg_bench_protocol_groups_references_by_sentence(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", "")
    monkeypatch.chdir(tmp_path)
    asked = {"1850": "When was the mill built?", "Ada Verne": "Who built the Wend mill?"}
    asked["wheat"] = "What did the mill grind?"
    predicted = [asked["Ada Verne"], "This one is not scored.", asked["wheat"]]
    rows = [{"passage": MILL, "question": q, "answer": a} for a, q in asked.items()]
    files = {
        "gold.jsonl": map(json.dumps, rows),
        "ours.jsonl": [
            json.dumps({"id": f"gold.jsonl-{n}", "question": q}) for n, q in enumerate(predicted, 1)
        ],
        "gold.txt": asked.values(),
        "ours.txt": predicted,
        "sentences.txt": ["Adé built it.", "ade\u0301\xa0built it. ", "It ground wheat.", " ", ""],
        "short.txt": ["Ada built it."],
    }
    for name, lines in files.items():
        (tmp_path / name).write_text("\n".join(lines))
    text, grouped = ("score", "ours.txt", "gold.txt"), ("--protocol", "qg-bench")
    assert json.loads(qg(*text).stdout)["bleu4"] < 50
    for command in [(*text, "--sentences", "sentences.txt"), ("score", "ours.jsonl", "gold.jsonl")]:
        scores = json.loads(qg(*command, *grouped).stdout)
        assert scores["bleu4"] == 100
        assert scores["signature"]["protocol"].startswith("QG-Bench")
    assert "needs --sentences" in str(qg(*text, *grouped).exception)
    assert "but 1 sentences" in str(qg(*text, *grouped, "--sentences", "short.txt").exception)
