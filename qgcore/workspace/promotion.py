"""The promoted model: a copy that no stage owns, behind a link that is swapped atomically.

promoted.dvc says which copy is current. The link follows it.
"""

import shutil
from hashlib import file_digest, sha256
from pathlib import Path
from typing import Any

from qgcore import layout
from qgcore.config.params import read_yaml
from qgcore.errors import QgError
from qgcore.files import atomic_path, write_json
from qgcore.workspace.graph import Graph

NAME = "promoted"
LINK = layout.MODELS / NAME
DVC_FILE = Path(f"{NAME}.dvc")
ACCEPTED_FILE = "accepted.json"
_COPIES = layout.MODELS / f".{NAME}"
# A process that resolved the link before a promotion may still load from an earlier copy.
_EARLIER_COPIES_KEPT = 2


def digest_of(*paths: Path) -> str:
    """A hash of the content of files, and of the visible files in folders."""
    digest = sha256()
    for path in paths:
        for file in sorted(path.glob("[!.]*")) if path.is_dir() else [path]:
            try:
                with file.open("rb") as content:
                    digest.update(file_digest(content, "sha256").digest())
            except OSError as error:
                raise QgError(f"{file}: {error.strerror}") from error
    return digest.hexdigest()[:12]


def model_digest(folder: Path) -> str:
    return digest_of(folder / "weights", folder / "decode.json")


def _point_at(copy: Path) -> None:
    if LINK.exists() and not LINK.is_symlink():
        raise QgError(f"{LINK} must be free for the promoted model. Rename what is there.")
    target = copy.relative_to(LINK.parent)
    if not (LINK.is_symlink() and LINK.readlink() == target):
        with atomic_path(LINK) as partial:
            partial.symlink_to(target)


def current_copy() -> Path | None:
    """The promoted model's folder. Mends a link that a crash or a clone left out of step."""
    if not DVC_FILE.exists():
        if LINK.is_symlink():
            raise QgError(
                f"{DVC_FILE} is missing. Restore it from git, or delete {LINK} to start afresh."
            )
        return None
    copy = _COPIES / Path(read_yaml(DVC_FILE)["outs"][0]["path"]).name
    if not (copy / ACCEPTED_FILE).is_file():
        raise QgError(
            f"The promoted model is not in {copy}, so nothing can be compared with it. Run "
            f"`dvc pull {DVC_FILE}`, or delete {DVC_FILE} and {LINK} to start afresh."
        )
    _point_at(copy)
    return copy


def promote(graph: Graph, model: Path, accepted: dict[str, Any]) -> Path:
    """Call this inside `graph.alone`, so that no stage rewrites the model meanwhile."""
    copy = _COPIES / model_digest(model)
    if not copy.exists():
        with atomic_path(copy) as partial:
            shutil.copytree(model, partial)
    write_json(copy / ACCEPTED_FILE, accepted)
    graph.track(copy, DVC_FILE)
    _point_at(copy)
    earlier = sorted(set(_COPIES.glob("[!.]*")) - {copy}, key=lambda old: -old.stat().st_mtime)
    for old in [*earlier[_EARLIER_COPIES_KEPT:], *_COPIES.glob(".*.partial")]:
        shutil.rmtree(old, ignore_errors=True)
    return copy
