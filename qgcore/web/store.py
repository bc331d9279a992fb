"""Reviews, their passages and their pairs. Each change is on disk when its method returns."""

import json
from collections.abc import Collection, Sequence
from sqlite3 import Connection, Row

from qgcore.errors import QgError
from qgcore.generation import Pair, Passage
from qgcore.web.database import Database
from qgcore.web.rows import encode_edit, encode_original, file_pair, shown_pair
from qgcore.web.schemas import (
    Changes,
    Decision,
    NewPair,
    PairChange,
    Review,
    ReviewPair,
    ReviewPassage,
    State,
)
from qgcore.web.uploads import Upload

PAGE_SIZE = 1000
_PAIRS = """
    SELECT pairs.*, source, section, text FROM pairs
    JOIN passages ON passages.review = pairs.review AND number = passage
    WHERE pairs.review = ?
"""
_NEXT_REVISION = "(SELECT coalesce(max(revision), 0) + 1 FROM pairs WHERE review = :review)"


class NotFoundError(QgError):
    pass


class ConflictError(QgError):
    def __init__(self, pair: ReviewPair) -> None:
        super().__init__("This pair was changed in another tab, so your change was not saved.")
        self.pair = pair


def _review(db: Connection, review: int) -> Review:
    row = db.execute("SELECT * FROM reviews WHERE id = ?", [review]).fetchone()
    if row is None:
        raise NotFoundError(f"There is no review {review}. It may have been deleted.")
    counts = db.execute(
        "SELECT decision, count(*) FROM pairs WHERE review = ? AND duplicate = 0 GROUP BY 1",
        [review],
    )
    all_counts = {"undecided": 0, "kept": 0, "rejected": 0} | dict(counts.fetchall())
    decoded = {"notes": json.loads(row["notes"]), "counts": all_counts}
    return Review.model_validate(dict(row) | decoded)


def _pair(db: Connection, review: int, pair: int | None) -> Row:
    row = db.execute(f"{_PAIRS} AND id = ?", [review, pair]).fetchone()
    if row is None:
        raise NotFoundError(f"Review {review} has no pair {pair}. It may have been deleted.")
    return row


def _encoded(pairs: Sequence[Pair], numbers: dict[Passage, int]) -> list[tuple[int, str]]:
    return [(numbers[Passage(p.source, p.section, p.passage)], encode_original(p)) for p in pairs]


def _insert(db: Connection, review: int, originals: list[tuple[int, str]]) -> None:
    db.executemany(
        "INSERT INTO pairs (review, passage, original, revision) "
        f"VALUES (:review, :passage, :original, {_NEXT_REVISION})",
        ({"review": review, "passage": n, "original": original} for n, original in originals),
    )


