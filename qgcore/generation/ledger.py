"""What is known about each document of a dataset, in SQLite, so that memory stays flat."""

import json
import sqlite3
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from qgcore.documents.pairs import Pair
from qgcore.errors import QgError

FORMAT = 1
DOCUMENTS_PER_PART = 128
_NAMES_LISTED = 50

# A row is never deleted, so a document keeps its id, and with it its Parquet part, for good.
# `pairs` is null unless the document is in the dataset. `change` is null once it is published.
_TABLES = f"""
pragma user_version = {FORMAT};
pragma journal_mode = truncate;
create table if not exists documents (
    id integer primary key, path blob not null unique, stamp text, digest text, recipe text,
    problem text, change text, count integer not null default 0, pairs blob
);
create index if not exists unpublished on documents (id) where change is not null;
create temp table seen (
    path blob primary key, identity text unique, stamp text, error text
) without rowid;
"""
_GONE = "digest is not null and path not in (select path from seen)"
_TROUBLE = """
select coalesce(error, problem) from seen left join documents using (path)
where coalesce(error, problem) is not null and pairs is {} null order by path
"""


@dataclass(frozen=True)
class Entry:
    """A file as it was read. `path` is bytes because a name need not be valid Unicode."""

    path: bytes
    stamp: str
    digest: str
    recipe: str


@dataclass(frozen=True)
class Listing:
    count: int
    first: list[str]


class Ledger:
    def __init__(self, path: Path) -> None:
        self._db = sqlite3.connect(path)
        if self._one("pragma user_version")[0] > FORMAT:
            raise QgError(f"{path} was written by a later qgcore. Upgrade to update it.")
        self._db.executescript(_TABLES)

    def close(self) -> None:
        self._db.close()

    def _one(self, query: str, *values: object) -> Any:
        return self._db.execute(query, values).fetchone()

    def see(self, path: bytes, identity: str | None, stamp: str) -> None:
        """Note that a file is in the folder. A second name for the same file is ignored."""
        self._db.execute(
            "insert or ignore into seen values (?, ?, ?, null)", (path, identity, stamp)
        )

    def seen_count(self) -> int:
        return self._one("select count(*) from seen")[0]

    def has_documents_under(self, folder: bytes) -> bool:
        query = "select 1 from documents where path > ? and path < ? and pairs is not null"
        # "0" is the byte after "/".
        return bool(self._one(query, folder + b"/", folder + b"0"))

    def suspects(self, recipe: str) -> Iterator[tuple[bytes, str]]:
        """The path and stamp of each file that may need work."""
        query = """
            select seen.path, seen.stamp from seen left join documents using (path)
            where seen.path > ? and (documents.stamp is not seen.stamp or recipe is not ?)
            order by seen.path limit 1000
        """
        after = b""
        while page := self._db.execute(query, (after, recipe)).fetchall():
            yield from page
            after = page[-1][0]

    def restamp(self, entry: Entry) -> bool:
        """True if the file was only touched, and so needs no work."""
        query = """
            update documents set stamp = :stamp
            where path = :path and digest = :digest and recipe = :recipe
        """
        return bool(self._db.execute(query, vars(entry)).rowcount)

    def record_error(self, path: bytes, message: str) -> None:
        """The file could not be opened. That may pass, so the next update tries again."""
        self._db.execute("update seen set error = ? where path = ?", (message, path))

    def _record(self, entry: Entry, assignments: str, **values: object) -> None:
        with self._db:
            self._db.execute("insert or ignore into documents (path) values (?)", (entry.path,))
            self._db.execute(
                "update documents set stamp = :stamp, digest = :digest, recipe = :recipe, "
                f"{assignments} where path = :path",
                vars(entry) | values,
            )

    def record_problem(self, entry: Entry, message: str) -> None:
        """The content is unusable. Pairs from earlier content stay."""
        self._record(entry, "problem = :problem", problem=message)

    def record_pairs(self, entry: Entry, pairs: Sequence[Pair]) -> None:
        self._record(
            entry,
            """problem = null, count = :count, pairs = :pairs, change = case
                when pairs is null or change = 'added' then 'added'
                when digest != :digest or change = 'changed' then 'changed'
                else 'redone' end""",
            count=len(pairs),
            pairs=zlib.compress(json.dumps([vars(pair) for pair in pairs]).encode()),
        )

    def remove_unseen(self) -> None:
        with self._db:
            self._db.execute(f"""
                update documents set stamp = null, digest = null, problem = null, count = 0,
                    change = iif(pairs is null, change, 'removed'), pairs = null
                where {_GONE}
            """)

    def parts(self) -> range:
        last = self._one("select coalesce(max(id), 0) from documents")[0]
        return range(last // DOCUMENTS_PER_PART + 1)

    def unpublished_parts(self) -> set[int]:
        query = "select distinct id / ? from documents where change is not null"
        return {part for (part,) in self._db.execute(query, (DOCUMENTS_PER_PART,))}

    def pairs_of(self, part: int) -> Iterator[list[Pair]]:
        """The pairs of each of a part's documents."""
        query = "select pairs from documents where id >= ? and id < ? and count order by id"
        bounds = (part * DOCUMENTS_PER_PART, (part + 1) * DOCUMENTS_PER_PART)
        for (packed,) in self._db.execute(query, bounds):
            yield [Pair(**row) for row in json.loads(zlib.decompress(packed))]

    def mark_published(self) -> None:
        with self._db:
            self._db.execute("update documents set change = null where change is not null")

    def totals(self) -> tuple[int, int]:
        """How many documents and pairs the dataset has."""
        return self._one(
            "select count(*), coalesce(sum(count), 0) from documents where pairs is not null"
        )

    def _listing(self, query: str, *values: object) -> Listing:
        first = [text for (text,) in self._db.execute(f"{query} limit {_NAMES_LISTED}", values)]
        return Listing(
            self._one(f"select count(*) from ({query})", *values)[0],
            [text.decode(errors="replace") if isinstance(text, bytes) else text for text in first],
        )

    def unpublished(self, change: str) -> Listing:
        query = "select path from documents where change is not null and change = ? order by id"
        return self._listing(query, change)

    def unusable(self, with_pairs: bool) -> Listing:
        return self._listing(_TROUBLE.format("not" if with_pairs else ""))
