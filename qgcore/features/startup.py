"""Importing spaCy in a third of the usual time, in processes that are qgcore's own."""

import gc
import re
import sys

_NEEDS_NO_TORCH = re.compile(r"en_core_web_(sm|md|lg)-[\d.]+")


def import_spacy_alone(pipeline: str) -> None:
    """Keep thinc from importing PyTorch, which only transformer pipelines need.

    thinc then has no PyTorch layers in this process, so the Python API never calls this.
    """
    if {"spacy", "torch"} & sys.modules.keys() or not _NEEDS_NO_TORCH.fullmatch(pipeline):
        return
    sys.modules["torch"] = None  # type: ignore[assignment]
    gc.disable()
    try:
        import spacy  # noqa: F401
    finally:
        del sys.modules["torch"]
        gc.freeze()
        gc.enable()
