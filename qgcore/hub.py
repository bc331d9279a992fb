"""Pretrained models by name: fetched once from the Hugging Face Hub, then used offline."""

import logging
from functools import cache
from pathlib import Path

from qgcore.errors import QgError

log = logging.getLogger(__name__)
# Weights are taken as safetensors only; the other formats are pickles.
_WANTED = ["*.json", "model.safetensors", "merges.txt", "vocab.txt", "spiece.model"]
_UNWANTED = ["*/*"]


def _is_complete(folder: Path) -> bool:
    has_tokenizer = any((folder / name).is_file() for name in ("tokenizer.json", "merges.txt"))
    needed = ("config.json", "model.safetensors")
    return has_tokenizer and all((folder / name).is_file() for name in needed)


@cache
def pretrained_folder(name: str) -> Path:
    """`name` is a model on the hub, or a folder laid out like one."""
    folder = Path(name)
    if not folder.is_dir():
        import huggingface_hub as hub

        try:
            cached = hub.try_to_load_from_cache(name, "model.safetensors")
            if isinstance(cached, str) and _is_complete(Path(cached).parent):
                return Path(cached).parent
            log.info("Downloading %s, once.", name)
            folder = Path(
                hub.snapshot_download(name, allow_patterns=_WANTED, ignore_patterns=_UNWANTED)
            )
        except Exception as error:  # the hub's and its HTTP client's errors share no base class
            cause = str(error).strip().partition("\n")[0]
            raise QgError(
                f"Could not download {name} from huggingface.co, which its first use needs: {cause}"
            ) from error
    if not _is_complete(folder):
        raise QgError(f"{name} needs config.json, model.safetensors and a tokenizer.json.")
    return folder
