"""Temporary workspaces that run the real dvc.yaml. conftest.py has the fixtures."""

import csv
import json
import os
import re
import shutil
import subprocess
import sys
from contextlib import chdir
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path

from ruamel.yaml import YAML

from qgcore.stages.runner import Stage
from qgcore.workspace.init import init_workspace

SAMPLE_RUNS = ("sample-cqg", "sample-constrained")
TINY_BUDGET = {
    "recurrent.tiny.train.max_steps": 6,
    "recurrent.tiny.train.evaluate_every": 3,
    "recurrent.tiny.decode.max_tokens": 8,
    "score.meteor": False,
    "compute.device": "cpu",
    "compute.workers": 1,
}


@dataclass(frozen=True)
class Workspace:
    path: Path

    @classmethod
    def create(cls, path):
        """A new workspace with tiny budgets, committed and not built."""
        init_workspace(path)
        workspace = cls(path)
        workspace.run("git", "config", "user.name", "Test")
        workspace.run("git", "config", "user.email", "test@localhost")
        workspace.run("git", "config", "commit.gpgsign", "false")
        # Keeps DVC's hash database out of the system's folders.
        site = path.resolve().parent / "dvc-site"
        (path / ".dvc/config.local").write_text(f"[core]\n    site_cache_dir = {site}\n")
        workspace.set_params(TINY_BUDGET)
        workspace.commit()
        return workspace

    def copy(self, path):
        shutil.copytree(self.path, path, symlinks=True)
        return Workspace(path)

    def __truediv__(self, name):
        return self.path / name

    @property
    def environment(self):
        """Stages find this Python on PATH, and write bytecode as they do for a user."""
        inherited = {k: v for k, v in os.environ.items() if k != "PYTHONDONTWRITEBYTECODE"}
        return inherited | {
            "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
            "OMP_NUM_THREADS": "1",
            "no_proxy": "127.0.0.1",
        }

    def set_params(self, changes):
        """`changes` maps dotted keys, such as 'runs.sample-cqg.train.seed', to values."""
        yaml = YAML()
        yaml.width = 4096
        values = yaml.load(self / "params.yaml")
        for dotted, value in changes.items():
            *parents, key = dotted.split(".")
            node = values
            for parent in parents:
                node = node.setdefault(parent, {})
            node[key] = value
        yaml.dump(values, self / "params.yaml")

    def start(self, *command, **options):
        """Start a command, with its two output streams joined in `stdout`."""
        joined = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        return subprocess.Popen(command, cwd=self.path, env=self.environment, **joined | options)

    def run(self, *command, fails=False):
        """The command's output, once its exit status is seen to be as expected."""
        with self.start(*command) as process:
            output, _ = process.communicate()
        assert bool(process.returncode) == fails, output
        return output

    def dvc(self, *arguments, fails=False):
        return self.run(sys.executable, "-m", "dvc", *arguments, fails=fails)

    def qg(self, *arguments, fails=False):
        return self.run(sys.executable, "-m", "qgcore", *arguments, fails=fails)

    def stage(self, stage, name, fails=False):
        """Run one stage's command without DVC."""
        return self.run(*stage_command(stage, name), fails=fails)

    def stages_in_process(self, name, *stages):
        """Run stages in the test's own process, which loads torch and spaCy only once."""
        with chdir(self.path):
            for stage in stages:
                import_module(f"qgcore.stages.{stage}").main(Stage(name))

    def repro(self, *arguments):
        """Run `dvc repro`, and return the names of the stages that it ran."""
        return set(re.findall(r"Running stage '(.+?)'", self.dvc("repro", *arguments)))

    def commit(self):
        self.run("git", "add", ".")
        self.run("git", "commit", "--quiet", "--allow-empty", "-m", "Record the workspace")

    def metrics(self, run):
        return json.loads((self / f"reports/metrics/{run}.json").read_text())

    def curve(self, run):
        with (self / f"reports/curves/{run}.csv").open(newline="") as file:
            return [{k: float(v) for k, v in row.items()} for row in csv.DictReader(file)]

    def weights(self, run):
        return (self / f"models/{run}/weights/model.safetensors").read_bytes()


def stage_command(stage, name):
    return sys.executable, "-m", f"qgcore.stages.{stage}", name
