"""The `reproduce` flow: one task for each DVC stage, then the quality gate."""

from collections.abc import Callable
from typing import Any

from prefect import Task, flow
from prefect.artifacts import create_markdown_artifact
from prefect.cache_policies import NO_CACHE
from prefect.futures import PrefectFuture
from prefect.states import Completed, State

from flows.runs import log, overlapped, turn
from flows.settings import Reproduce, read_settings
from flows.summaries import gate_summary, metrics_summary
from qgcore.config.compute import Compute
from qgcore.config.params import Params, suggestion
from qgcore.errors import QgError
from qgcore.workspace.gate import Gate, judge, read_metrics
from qgcore.workspace.pipeline import Pipeline, kind_of
from qgcore.workspace.processes import Processes

_FRESH = "Fresh"


def _task(name: str, work: Callable[[], Any], **options: Any) -> Task:
    # DVC is the only cache.
    return Task(
        work, name=name, task_run_name=name, cache_policy=NO_CACHE, persist_result=False, **options
    )


def _stage_task(pipeline: Pipeline, name: str, settings: Reproduce) -> Task:
    def stage() -> State:
        return Completed() if pipeline.run(name, log) else Completed(name=_FRESH)

    delays = settings.download_retry_seconds if kind_of(name) == "fetch" else []
    return _task(name, stage, retries=len(delays), retry_delay_seconds=delays or None)


def _gate_task(pipeline: Pipeline, gate: Gate) -> Task:
    def decide() -> State:
        verdict = judge(pipeline, gate, log)
        create_markdown_artifact(gate_summary(verdict), key="quality-gate")
        if verdict.outcome == "rejected":
            raise QgError(verdict.reason)
        log(verdict.reason)
        return Completed(name=verdict.outcome.capitalize())

    return _task("gate", decide)


def _check_gate(gate: Gate | None, params: Params) -> None:
    runs = params.get("runs") or {}
    if gate and gate.run not in runs:
        raise QgError(
            f"{params.place('flows.reproduce.gate.run')}: '{gate.run}' is not an enabled run."
            f"{suggestion(gate.run, runs)}"
        )


def _run_all(pipeline: Pipeline, settings: Reproduce) -> str:
    pulled = []
    if pipeline.graph.has_remote:
        pulled.append(_task("pull", lambda: pipeline.pull(log)).submit())
        pulled[0].result()
    futures: dict[str, PrefectFuture] = {}
    for name, upstream in pipeline.plan(log).items():
        sources = [futures[source] for source in upstream] or pulled
        futures[name] = _stage_task(pipeline, name, settings).submit(wait_for=sources)
    # A failure holds back only the stages below it.
    for future in futures.values():
        future.wait()
    done = [name for name, future in futures.items() if future.state.is_completed()]
    ran = [name for name in done if futures[name].state.name != _FRESH]

    scored = [name.partition("@")[2] for name in done if kind_of(name).startswith("score")]
    table = metrics_summary({name: read_metrics(name) for name in sorted(scored) if name})
    create_markdown_artifact(table, key="metrics")
    last = []
    if settings.gate and settings.gate.stage in done:
        gate = _gate_task(pipeline, settings.gate)
        futures["gate"] = gate.submit(wait_for=[futures[settings.gate.stage]])
        futures["gate"].wait()
        last.append(futures["gate"])
    if pipeline.graph.has_remote:
        # What was built is worth keeping even if the gate or another stage failed.
        passed = [future for future in last if future.state.is_completed()]
        futures["push"] = _task("push", lambda: pipeline.push(log)).submit(wait_for=passed)
        futures["push"].wait()

    failed = [f for f in futures.values() if f.state.is_failed() or f.state.is_crashed()]
    if failed:
        raise QgError("\n".join(str(f.result(raise_on_failure=False)) for f in failed))
    return f"Ran {len(ran)} of {len(done)} stages{': ' if ran else ''}{', '.join(ran)}."


@flow(persist_result=False)
def reproduce(wait: bool = False) -> State:
    """Bring every DVC stage up to date, and promote the gate's run unless it is worse."""
    with turn("reproduce", wait) as is_ours, Processes() as processes:
        if not is_ours:
            return overlapped()
        params, settings = Params(), read_settings().reproduce
        _check_gate(settings.gate, params)
        pipeline = Pipeline(processes, params.load(Compute, "compute"), settings.stages_at_once)
        message = _run_all(pipeline, settings)
    log(message)
    return Completed(message=message)
