"""Child processes that stream their output and never outlive this process."""

import os
import signal
import subprocess
import sys
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from threading import Event, Lock, Thread
from typing import IO

from qgcore.errors import QgError

Log = Callable[[str], None]
_LINES_IN_ERROR = 8


class CommandFailed(QgError):
    """The message ends with the command's last lines of output."""


class Tethered:
    """`python -m MODULE ...` in a process group of its own."""

    def __init__(
        self, module: Sequence[str], environment: Mapping[str, str], output: int | IO[bytes]
    ) -> None:
        # Stage commands say `python`, which must be this one even if no venv was activated.
        path = os.pathsep.join([str(Path(sys.executable).parent), *os.get_exec_path()])
        python = [sys.executable, "-m"]
        self.process = subprocess.Popen(
            [*python, "qgcore.workspace.tether", *python, *module],
            stdin=subprocess.PIPE,
            stdout=output,
            stderr=subprocess.STDOUT,
            env={**os.environ, "PATH": path, "PYTHONUNBUFFERED": "1", **environment},
            start_new_session=True,
            encoding="utf-8",
            errors="replace",
        )

    def stop(self) -> None:
        if self.process.stdin:
            self.process.stdin.close()

    def wait(self) -> int:
        status = self.process.wait()
        # Whatever ignored SIGTERM, or was left by a tether that was itself killed.
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self.process.pid, signal.SIGKILL)
        return status


class Processes:
    """Runs commands for several threads. Leaving the block stops them all."""

    def __init__(self) -> None:
        self._running: set[Tethered] = set()
        self._guard = Lock()
        self._stopped = Event()

    def __enter__(self) -> "Processes":
        return self

    def __exit__(self, *_: object) -> None:
        with self._guard:
            self._stopped.set()
            running = list(self._running)
        for child in running:
            child.stop()
        for child in running:
            child.wait()

    def pause(self, seconds: float) -> None:
        """Sleep between tries, or raise if the block has been left."""
        if self._stopped.wait(seconds):
            raise QgError("The run was stopped.")

    def run(
        self, name: str, module: Sequence[str], log: Log, environment: Mapping[str, str] = {}
    ) -> None:
        with self._guard:
            self.pause(0)
            # Each redrawing of a progress bar becomes a line of the log.
            child = Tethered(module, {"TQDM_MININTERVAL": "30", **environment}, subprocess.PIPE)
            self._running.add(child)
        # A leftover would hold the pipe open, so it must be killed while this thread reads.
        Thread(target=child.wait, daemon=True).start()
        last: deque[str] = deque(maxlen=_LINES_IN_ERROR)
        try:
            for line in filter(None, map(str.rstrip, child.process.stdout or ())):
                last.append(line)
                log(line)
        finally:
            child.stop()
            status = child.wait()
            with self._guard:
                self._running.remove(child)
        if status:
            self.pause(0)
            raise CommandFailed("\n".join([f"{name} failed with status {status}:", *last]))
