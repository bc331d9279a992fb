"""What both flows need around their work."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout
from prefect import get_run_logger
from prefect.states import Cancelled, State

from qgcore.errors import QgError

_LOCKS = Path(".scratch/locks")


def log(line: str) -> None:
    get_run_logger().info("%s", line)


@contextmanager
def turn(flow_name: str, wait: bool) -> Iterator[bool]:
    """Yields False if the flow is running in this workspace already, unless told to wait.

    Unlike a deployment's concurrency limit, a file lock also covers runs that report to another
    server, and is freed the moment its holder is killed.
    """
    _LOCKS.mkdir(parents=True, exist_ok=True)
    lock = FileLock(_LOCKS / flow_name)
    try:
        lock.acquire(timeout=0)
    except Timeout:
        if wait:
            log(f"Waiting for the {flow_name} run that is in progress.")
            lock.acquire(poll_interval=1)
    try:
        yield lock.is_locked
    finally:
        lock.release()


def overlapped() -> State:
    return Cancelled(message="An earlier run is still in progress in this workspace.")


def _without_traceback(record: logging.LogRecord) -> bool:
    """A QgError's message says all that the user needs."""
    if record.exc_info and isinstance(record.exc_info[1], QgError):
        record.exc_info = None
    return True


for _name in ("prefect.flow_runs", "prefect.task_runs"):
    logging.getLogger(_name).addFilter(_without_traceback)
