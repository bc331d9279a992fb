"""Keeping a Parquet dataset of pairs in step with a folder of documents."""

import os
import sqlite3
import stat
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from hashlib import file_digest
from pathlib import Path

from filelock import FileLock, Timeout

from qgcore.batching.buckets import chunks
from qgcore.config.compute import Compute
from qgcore.documents.characters import mend_surrogates
from qgcore.documents.pairs import Pair
from qgcore.documents.passages import Passage
from qgcore.documents.reading import SUFFIXES, read_file
from qgcore.errors import QgError
from qgcore.generation.documents import PASSAGES_PER_SHARD, check_shards, ranked
from qgcore.generation.ledger import Entry, Ledger, Listing
from qgcore.generation.model import Model
from qgcore.generation.versions import publish

_SECONDS_BETWEEN_REPORTS = 30


@dataclass(frozen=True)
class Update:
    version: Path
    documents: int
    pairs: int
    # Documents that this call worked on. An interrupted call before it may have done others.
    processed: int
    # Since the last version: added, changed, redone (with another model) and removed.
    changes: dict[str, Listing]
    # Files that cannot be used: those with no pairs, and those whose earlier pairs stay.
    skipped: Listing
    kept: Listing
    other_formats: int


def _scan(ledger: Ledger, root: Path) -> int:
    """Like `find_documents`, but into the ledger. Returns how many files are of other formats."""
    visited, pending, others = set(), [root], 0
    while pending:
        folder = pending.pop()
        try:
            if (real := folder.resolve()) in visited:
                continue
            visited.add(real)
            names = sorted(os.listdir(folder))  # noqa: PTH208 (a Path for each costs memory)
        except OSError as error:
            raise QgError(
                f"{folder}: the folder cannot be read ({error.strerror}). The dataset is unchanged."
            ) from error
        for path in (folder / name for name in names if not name.startswith((".", "~$"))):
            key, is_document = os.fsencode(path.relative_to(root)), path.suffix.lower() in SUFFIXES
            try:
                found = path.stat()
            except OSError as error:
                if ledger.has_documents_under(key):
                    raise QgError(f"{path}: {error.strerror}. The dataset is unchanged.") from error
                if is_document:
                    ledger.see(key, None, "unknown")
                continue
            if stat.S_ISDIR(found.st_mode):
                pending.append(path)
            elif is_document and stat.S_ISREG(found.st_mode):
                identity = f"{found.st_dev} {found.st_ino}" if found.st_ino else None
                # ctime notices a copy that kept both the size and the modification time.
                ledger.see(
                    key, identity, f"{found.st_size} {found.st_mtime_ns} {found.st_ctime_ns}"
                )
            else:
                others += 1
    return others


def _to_do(ledger: Ledger, root: Path, recipe: str) -> Iterator[tuple[Entry, list[Passage]]]:
    for key, stamp in ledger.suspects(recipe):
        path, source = root / os.fsdecode(key), mend_surrogates(os.fsdecode(key))
        try:
            with path.open("rb") as file:
                entry = Entry(key, stamp, file_digest(file, "sha256").hexdigest(), recipe)
        except OSError as error:
            ledger.record_error(key, mend_surrogates(f"{path}: {error.strerror}"))
            continue
        if ledger.restamp(entry):
            continue
        try:
            passages = read_file(path).passages
        except QgError as error:
            if isinstance(error.__cause__, OSError):
                ledger.record_error(key, mend_surrogates(str(error)))
            else:
                ledger.record_problem(entry, mend_surrogates(str(error)))
            continue
        yield entry, [replace(passage, source=source) for passage in passages]


def _generated(
    documents: Iterator[tuple[Entry, list[Passage]]], model: Model, variants: int, compute: Compute
) -> Iterator[tuple[Entry, list[Pair]]]:
    # For each shard in flight, the document that it completes, if any.
    completes: deque[Entry | None] = deque()

    def shards() -> Iterator[list[Passage]]:
        # A shard holds one document, so its pairs never depend on what else has changed.
        for entry, passages in documents:
            pieces = chunks(passages, PASSAGES_PER_SHARD)
            completes.extend([*(None for _ in pieces[1:]), entry])
            yield from pieces

    pairs: list[Pair] = []
    for checked in check_shards(model, shards(), variants, compute.workers, compute.scheduler):
        pairs += checked.pairs
        if entry := completes.popleft():
            yield entry, ranked(pairs, variants)
            pairs = []


@contextmanager
def _opened(dataset: Path) -> Iterator[Ledger]:
    if not dataset.exists():
        dataset.mkdir(parents=True)
        (dataset / ".gitignore").write_text("*\n")
    path = dataset / "ledger.sqlite"
    try:
        with FileLock(dataset / ".lock", timeout=0), closing(Ledger(path)) as ledger:
            yield ledger
    except Timeout as error:
        raise QgError(f"{dataset}: another process is updating this dataset.") from error
    except sqlite3.DatabaseError as error:
        raise QgError(f"{path}: {error}. If it is damaged, delete it to start afresh.") from error


def update_dataset(
    documents: Path,
    dataset: Path,
    model: Model,
    *,
    variants: int,
    keep_versions: int,
    compute: Compute,
    log: Callable[[str], None],
) -> Update:
    """Each finished document is saved at once, and readers see them all at the end."""
    if dataset.resolve().is_relative_to(documents.resolve()):
        raise QgError(f"{dataset} is inside {documents}, so it would be read as documents.")
    with _opened(dataset) as ledger:
        other_formats = _scan(ledger, documents)
        if not ledger.seen_count():
            # This is also how a drive that failed to mount looks.
            raise QgError(f"{documents} holds no document. The dataset is unchanged.")
        to_do = _to_do(ledger, documents, f"{model.fingerprint} {variants}")
        processed, next_report = 0, 0.0
        for entry, pairs in _generated(to_do, model, variants, compute):
            ledger.record_pairs(entry, pairs)
            processed += 1
            if time.monotonic() >= next_report:
                log(f"Documents processed so far: {processed}")
                next_report = time.monotonic() + _SECONDS_BETWEEN_REPORTS
        ledger.remove_unseen()
        changes = {
            change: ledger.unpublished(change)
            for change in ("added", "changed", "redone", "removed")
        }
        return Update(
            publish(ledger, dataset, keep_versions),
            *ledger.totals(),
            processed=processed,
            changes=changes,
            skipped=ledger.unusable(with_pairs=False),
            kept=ledger.unusable(with_pairs=True),
            other_formats=other_formats,
        )
