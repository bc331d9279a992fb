"""Timing whole commands."""

import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from tempfile import TemporaryFile

import psutil

PYTHON = (sys.executable, "-m")
QG = (*PYTHON, "qgcore")
_SAMPLE_SECONDS = 0.25


@dataclass(frozen=True)
class Timing:
    seconds: float
    peak_mb: float  # of the command and its children together, sampled


def timed(command: Sequence[str | Path], folder: Path) -> Timing:
    with TemporaryFile() as output:
        start, peak = time.perf_counter(), 0
        process = psutil.Popen(command, cwd=folder, stdout=output, stderr=output)
        while True:
            with suppress(psutil.TimeoutExpired):
                if process.wait(_SAMPLE_SECONDS):
                    output.seek(0)
                    raise subprocess.SubprocessError(output.read().decode()[-3000:])
                return Timing(time.perf_counter() - start, peak / 2**20)
            with suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(member.memory_info().rss for member in family))


def report(title: str, command: Sequence[str | Path], folder: Path, times: int = 1) -> None:
    """Print a table row: the median time, and the highest memory."""
    runs = [timed(command, folder) for _ in range(times)]
    seconds, peak = median(run.seconds for run in runs), max(run.peak_mb for run in runs)
    memory = f"{peak / 1024:.1f} GB" if peak else ""
    print(f"| {title} | {seconds:.3g} s | {memory} |", flush=True)
