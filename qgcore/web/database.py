"""The SQLite file that keeps reviews: its tables, its version, and one user at a time."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import RLock

from filelock import FileLock, Timeout

from qgcore.errors import QgError

FORMAT = 1
_TABLES = f"""
BEGIN;
CREATE TABLE reviews (
    -- Never reused, so that an old tab cannot write into a newer review.
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL,
    created TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%SZ')),
    model TEXT,
    state TEXT NOT NULL,
    error TEXT,
    notes TEXT NOT NULL,
    passages INTEGER NOT NULL,
    passages_done INTEGER NOT NULL
);
CREATE TABLE passages (
    review INTEGER NOT NULL REFERENCES reviews ON DELETE CASCADE,
    number INTEGER NOT NULL,
    source TEXT NOT NULL,
    section TEXT NOT NULL,
    text TEXT NOT NULL,
    PRIMARY KEY (review, number)
);
CREATE TABLE pairs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    review INTEGER NOT NULL REFERENCES reviews ON DELETE CASCADE,
    passage INTEGER NOT NULL,
    -- JSON of the pair as generated or imported; null if a person added it.
    original TEXT,
    -- JSON of a person's question, answer and auxiliary words, where they differ from that.
    edit TEXT,
    decision TEXT NOT NULL DEFAULT 'undecided',
    duplicate INTEGER NOT NULL DEFAULT 0,
    -- Counts a person's changes to this pair.
    version INTEGER NOT NULL DEFAULT 0,
    -- Orders all changes in the review, so that a page can fetch only what is new.
    revision INTEGER NOT NULL
);
CREATE UNIQUE INDEX pairs_by_revision ON pairs (review, revision);
CREATE INDEX pairs_by_decision ON pairs (review, duplicate, decision);
PRAGMA user_version = {FORMAT};
COMMIT;
"""


def _connect(path: Path) -> sqlite3.Connection:
    connection = sqlite3.connect(path, check_same_thread=False)
    connection.row_factory = sqlite3.Row
    (found,) = connection.execute("PRAGMA user_version").fetchone()
    if found > FORMAT:
        connection.close()
        raise QgError(f"{path} has format {found}. Upgrade qgcore to open it.")
    connection.execute("PRAGMA journal_mode = WAL")
    connection.execute("PRAGMA foreign_keys = ON")
    # A deleted review's text should not linger in the file's free pages.
    connection.execute("PRAGMA secure_delete = ON")
    if not found:
        connection.executescript(_TABLES)
    return connection


class Database:
    def __init__(self, folder: Path) -> None:
        self.path = folder.absolute() / "reviews.sqlite3"
        self._turn = RLock()
        # A second server would resume the same documents, and add their pairs twice.
        self._ownership = FileLock(folder / "lock", timeout=0, thread_local=False)
        try:
            if not folder.is_dir():
                folder.mkdir(mode=0o700, parents=True)
                (folder / ".gitignore").write_text("*\n")
            self._ownership.acquire()
            try:
                self._connection = _connect(self.path)
            except BaseException:
                self._ownership.release()
                raise
        except Timeout as error:
            message = f"Another qg serve is using {folder}. Stop it, or pick another --store."
            raise QgError(message) from error
        except (OSError, sqlite3.Error) as error:
            message = f"{self.path}: cannot be opened ({error}). Pick another --store."
            raise QgError(message) from error

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        with self._turn, self._connection:
            yield self._connection

    def close(self) -> None:
        with self._turn:
            self._connection.close()
        self._ownership.release()
