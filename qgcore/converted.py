"""Models in CTranslate2's int8 form, converted once and then found in the cache."""

import logging
import os
import shutil
import time
from collections.abc import Callable
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import Any

import ctranslate2
from filelock import FileLock

from qgcore.files import atomic_path, cache_folder
from qgcore.shards import usable_cores

log = logging.getLogger(__name__)
_UNUSED_SECONDS = 30 * 24 * 3600


def identity(pretrained: Path) -> str:
    """Changes when a pretrained model's weights do, without reading them."""
    file = (pretrained / "model.safetensors").resolve()
    return f"{file} {file.stat().st_size} {file.stat().st_mtime_ns}"


def _drop_unused(cache: Path) -> None:
    """Each retraining converts a model, so a nightly schedule would fill the disk."""
    for folder in cache.glob("*/"):
        with suppress(OSError):  # another process may be dropping it too
            if folder.stat().st_mtime < time.time() - _UNUSED_SECONDS:
                # Renamed first, so that half a folder is never taken for a model.
                shutil.rmtree(folder.rename(cache / f".{folder.name}.old"))


def converted(name: str, key: str, write: Callable[[Path], None]) -> Path:
    """The cached folder for `key`, which `write` makes if it is not there."""
    digest = sha256(f"{key} {ctranslate2.__version__}".encode()).hexdigest()[:24]
    folder = cache_folder() / "converted" / digest
    if not folder.is_dir():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{folder}.lock"):
            if not folder.is_dir():
                log.info("Converting %s for CTranslate2, once.", name)
                with atomic_path(folder) as partial:
                    write(partial)
        _drop_unused(folder.parent)
    with suppress(OSError):  # the cache may be read-only
        os.utime(folder)
    return folder


def convert(pretrained: Path, target: Path) -> None:
    from transformers.utils import logging as transformers_logging

    transformers_logging.set_verbosity_error()
    transformers_logging.disable_progress_bar()
    converter = ctranslate2.converters.TransformersConverter(str(pretrained))
    converter.convert(str(target), quantization="int8")


def runtime_options(device: str) -> dict[str, Any]:
    """One single-threaded worker for each core is faster than one worker on all cores."""
    if device != "cpu" and ctranslate2.get_cuda_device_count():
        return {"device": "cuda"}
    return {"device": "cpu", "inter_threads": usable_cores(), "intra_threads": 1}
