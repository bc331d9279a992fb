"""The stages as DVC sees them. DVC's internal interfaces are used here so that it starts once."""

import json
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from graphlib import TopologicalSorter
from pathlib import Path
from threading import RLock
from typing import Any

import psutil
from dvc.exceptions import DvcException
from dvc.lock import LockError
from dvc.repo import Repo, lock_repo
from dvc.stage import PipelineStage

from qgcore.errors import QgError
from qgcore.files import write_json, write_text
from qgcore.workspace.processes import Log, Processes


def _is_running(claim: dict[str, Any]) -> bool:
    """DVC asks only whether the PID exists, which is true of a zombie and after a reboot."""
    try:
        words = psutil.Process(claim["pid"]).cmdline()
    except psutil.Error as error:
        return isinstance(error, psutil.AccessDenied)
    return bool(words and words[-1]) and claim["cmd"].endswith(words[-1])


def _drop_dead_claims(path: Path) -> set[int]:
    """Returns the PIDs that still claim paths in DVC's rwlock file."""
    try:
        claims = json.loads(path.read_text())
    except (FileNotFoundError, ValueError):
        claims = {}
    write = {name: one for name, one in claims.get("write", {}).items() if _is_running(one)}
    read = {name: [*filter(_is_running, many)] for name, many in claims.get("read", {}).items()}
    write_json(path, {"write": write, "read": {name: many for name, many in read.items() if many}})
    return {claim["pid"] for many in (write.values(), *read.values()) for claim in many}


class Graph:
    """The pipeline of the current folder. Safe across threads."""

    def __init__(self, processes: Processes) -> None:
        self._processes, self._guard = processes, RLock()
        self._stages: dict[str, Any] = {}
        # Each stage's direct upstream stages, in an order in which they can run.
        self.upstream: dict[str, list[str]] = {}
        try:
            self._repo = Repo()
        except DvcException as error:
            raise QgError(f"DVC: {error}. `qg init DIR` makes a workspace.") from error

    @contextmanager
    def _locked(self) -> Iterator[set[int]]:
        """Holds DVC's own lock, and yields the PIDs that are in the middle of a stage."""
        with self._guard, ExitStack() as stack:
            while True:
                try:
                    stack.enter_context(lock_repo(self._repo))
                    break
                except LockError:
                    self._processes.pause(0)
            try:
                yield _drop_dead_claims(Path(self._repo.tmp_dir, "rwlock"))
            except DvcException as error:
                cause = f": {error.__cause__}" if error.__cause__ else ""
                raise QgError(f"DVC: {error}{cause}") from error

    def drop_dead_claims(self) -> None:
        with self._locked():
            pass

    @contextmanager
    def alone(self, log: Log) -> Iterator[None]:
        """Waits until no DVC command is running a stage, and keeps others from starting."""
        reported: set[int] = set()
        while True:
            with self._locked() as others:
                if not others:
                    yield
                    return
            for pid in others - reported:
                log(f"Waiting for another DVC command (PID {pid}).")
            reported |= others
            self._processes.pause(2)

    def load(self) -> None:
        """Read dvc.yaml and dvc.lock, inside `alone`."""
        graph = self._repo.index.graph
        pending = [stage for stage in graph if isinstance(stage, PipelineStage)]
        self._stages, upstream = {}, {}
        while pending:
            stage = pending.pop(0)
            if stage.addressing not in upstream:
                # DVC's edges point upstream.
                sources = [] if stage.frozen else list(graph.successors(stage))
                self._stages[stage.addressing] = stage
                upstream[stage.addressing] = sorted(source.addressing for source in sources)
                pending += sources
        self.upstream = {
            name: upstream[name] for name in TopologicalSorter(upstream).static_order()
        }

    def is_fresh(self, name: str) -> bool:
        """Whether the stage's own files and params match dvc.lock as it was loaded."""
        stage = self._stages[name]
        if not stage.frozen and (stage.always_changed or stage.is_callback):
            return False
        entries = stage.outs if stage.frozen else [*stage.deps, *stage.outs]
        with self._guard:
            try:
                # Stage.changed does the same, but claims the paths and so trips other commands.
                return not (stage.changed_stage() or any(entry.status() for entry in entries))
            except (DvcException, OSError):
                # Running the stage gives DVC's own account of the problem.
                return False

    @property
    def has_remote(self) -> bool:
        return bool(self._repo.config["core"].get("remote"))

    def absent_outputs(self) -> tuple[list[str], list[str]]:
        """Recorded outputs absent from the workspace, and those absent only from the cache."""
        recorded = [out for out in self._repo.index.outs if out.use_cache and out.hash_info]
        return (
            [str(out) for out in recorded if not out.exists],
            [str(out) for out in recorded if out.exists and out.changed_cache()],
        )

    def track(self, folder: Path, dvc_file: Path) -> None:
        """`dvc add`, but to a .dvc file outside the ignored folder. Call it inside `alone`."""
        stage = self._repo.stage.create(
            single_stage=True, validate=False, fname=str(dvc_file), outs=[str(folder)]
        )
        stage.save()
        stage.commit()
        (out,) = stage.dumpd()["outs"]
        fields = "\n  ".join(f"{key}: {json.dumps(value)}" for key, value in out.items())
        write_text(dvc_file, f"outs:\n- {fields}\n")
