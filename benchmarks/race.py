"""Contenders take turns on the same job, each in a process of its own."""

import json
import os
import subprocess
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path
from select import select
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

import psutil

from benchmarks.environments import python_of
from benchmarks.worker import Job

_MEMORY_SECONDS = 1
_OFFLINE = {"HF_HUB_OFFLINE": "1", "HF_HUB_DISABLE_TELEMETRY": "1", "DO_NOT_TRACK": "1"}


@dataclass(frozen=True)
class Contender:
    name: str
    function: str  # 'module.function' in benchmarks.contenders
    target: float | None = None  # how many times faster qgcore aims to be
    environment: str | None = None


class _Process:
    def __init__(self, contender: Contender, job_file: Path, stack: ExitStack) -> None:
        self._name, self._log = contender.name, job_file.with_name(contender.function)
        python = python_of(contender.environment)
        self._process = stack.enter_context(
            subprocess.Popen(
                [python, "-m", "benchmarks.worker", contender.function, str(job_file)],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=stack.enter_context(self._log.open("w")),
                env=os.environ | _OFFLINE,
                text=True,
            )
        )

    def reply(self) -> dict[str, float]:
        if line := self._process.stdout.readline():
            return json.loads(line)
        raise SystemExit(f"{self._name} failed:\n{self._log.read_text()[-3000:]}")

    def round(self) -> dict[str, float]:
        print(file=self._process.stdin, flush=True)
        # Workers that end with the round are seen only while it runs.
        parent, workers = psutil.Process(self._process.pid), 0
        while not select([self._process.stdout], [], [], _MEMORY_SECONDS)[0]:
            with suppress(psutil.NoSuchProcess):
                workers = max(workers, sum(c.memory_info().rss for c in parent.children()))
        found = self.reply()
        return found | {"peak_mb": found["peak_mb"] + workers / 2**20}


def race(contenders: Sequence[Contender], job: Job, rounds: int) -> list[dict[str, Any]]:
    """Each contender's median items a second, their range, and its peak memory."""
    with TemporaryDirectory() as scratch, ExitStack() as stack:
        job_file = Path(scratch, "job.json")
        job_file.write_text(json.dumps(job))
        processes = [_Process(contender, job_file, stack) for contender in contenders]
        for process in processes:
            process.reply()
        turns = [[process.round() for process in processes] for _ in range(rounds)]
    results = []
    for own in zip(*turns, strict=True):
        rates = [turn.pop("rate") for turn in own]
        spread = {"rate": median(rates), "lowest": min(rates), "highest": max(rates)}
        results.append({key: round(value, 2) for key, value in (spread | own[-1]).items()})
    return results
