"""Models kept in memory by name, and replaced when their files change."""

from functools import lru_cache
from pathlib import Path
from threading import Lock

from qgcore.errors import QgError
from qgcore.generation import Model
from qgcore.models.locate import available_models, model_folder

WARM_UP_TEXT = "Ada Lovelace wrote the first program in 1843."
_KEPT_MODELS = 3


def check_name(name: str) -> None:
    """`Model` would take a path too, which a request must never choose."""
    if name not in (known := available_models()):
        raise QgError(f"There is no model {name[:80]!r}. Pick one of: {', '.join(known)}.")


def _file_stamps(folder: Path) -> tuple[tuple[int, int, int], ...]:
    found = (path.stat() for path in sorted(folder.rglob("*")) if path.is_file())
    return tuple((status.st_ino, status.st_size, status.st_mtime_ns) for status in found)


def _load(folder: Path, _stamps: object) -> Model:
    model = Model(folder)
    # The first question loads the parser and the weights.
    model.ask(WARM_UP_TEXT, None if model.view.passage_only else "1843")
    return model


class LoadedModels:
    """Instances that nobody else uses, since each one queues its batches."""

    def __init__(self) -> None:
        self._load = lru_cache(_KEPT_MODELS)(_load)
        self._loading: dict[str, Lock] = {}

    def get(self, name: str) -> Model:
        check_name(name)
        with self._loading.setdefault(name, Lock()):
            folder = model_folder(name)
            try:
                return self._load(folder, _file_stamps(folder))
            except OSError as error:
                raise QgError(f"The model {name!r} cannot be read ({error}).") from error
