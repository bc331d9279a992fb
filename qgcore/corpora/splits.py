"""The rules that put each question in train, dev or test."""

import random
from typing import Any

from qgcore.errors import QgError

Rows = list[dict[str, Any]]
_HELD_OUT = 0.1
_SHUFFLE_SEED = 0


def _halve_dev(rows: Rows) -> None:
    """SQuAD's test set is hidden, so dev ids that end in an odd hex digit stand in for it."""
    for row in rows:
        if row["split"] == "dev" and row["id"][-1:].lower() in set("13579bdf"):
            row["split"] = "test"


def _shuffle(rows: Rows) -> None:
    """Lamba and Hsu's 80/10/10 over questions, which puts most test passages in train too."""
    shuffled = random.Random(_SHUFFLE_SEED).sample(rows, len(rows))
    held = round(len(rows) * _HELD_OUT)
    for place, row in enumerate(shuffled):
        row["split"] = "test" if place < held else "dev" if place < 2 * held else "train"


def _by_passage(rows: Rows) -> None:
    """About 80/10/10 by the passage's hash, so a passage keeps its split as the set grows."""
    ids = sorted({row["passage_id"] for row in rows})
    if len(ids) < 3:
        raise QgError(f"Splitting by passage needs at least 3 passages; there are {len(ids)}.")
    for row in rows:
        position = int(row["passage_id"], 16) / 16 ** len(row["passage_id"])
        if row["passage_id"] == ids[0]:
            row["split"] = "dev"
        elif row["passage_id"] == ids[-1]:
            row["split"] = "test"
        else:
            is_test = position > 1 - _HELD_OUT
            row["split"] = "dev" if position < _HELD_OUT else "test" if is_test else "train"


def assign_splits(rows: Rows, rule: str) -> None:
    """Change each row's `split`, which starts as the role of the file that it came from."""
    if rule != "files":
        {"halve-dev": _halve_dev, "shuffled": _shuffle, "by-passage": _by_passage}[rule](rows)
