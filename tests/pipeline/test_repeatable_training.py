"""Training gives one result: run again, killed and resumed, or spread over processes."""

import shutil
import signal
import subprocess
import time
from contextlib import suppress
from ipaddress import ip_address

import psutil
import pytest

from tests.workspaces import stage_command

RUN = "sample-cqg"


def test_the_same_seed_gives_the_same_weights_and_metrics(workspace, built_sample):
    for folder in ("models", "data/predictions", "reports"):
        shutil.rmtree(workspace / folder)
    for stage in ("train", "predict", "score"):
        workspace.stage(stage, RUN)
    assert workspace.weights(RUN) == built_sample.weights(RUN)
    assert workspace.metrics(RUN) == built_sample.metrics(RUN)


def kill_training_after(workspace, line_start):
    """The checkpoint of the step before is on disk by the time a step's losses are printed."""
    python, *arguments = stage_command("train", RUN)
    with workspace.start(python, "-u", *arguments, stderr=subprocess.DEVNULL) as process:
        for line in process.stdout:
            if line.startswith(line_start):
                process.kill()
    assert process.returncode == -signal.SIGKILL


def test_killed_training_resumes_exactly_and_only_under_its_own_config(workspace, tmp_path):
    budget = {"max_steps": 24, "evaluate_every": 4}
    workspace.set_params({f"runs.{RUN}.train": budget, "compute.checkpoint_seconds": 0})
    assert "Resuming" not in workspace.stage("train", RUN)
    unbroken = workspace.weights(RUN), workspace.curve(RUN)
    shutil.rmtree(workspace / "models")

    kill_training_after(workspace, "step 8 ")
    assert list((workspace / ".scratch/checkpoints" / RUN).glob("*.safetensors"))
    assert not (workspace / "models").exists()
    other = workspace.copy(tmp_path / "other")

    assert "Resuming from step" in workspace.stage("train", RUN)
    assert (workspace.weights(RUN), workspace.curve(RUN)) == unbroken
    assert not (workspace / ".scratch/checkpoints" / RUN).exists()

    other.set_params({f"runs.{RUN}.train.learning_rate": 0.005})
    assert "Resuming" not in other.stage("train", RUN)
    assert other.curve(RUN)[0] != unbroken[1][0]


def listening_addresses(process):
    """Every address that the process's descendants are seen to listen on, until it ends."""
    addresses, root = set(), psutil.Process(process.pid)
    while process.poll() is None:
        with suppress(psutil.Error):
            for member in [root, *root.children(recursive=True)]:
                sockets = member.net_connections("tcp")
                addresses |= {s.laddr.ip for s in sockets if s.status == psutil.CONN_LISTEN}
        time.sleep(0.2)
    return addresses


def test_two_processes_match_one_and_listen_only_on_loopback(workspace, tmp_path):
    # Each process draws its own dropout masks. This run's loss has all three constraints.
    run = "sample-constrained"
    workspace.set_params({"recurrent.tiny.model.dropout": 0.0})
    workspace.stages_in_process(run, "train")
    alone = workspace.curve(run)
    (workspace / f"reports/curves/{run}.csv").unlink()

    workspace.set_params({"compute.train_processes": 2})
    log = tmp_path / "train.log"
    with log.open("w") as file, workspace.start(*stage_command("train", run), stdout=file) as train:
        addresses = listening_addresses(train)
    assert train.returncode == 0, log.read_text()
    assert workspace.curve(run) == [pytest.approx(point, abs=3e-4) for point in alone]
    assert addresses
    assert all(ip_address(a.removeprefix("::ffff:")).is_loopback for a in addresses), addresses