class Store(Database):
    def create(self, upload: Upload, model: str) -> Review:
        originals = _encoded(upload.pairs, {p: n for n, p in enumerate(upload.passages)})
        total = len(upload.passages)
        start = (None, "done", total) if upload.pairs else (model, "generating", 0)
        with self._transaction() as db:
            inserted = db.execute(
                "INSERT INTO reviews (name, notes, passages, model, state, passages_done) "
                "VALUES (?, ?, ?, ?, ?, ?)",
                [upload.name, json.dumps(upload.notes), total, *start],
            )
            review = inserted.lastrowid or 0
            db.executemany(
                "INSERT INTO passages VALUES (?, ?, ?, ?, ?)",
                ((review, n, p.source, p.section, p.text) for n, p in enumerate(upload.passages)),
            )
            _insert(db, review, originals)
            return _review(db, review)

    def review(self, review: int) -> Review:
        with self._transaction() as db:
            return _review(db, review)

    def reviews(self, state: State | None = None) -> list[Review]:
        """Newest first."""
        with self._transaction() as db:
            query = "SELECT id FROM reviews WHERE state = coalesce(?, state) ORDER BY id DESC"
            return [_review(db, row["id"]) for row in db.execute(query, [state]).fetchall()]

    def delete(self, review: int) -> None:
        with self._transaction() as db:
            _review(db, review)
            db.execute("DELETE FROM reviews WHERE id = ?", [review])

    def set_state(self, review: int, state: State, error: str | None = None) -> None:
        """A review that is done stays done."""
        with self._transaction() as db:
            query = "UPDATE reviews SET state = ?, error = ? WHERE id = ? AND state != 'done'"
            db.execute(query, [state, error, review])

    def passages(self, review: int, start: int, count: int = PAGE_SIZE) -> list[ReviewPassage]:
        with self._transaction() as db:
            _review(db, review)
            rows = db.execute(
                "SELECT number, source, section, text FROM passages "
                "WHERE review = ? AND number >= ? ORDER BY number LIMIT ?",
                [review, start, count],
            )
            return [ReviewPassage(**row) for row in rows]

    def changes(self, review: int, since: int) -> Changes:
        with self._transaction() as db:
            summary = _review(db, review)
            query = f"{_PAIRS} AND revision > ? ORDER BY revision LIMIT ?"
            rows = db.execute(query, [review, since, PAGE_SIZE]).fetchall()
        return Changes(
            review=summary,
            pairs=[shown_pair(row) for row in rows],
            revision=rows[-1]["revision"] if rows else since,
            more=len(rows) == PAGE_SIZE,
        )

    def add_generated(
        self, review: int, piece: Sequence[ReviewPassage], pairs: Sequence[Pair]
    ) -> None:
        """Pairs and progress are saved together, so a restart neither repeats nor skips any."""
        originals = _encoded(pairs, {Passage(p.source, p.section, p.text): p.number for p in piece})
        with self._transaction() as db:
            _review(db, review)
            _insert(db, review, originals)
            query = "UPDATE reviews SET passages_done = ? WHERE id = ?"
            db.execute(query, [piece[-1].number + 1, review])

    def generated(self, review: int) -> dict[int, Pair]:
        """By id, as the model made them, with near duplicates and without anyone's edits."""
        with self._transaction() as db:
            rows = db.execute(f"{_PAIRS} AND original NOTNULL ORDER BY id", [review]).fetchall()
        return {row["id"]: file_pair(row, as_generated=True) for row in rows}

    def mark_duplicates(self, review: int, duplicates: Collection[int]) -> None:
        """Hide exactly these pairs, except that one a person has touched is never hidden."""
        with self._transaction() as db:
            query = "SELECT id, duplicate FROM pairs WHERE review = ? AND version = 0"
            rows = db.execute(query, [review]).fetchall()
            db.executemany(
                f"UPDATE pairs SET duplicate = NOT duplicate, revision = {_NEXT_REVISION} "
                "WHERE id = :id",
                (
                    {"review": review, "id": row["id"]}
                    for row in rows
                    if row["duplicate"] != (row["id"] in duplicates)
                ),
            )

    def add_pair(self, review: int, new: NewPair) -> ReviewPair:
        passages = self.passages(review, new.passage, 1)
        if not passages:
            raise NotFoundError(f"Review {review} has no passage {new.passage}.")
        edit = encode_edit(new.content, passages[0].text, None)
        with self._transaction() as db:
            _review(db, review)
            inserted = db.execute(
                "INSERT INTO pairs (review, passage, edit, decision, version, revision) "
                f"VALUES (:review, :passage, :edit, 'kept', 1, {_NEXT_REVISION})",
                {"review": review, "passage": new.passage, "edit": edit},
            )
            return shown_pair(_pair(db, review, inserted.lastrowid))

    def change_pair(self, review: int, pair: int, change: PairChange) -> ReviewPair:
        with self._transaction() as db:
            row = _pair(db, review, pair)
            if row["version"] != change.version:
                raise ConflictError(shown_pair(row))
            values = dict(row) | {"decision": change.decision or row["decision"]}
            if change.content:
                values["edit"] = encode_edit(change.content, row["text"], row["original"])
            db.execute(
                "UPDATE pairs SET edit = :edit, decision = :decision, duplicate = 0, "
                f"version = version + 1, revision = {_NEXT_REVISION} WHERE id = :id",
                values,
            )
            return shown_pair(_pair(db, review, pair))

    def pairs(self, review: int, decisions: Collection[Decision]) -> list[Pair]:
        """Best first, as `qg generate` writes them."""
        with self._transaction() as db:
            rows = db.execute(f"{_PAIRS} AND duplicate = 0 ORDER BY id", [review]).fetchall()
        chosen = (file_pair(row) for row in rows if row["decision"] in decisions)
        return sorted(chosen, key=lambda pair: -pair.score)
