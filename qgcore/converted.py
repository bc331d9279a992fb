"""Models in CTranslate2's int8 form, converted once and then found in the cache."""

import logging
from collections.abc import Callable
from hashlib import sha256
from pathlib import Path
from typing import Any

import ctranslate2
from filelock import FileLock

from qgcore.files import atomic_path, cache_folder
from qgcore.shards import usable_cores

log = logging.getLogger(__name__)


def identity(pretrained: Path) -> str:
    """Changes when a pretrained model's weights do, without reading them."""
    file = (pretrained / "model.safetensors").resolve()
    return f"{file} {file.stat().st_size} {file.stat().st_mtime_ns}"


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
