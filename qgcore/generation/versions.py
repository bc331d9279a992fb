"""Publishing a dataset's versions, each a folder of Parquet parts, behind one link.

A reader lists the folder and then opens each part by name, perhaps after the link has moved.
So a part's name never goes away, and a document never moves to another part.
"""

import os
import shutil
from collections.abc import Iterable
from pathlib import Path

from qgcore.documents.pairs import Pair, pairs_table
from qgcore.files import atomic_path
from qgcore.generation.ledger import Ledger
from qgcore.tables import table_writer

CURRENT = "current"
_VERSIONS = "versions"
_ROWS_PER_GROUP = 20_000


def _write_part(path: Path, documents: Iterable[list[Pair]]) -> None:
    with table_writer(path, pairs_table([]).schema) as writer:
        group: list[Pair] = []
        for pairs in documents:
            group += pairs
            if len(group) >= _ROWS_PER_GROUP:
                writer.write_table(pairs_table(group))
                group = []
        if group:
            writer.write_table(pairs_table(group))
    # The ledger is about to call this published, which must hold after a power cut too.
    with path.open("rb") as file:
        os.fsync(file.fileno())


def _reuse(old: Path, new: Path) -> None:
    try:
        new.hardlink_to(old)
    except OSError:
        shutil.copyfile(old, new)


def publish(ledger: Ledger, dataset: Path, keep: int) -> Path:
    """Returns the current version's folder, which is new only if something has changed."""
    link, versions = dataset / CURRENT, dataset / _VERSIONS
    for abandoned in versions.glob(".*.partial"):
        shutil.rmtree(abandoned)
    names = {part: f"part-{part:06d}.parquet" for part in ledger.parts()}
    stale = ledger.unpublished_parts() | {p for p in names if not (link / names[p]).is_file()}
    if not stale:
        return dataset / link.readlink()

    earlier = sorted(versions.glob("[0-9]" * 6))
    version = versions / f"{int(earlier[-1].name) + 1 if earlier else 1:06d}"
    with atomic_path(version) as partial:
        partial.mkdir()
        for part, name in names.items():
            if part in stale:
                _write_part(partial / name, ledger.pairs_of(part))
            else:
                _reuse(link / name, partial / name)
    with atomic_path(link) as partial:
        partial.symlink_to(version.relative_to(dataset))
    ledger.mark_published()
    for old in [*earlier, version][:-keep]:
        shutil.rmtree(old)
    return version
