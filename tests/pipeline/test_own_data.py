"""Data that a user brings, and keeping held-out text out of what is learnt."""

import csv
import hashlib
import json
import shutil
import socket

from qgcore.documents.squad import read_squad
from qgcore.tables import read_rows

CORPUS = {"domain": "general", "vectors": None, "aux_required": False}
FILES = {split: f"{split}.json" for split in ("train", "dev", "test")}


def test_a_csv_of_pairs_trains_with_a_few_lines_of_params(fresh_workspace):
    workspace = fresh_workspace
    questions = read_squad((workspace / "data/sample/facts/train.json").read_bytes(), "").questions
    (workspace / "data/mine").mkdir()
    with (workspace / "data/mine/pairs.csv").open("w", newline="", encoding="utf-8") as file:
        rows = [(q.passage, q.question, q.answer, q.answer_start) for q in questions]
        csv.writer(file).writerows([("passage", "question", "answer", "answer_start"), *rows])
    corpus = {"path": "data/mine", "files": {"train": "pairs.csv"}, "split": "by-passage"}
    run = {"corpus": "mine", "family": "recurrent", "recipe": "tiny"}
    workspace.set_params({"corpora.mine": CORPUS | corpus, "runs.mine": run})

    stages = ("ingest", "featurize", "embed", "mine", "train", "predict", "score")
    workspace.stages_in_process("mine", *stages)
    assert workspace.metrics("mine")["bleu1"] > 0
    rows = list(read_rows(workspace / "data/ingested/mine/corpus.parquet"))
    assert len(rows) == len(questions)
    assert {row["split"] for row in rows} == {"train", "dev", "test"}
    placed = {(row["passage"], row["split"]) for row in rows}
    assert len(placed) == len({row["passage"] for row in rows})


def test_files_already_in_data_raw_are_used_and_the_signature_says_which_are_official(
    fresh_workspace,
):
    workspace, raw = fresh_workspace, fresh_workspace / "data/raw/toy"
    shutil.copytree(workspace / "data/sample/policies", raw)
    sums = {name: hashlib.md5((raw / name).read_bytes()).hexdigest() for name in FILES.values()}
    with (raw / "test.json").open("a") as file:
        file.write("\n")
    baseline = {"family": "retrieval", "recipe": "choice", "model": {"estimator": "constant"}}
    with socket.socket() as refusing:
        refusing.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{refusing.getsockname()[1]}/"
        files = {name: {"url": url, "checksum": f"md5:{md5}"} for name, md5 in sums.items()}
        workspace.set_params(
            {
                "downloads.toy": {"retries": 0, "files": files},
                "corpora.toy": CORPUS | {"path": "data/raw/toy", "files": FILES, "split": "files"},
                "runs.toy": baseline | {"corpus": "toy"},
            }
        )
        output = workspace.dvc("repro", "ingest@toy")
    assert output.count("is not the official file") == 1 and "data/raw/toy/test.json" in output

    workspace.stages_in_process("toy", "featurize", "embed", "mine", "train", "predict", "score")
    signature = workspace.metrics("toy")["signature"]
    assert signature["tested_on"]["official"] == {"train": True, "dev": True, "test": False}


def test_no_dev_or_test_text_reaches_mining_vectors_or_a_vocabulary(fresh_workspace):
    workspace = fresh_workspace
    markers = {"train": "zebra", "dev": "walrus", "test": "giraffe"}
    for split, word in markers.items():
        path = workspace / "data/sample/policies" / FILES[split]
        content = json.loads(path.read_text())
        for paragraph in (p for article in content["data"] for p in article["paragraphs"]):
            paragraph["context"] += f" We keep a {word}."
            for question in paragraph["qas"]:
                question["question"] = f"{question['question'].rstrip('?')} for a {word}?"
        path.write_text(json.dumps(content))
    (workspace / "glove.txt").write_text("".join(f"{w} 0.1 0.2 0.3\n" for w in markers.values()))
    retrieval = {"corpus": "sample-policies", "family": "retrieval", "recipe": "choice"}
    workspace.set_params(
        {
            "corpora.sample-policies.vectors": "glove.txt",
            # Limits so loose that a marker in any split's passages would pass them.
            "mining.privacy.support": 0.1,
            "mining.privacy.min_passages": 4,
            "recurrent.tiny.model.vocabulary": 100_000,
            "runs.retrieval": retrieval | {"model": {"estimator": "neighbours"}},
        }
    )
    workspace.stages_in_process("sample-policies", "ingest", "featurize", "embed", "mine")
    for run in ("sample-constrained", "retrieval"):
        workspace.stages_in_process(run, "train")

    for name in (
        "data/vectors/sample-policies.parquet",
        "data/mined/sample-policies/itemsets.parquet",
        "data/mined/sample-policies/rules.parquet",
        "models/sample-constrained/weights/model.json",
        "models/retrieval/weights/model.json",
    ):
        path = workspace / name
        text = str(list(read_rows(path))) if path.suffix == ".parquet" else path.read_text()
        assert [split for split, word in markers.items() if word in text] == ["train"], name
