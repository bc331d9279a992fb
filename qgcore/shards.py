"""Running one function over a stream of shards: in this process, in several, or on Dask."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from itertools import chain, islice
from multiprocessing import get_context, parent_process
from threading import Thread
from typing import Any, TypeVar

from qgcore.errors import QgError

Shard = TypeVar("Shard")
Result = TypeVar("Result")


def usable_cores() -> int:
    """OMP_NUM_THREADS is how a scheduler tells a process its share of the machine."""
    granted = os.environ.get("OMP_NUM_THREADS", "")
    if granted.isdigit() and int(granted):
        return int(granted)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _start_worker(threads: int) -> None:
    os.environ["OMP_NUM_THREADS"] = str(threads)

    def exit_with_parent() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    # A pool's workers would otherwise outlive a parent that is killed outright.
    Thread(target=exit_with_parent, daemon=True).start()


@contextmanager
def _executor(workers: int, scheduler: str | None) -> Iterator[tuple[Callable[..., Any], int]]:
    """A submit function, and how many shards can run at once."""
    if scheduler is None:
        threads = max(1, usable_cores() // workers)
        pool = ProcessPoolExecutor(workers, get_context("spawn"), _start_worker, (threads,))
        try:
            yield pool.submit, workers
        finally:
            pool.shutdown(cancel_futures=True)
        return
    try:
        from distributed import Client
    except ImportError as error:
        raise QgError("compute.scheduler needs Dask: install qgcore's `dask` extra.") from error
    try:
        client = Client(scheduler, set_as_default=False)
    except OSError as error:
        raise QgError(f"No Dask scheduler answers at {scheduler}: {error}") from error
    with client:
        slots = max(workers, sum(client.nthreads().values()))
        yield (lambda *call: client.submit(*call, pure=False)), slots


def map_shards(
    function: Callable[[Shard], Result],
    shards: Iterable[Shard],
    workers: int | None,
    scheduler: str | None,
) -> Iterator[Result]:
    """Results in the shards' order, with few shards in flight so that memory stays flat.

    `function` must be picklable, and should cache what it loads so each worker loads it once.
    """
    workers = workers or usable_cores()
    shards = iter(shards)
    first = list(islice(shards, 2))
    if not first or (scheduler is None and (workers == 1 or len(first) == 1)):
        yield from map(function, chain(first, shards))
        return
    with _executor(workers, scheduler) as (submit, slots):
        running: deque[Any] = deque()
        for shard in chain(first, shards):
            running.append(submit(function, shard))
            if len(running) > 2 * slots:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
