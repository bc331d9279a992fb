"""One pass over the pipeline, a stage at a time, from as many threads as the caller likes."""

from collections.abc import Mapping, Sequence
from threading import Lock

from qgcore.config.compute import Compute
from qgcore.shards import usable_cores
from qgcore.workspace.capacity import Capacity, visible_gpus
from qgcore.workspace.graph import Graph
from qgcore.workspace.processes import CommandFailed, Log, Processes

_DVC = ("qgcore.workspace.dvc_command", "--wait-for-lock")
_BUSY = "is busy, it is being blocked by"
_BUSY_SECONDS = 10


def kind_of(stage: str) -> str:
    return stage.partition("@")[0]


class Pipeline:
    def __init__(self, processes: Processes, compute: Compute, stages_at_once: int | None) -> None:
        self.processes, self.graph = processes, Graph(processes)
        gpus = [] if compute.device == "cpu" else visible_gpus()
        self._capacity = Capacity(usable_cores(), gpus, stages_at_once)
        self._gpus_for = {"train": compute.train_processes, "predict": 1, "predict-evaluation": 1}
        self._guard = Lock()
        # Stale stages and all below them, until each has had its turn.
        self._pending: set[str] = set()

    def _dvc(
        self, name: str, arguments: Sequence[str], log: Log, environment: Mapping[str, str] = {}
    ) -> None:
        while True:
            try:
                return self.processes.run(name, [*_DVC, *arguments], log, environment)
            except CommandFailed as error:
                # --wait-for-lock does not wait for paths that a manual `dvc repro` has claimed.
                if _BUSY not in str(error):
                    raise
            log("Another DVC command is using these files. Waiting to try again.")
            self.processes.pause(_BUSY_SECONDS)
            self.graph.drop_dead_claims()

    def pull(self, log: Log) -> None:
        """Unlike a bare `dvc pull`, this never undoes an edit to a file that is there."""
        with self.graph.alone(log):
            not_in_workspace, not_in_cache = self.graph.absent_outputs()
        if not_in_workspace:
            self._dvc("dvc pull", ["pull", "--allow-missing", *not_in_workspace], log)
        if not_in_cache:
            self._dvc("dvc fetch", ["fetch", *not_in_cache], log)

    def push(self, log: Log) -> None:
        self._dvc("dvc push", ["push"], log)

    def plan(self, log: Log) -> dict[str, list[str]]:
        """Each stage with its direct upstream stages, in an order in which they can run."""
        with self.graph.alone(log):
            self.graph.load()
        for name, sources in self.graph.upstream.items():
            if self._pending.intersection(sources) or not self.graph.is_fresh(name):
                self._pending.add(name)
        return self.graph.upstream

    def run(self, name: str, log: Log) -> bool:
        """Bring one stage up to date, once those above it are. False if it already was."""
        # A stage above may have run and given the same output as before.
        is_stale = name in self._pending and not self.graph.is_fresh(name)
        if is_stale:
            with self._guard:
                upstream = self.graph.upstream
                rivals = sum(self._pending.isdisjoint(upstream[other]) for other in self._pending)
            gpus = self._gpus_for.get(kind_of(name), 0)
            with self._capacity.share(rivals, gpus) as environment:
                self._dvc(name, ["repro", "--single-item", name], log, environment)
        with self._guard:
            self._pending.discard(name)
        return is_stale
