"""The `generate` flow: keep a dataset of pairs in step with a folder of documents."""

from pathlib import Path

from prefect import flow, get_run_logger
from prefect.artifacts import create_markdown_artifact
from prefect.states import Completed, State

from flows.runs import log, overlapped, turn
from flows.settings import read_settings
from flows.summaries import dataset_summary
from qgcore.config.compute import Compute
from qgcore.config.params import Params


@flow(persist_result=False)
def generate(wait: bool = False) -> State:
    """Make pairs for new and changed documents, and drop those of removed ones."""
    # Imported here, so that serving the schedules loads no model code.
    from qgcore.generation.incremental import update_dataset
    from qgcore.generation.model import Model

    with turn("generate", wait) as is_ours:
        if not is_ours:
            return overlapped()
        settings, compute = read_settings().generate, Params().load(Compute, "compute")
        update = update_dataset(
            Path(settings.documents),
            Path(settings.dataset),
            Model(settings.model, compute.device),
            variants=settings.variants,
            keep_versions=settings.keep_versions,
            compute=compute,
            log=log,
        )
    create_markdown_artifact(dataset_summary(update), key="dataset")
    for problem in update.skipped.first:
        get_run_logger().warning("Skipped %s", problem)
    for problem in update.kept.first:
        get_run_logger().warning("Kept the earlier pairs of %s", problem)
    message = (
        f"Processed {update.processed} of {update.documents} documents. "
        f"{update.version} has {update.pairs} pairs."
    )
    if unusable := update.skipped.count + update.kept.count:
        message += f" Files that could not be used: {unusable}."
    log(message)
    return Completed(message=message)
