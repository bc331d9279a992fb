"""The loop closes: generate, correct, export, train, and ask the new model."""

import re

from tests.web.servers import FACTS, span

CORRECTIONS = [
    ("Who built the tower from granite?", "Duncan Ferrow"),
    ("When was the rotating lens installed?", "1889"),
    ("Who kept the light for thirty-four years?", "Agnes Orrin"),
    ("What did Priya Nandan recover in 2004?", "the bell"),
]
CORPUS = {
    "path": "data/reviewed",
    "files": {"train": "pairs.csv"},
    "split": "by-passage",
    "domain": "general",
    "vectors": None,
    "aux_required": False,
}


def test_an_export_trains_a_model_that_the_server_then_offers(server, fresh_workspace):
    review = server.upload("\n\n".join(FACTS))
    for number, pair in enumerate(server.finished(review)):
        server.change(review, pair, decision="kept" if number else "rejected")
    for number, (question, answer) in enumerate(CORRECTIONS):
        content = {"question": question, "answer": span(FACTS[number], answer)}
        server.call("POST", f"{review}/pairs", json={"passage": number, "content": content})

    workspace = fresh_workspace
    (workspace / "data/reviewed").mkdir()
    (workspace / "data/reviewed/pairs.csv").write_bytes(server.export(review, format="csv"))
    run = {"corpus": "reviewed", "family": "recurrent", "recipe": "tiny"}
    workspace.set_params({"corpora.reviewed": CORPUS, "runs.reviewed": run})
    assert "train@reviewed" in workspace.repro("score@reviewed")
    assert re.search(r"^reports/metrics/reviewed.json .*\d", workspace.dvc("metrics", "diff"), re.M)

    (server.folder / "models").mkdir(exist_ok=True)
    (server.folder / "models/reviewed").symlink_to(workspace / "models/reviewed")
    assert "reviewed" in server.call("GET", "/status")["models"]
    steering = {"passage": FACTS[0], "answer": [0, 13], "model": "reviewed"}
    assert server.call("POST", "/ask", json=steering)["ignored"] == []
