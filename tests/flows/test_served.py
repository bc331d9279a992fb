"""Both flows against one real Prefect server, in one workspace."""

import subprocess
import sys
from contextlib import suppress
from dataclasses import dataclass

import pandas as pd
import pytest
import requests

from tests.flows.helpers import free_port, processes_in, wait_for
from tests.workspaces import Workspace

FLOWS = (sys.executable, "-m", "flows")
TRAINING = "qgcore.stages.train"
FINISHED = ("COMPLETED", "FAILED", "CANCELLED", "CRASHED")


@dataclass(frozen=True)
class Served(Workspace):
    api_url: str

    @property
    def environment(self):
        quick = {"PREFECT_RUNNER_POLL_FREQUENCY": "2", "DO_NOT_TRACK": "1"}
        return super().environment | quick | {"PREFECT_HOME": str(self / ".scratch/prefect")}

    def api(self, method, path, **body):
        with requests.Session() as session:
            session.trust_env = False
            reply = session.request(method, f"{self.api_url}/{path}", json=body, timeout=60)
        reply.raise_for_status()
        return reply.json() if reply.content else None

    def deployment(self, name):
        with suppress(requests.RequestException):
            return self.api("GET", f"deployments/name/{name}")["id"]

    def trigger(self, name):
        return self.api("POST", f"deployments/{self.deployment(name)}/create_flow_run")["id"]

    def outcome(self, run):
        wait_for(lambda: self.api("GET", f"flow_runs/{run}")["state_type"] in FINISHED)
        return self.api("GET", f"flow_runs/{run}")["state_type"]


@pytest.fixture(scope="module")
def served(built_sample, tmp_path_factory):
    port, folder = free_port(), tmp_path_factory.mktemp("served")
    workspace = Served(built_sample.copy(folder / "workspace").path, f"http://127.0.0.1:{port}/api")
    (workspace / "notes").mkdir()
    (workspace / "notes/mill.txt").write_text("Ada Verne built the Wend mill in 1850.")
    workspace.set_params(
        {
            "flows.port": port,
            "flows.reproduce.cron": None,
            "flows.generate.cron": "* * * * *",
            "flows.generate.documents": "notes",
            "compute.checkpoint_seconds": 0.5,
        }
    )
    with (folder / "serve.log").open("w") as log:
        server = workspace.start(*FLOWS, "serve", stdout=log)
    try:
        wait_for(lambda: workspace.deployment("generate/served"))
        yield workspace
    finally:
        server.terminate()
        server.wait(120)


def test_a_schedule_fires_by_itself_and_a_second_run_does_no_work(served):
    completed = {"state": {"type": {"any_": ["COMPLETED"]}}}
    wait_for(lambda: served.api("POST", "flow_runs/filter", flow_runs=completed))
    served.api("POST", f"deployments/{served.deployment('generate/served')}/pause_deployment")
    pairs = pd.read_parquet(served / "data/generated/current")
    assert set(pairs.source) == {"mill.txt"}
    assert "Processed 0 of 1" in served.run(*FLOWS, "run", "generate")


def test_only_what_changed_reruns_and_a_worse_model_is_not_promoted(served):
    served.set_params({"flows.reproduce.gate.metric": "rouge_l"})
    assert "Ran 0 of 15" in served.run(*FLOWS, "run", "reproduce")
    promoted = (served / "models/promoted").resolve()
    assert (promoted / "weights/model.safetensors").read_bytes() == served.weights("sample-cqg")

    served.set_params({"runs.sample-cqg.train": {"learning_rate": 1e-9}})
    other = (served / "reports/metrics/sample-constrained.json").stat().st_mtime_ns
    assert "promoted" in served.run(*FLOWS, "run", "reproduce", fails=True)
    assert (served / "reports/metrics/sample-constrained.json").stat().st_mtime_ns == other
    assert (served / "models/promoted").resolve() == promoted
    assert (promoted / "weights/model.safetensors").read_bytes() != served.weights("sample-cqg")


def test_overlaps_cancelling_and_a_kill_harm_nothing(served):
    endless = {"max_steps": 100_000, "evaluate_every": 100_000}
    served.set_params({"runs.sample-cqg.train": endless, "flows.reproduce.gate": None})
    first = served.trigger("reproduce/served")
    wait_for(lambda: processes_in(served.path, TRAINING))
    assert served.outcome(served.trigger("reproduce/served")) == "CANCELLED"
    assert "busy" in served.dvc("repro", "-s", "train@sample-cqg", fails=True)
    assert served.api("GET", f"flow_runs/{first}")["state_type"] == "RUNNING"

    served.api("POST", f"flow_runs/{first}/set_state", state={"type": "CANCELLING"})
    assert served.outcome(first) == "CANCELLED"
    wait_for(lambda: not processes_in(served.path, "train"))

    served.set_params({"runs.sample-cqg.train": {"max_steps": 200, "evaluate_every": 200}})
    checkpoints = served / ".scratch/checkpoints/sample-cqg"
    before = set(checkpoints.glob("*.safetensors"))
    with served.start(*FLOWS, "run", "reproduce", stdout=subprocess.DEVNULL) as flow:
        wait_for(lambda: set(checkpoints.glob("*.safetensors")) - before)
        for process in [flow, *processes_in(served.path, "train")]:
            process.kill()
    output = served.run(*FLOWS, "run", "reproduce")
    assert "Resuming from step" in output
    assert "Ran 4 of 15" in output
    assert served.curve("sample-cqg")[-1]["step"] == 200


def test_a_process_worker_runs_a_deployed_flow(served):
    prefect = ("env", f"PREFECT_API_URL={served.api_url}", sys.executable, "-m", "prefect")
    served.run(*prefect, "work-pool", "create", "qgcore", "--type", "process", "--no-prompt")
    served.run(*prefect, "deploy", "--all", "--no-prompt")
    run = served.trigger("generate/pooled")
    served.run(*prefect, "worker", "start", "--pool", "qgcore", "--run-once", "--no-prompt")
    assert served.outcome(run) == "COMPLETED"
