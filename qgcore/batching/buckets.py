"""Batches of like length."""

from collections.abc import Sequence
from random import Random
from typing import TypeVar

T = TypeVar("T")
# Sorting only within pools keeps the batches different from one epoch to the next.
_BATCHES_PER_POOL = 100
_BATCHES_PER_BAND = 4
# Roughly what a second pass through a model costs, in source tokens.
_PASS_COST = 400


def chunks(items: Sequence[T], size: int) -> list[list[T]]:
    return [list(items[start : start + size]) for start in range(0, len(items), size)]


def sorted_batches(lengths: Sequence[int], size: int) -> list[list[int]]:
    return chunks(sorted(range(len(lengths)), key=lengths.__getitem__), size)


def shuffled_batches(lengths: Sequence[tuple[int, int]], size: int, rng: Random) -> list[list[int]]:
    """Each index once, given (source, target) lengths: banded by source, then sorted by target."""
    batches = []
    for pool in chunks(rng.sample(range(len(lengths)), len(lengths)), size * _BATCHES_PER_POOL):
        pool.sort(key=lambda index: lengths[index][0])
        for band in chunks(pool, size * _BATCHES_PER_BAND):
            batches += chunks(sorted(band, key=lambda index: lengths[index][1]), size)
    rng.shuffle(batches)
    return batches


def without_outliers(lengths: Sequence[int]) -> list[list[int]]:
    """A batch's indices in parts, split wherever that saves more padding than a pass costs."""
    order = sorted(range(len(lengths)), key=lambda index: -lengths[index])
    parts = []
    while order:
        savings = [(lengths[order[0]] - lengths[i]) * (len(order) - n) for n, i in enumerate(order)]
        cut = savings.index(max(savings)) if max(savings) > _PASS_COST else len(order)
        parts.append(order[:cut])
        order = order[cut:]
    return parts
