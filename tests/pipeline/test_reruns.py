"""What real DVC reruns, and what it shows afterwards."""

import json

from tests.workspaces import SAMPLE_RUNS

RATE = "recurrent.tiny.train.learning_rate"


def metrics_diff(workspace):
    return json.loads(workspace.dvc("metrics", "diff", "--json"))


def test_a_new_workspace_builds_the_sample_without_a_download(built_sample):
    for run in SAMPLE_RUNS:
        metrics = built_sample.metrics(run)
        assert 0 < metrics["bleu1"] <= 100
        assert metrics["signature"]["tested_on"]["corpus"].startswith("sample-")
    assert not (built_sample / "data/raw").exists()
    tracked = built_sample.run("git", "ls-files", "data", "models").splitlines()
    assert all(path.startswith(("data/domains/", "data/sample/")) for path in tracked)


def test_nothing_reruns_for_bytecode_compute_settings_or_code_outside_the_stages(workspace):
    bytecode = list((workspace / "qgcore/config/__pycache__").iterdir())
    assert bytecode, "the stages should have written bytecode into a folder that is a dep"
    bytecode[0].unlink()
    workspace.set_params({"compute.checkpoint_seconds": 5})
    with (workspace / "qgcore/cli/ask.py").open("a") as file:
        file.write("# edited\n")
    assert workspace.repro() == set()


def test_a_change_to_scoring_code_reruns_only_scoring(workspace):
    with (workspace / "qgcore/scoring/metrics.py").open("a") as file:
        file.write('PROTOCOL = "edited"\n')
    assert workspace.repro() == {"report", *(f"score@{run}" for run in SAMPLE_RUNS)}
    assert workspace.metrics("sample-cqg")["signature"]["protocol"] == "edited"


def test_one_runs_learning_rate_reruns_only_that_run_and_shows_in_the_diff(workspace):
    workspace.set_params({"runs.sample-cqg.train.learning_rate": 0.0001})
    assert workspace.repro() == {
        "train@sample-cqg",
        "predict@sample-cqg",
        "score@sample-cqg",
        "report",
    }
    changes = metrics_diff(workspace)
    assert list(changes) == ["reports/metrics/sample-cqg.json"]
    assert changes["reports/metrics/sample-cqg.json"]["rouge_l"]["diff"] < 0


def test_an_experiment_shows_the_effect_of_a_recipes_learning_rate(workspace, built_sample):
    workspace.dvc("exp", "run", "--name", "slow", "-S", f"{RATE}=0.0001", "score@sample-cqg")
    changes = json.loads(workspace.dvc("exp", "diff", "HEAD", "slow", "--json"))
    assert changes["params"]["params.yaml"][RATE]["new"] == 0.0001
    assert changes["metrics"]["reports/metrics/sample-cqg.json"]["rouge_l"]["diff"] < 0
    slow, usual = (w.curve("sample-cqg")[-1]["dev_loss"] for w in (workspace, built_sample))
    assert slow > usual


def test_an_evaluation_tests_a_trained_run_without_training_again(workspace):
    row = {"run": "sample-cqg", "corpus": "sample-facts", "family": "recurrent", "recipe": "tiny"}
    workspace.set_params({"catalog.evaluations.no-aux": row | {"decode": {"aux": "none"}}})
    workspace.qg("enable", "no-aux")
    assert workspace.repro() == {"predict-evaluation@no-aux", "score-evaluation@no-aux", "report"}
    without, gold = (workspace.metrics(name)["signature"] for name in ("no-aux", "sample-cqg"))
    assert without == gold | {"aux": "none"} != gold


def test_plots_show_the_curves_beside_a_baseline_that_has_none(workspace):
    row = {"corpus": "sample-policies", "family": "retrieval", "recipe": "choice"}
    workspace.set_params({"runs.constant": row | {"model": {"estimator": "constant"}}})
    workspace.stages_in_process("constant", "train")
    assert workspace.curve("constant") == []

    output = workspace.dvc("plots", "show")
    assert "WARNING" not in output and "ERROR" not in output
    page = (workspace / "dvc_plots/index.html").read_text()
    for run in SAMPLE_RUNS:
        assert f"reports/curves/{run}.csv" in page
        assert str(workspace.curve(run)[-1]["dev_loss"]) in page
