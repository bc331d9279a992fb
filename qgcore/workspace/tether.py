"""Runs a command, and ends all that it started once standard input closes.

The kernel closes that pipe however the parent dies, so even SIGKILL leaves nothing running.
Start this as the leader of a new process group.
"""

import os
import signal
import subprocess
import sys
from contextlib import suppress
from threading import Event, Thread

import psutil

_GRACE_SECONDS = 10


def _end_descendants() -> None:
    # torchrun's workers leave the process group, and orphans leave the tree, so use both.
    descendants = psutil.Process().children(recursive=True)
    os.killpg(0, signal.SIGTERM)
    for process in psutil.wait_procs(descendants, _GRACE_SECONDS)[1]:
        with suppress(psutil.NoSuchProcess):
            process.kill()


def main(command: list[str]) -> int:
    over = Event()
    signal.signal(signal.SIGTERM, lambda *_: over.set() if not over.is_set() else None)
    child = subprocess.Popen(command, stdin=subprocess.DEVNULL)

    def watch_parent() -> None:
        os.read(sys.stdin.fileno(), 1)
        over.set()

    def watch_child() -> None:
        child.wait()
        over.set()

    for watch in (watch_parent, watch_child):
        Thread(target=watch, daemon=True).start()
    over.wait()
    status = -signal.SIGTERM if child.returncode is None else child.returncode
    _end_descendants()
    return status if status >= 0 else 128 - status


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
