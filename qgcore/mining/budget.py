"""The lowest support at which mining fits in memory, found without building any itemset."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

# Peak bytes in mlxtend and our tables, measured and rounded up.
_BYTES_PER_ITEMSET = 1000
_BYTES_PER_RULE = 1000
_BYTES_PER_CELL = 3  # the one-hot table, and the two slices that Apriori takes of it


class _Budget:
    """Raises `min_count` until the itemsets charged so far that still reach it are affordable."""

    def __init__(self, min_count: int, transactions: int, limit_bytes: int) -> None:
        self.min_count = min_count
        self._limit_bytes = limit_bytes
        self._spent_bytes = 0
        self._bytes_by_count = np.zeros(transactions + 1, dtype=np.int64)

    def charge(self, counts: NDArray[np.int64], bytes_each: int) -> None:
        frequent = counts[counts >= self.min_count]
        np.add.at(self._bytes_by_count, frequent, bytes_each)
        self._spent_bytes += len(frequent) * bytes_each
        while self._spent_bytes > self._limit_bytes:
            self._spent_bytes -= int(self._bytes_by_count[self.min_count])
            self.min_count += 1


def affordable_count(
    postings: Sequence[Sequence[int]],
    transactions: int,
    min_count: int,
    max_length: int,
    memory_mb: int,
) -> int:
    """The lowest count, from `min_count` up, whose itemsets and rules fit in `memory_mb`.

    `postings` holds the transaction numbers of each item. Itemsets are counted exactly, on bit
    sets. The commonest go first, so a hopeless `min_count` rises early and prunes the rest.
    Every possible rule is assumed to reach the confidence.
    """
    budget = _Budget(min_count, transactions, memory_mb * 2**20)
    postings = sorted(postings, key=len, reverse=True)
    counts = np.array([len(rows) for rows in postings], dtype=np.int64)
    budget.charge(counts, _BYTES_PER_ITEMSET + _BYTES_PER_CELL * transactions)

    counts = counts[counts >= budget.min_count]
    bits = np.zeros((len(counts), -(-transactions // 64)), dtype=np.uint64)
    for item in range(len(counts)):
        present = np.zeros(64 * bits.shape[1], dtype=bool)
        present[postings[item]] = True
        bits[item] = np.packbits(present).view(np.uint64)

    def charge_unions(bits: NDArray[np.uint64], counts: NDArray[np.int64], length: int) -> None:
        """The rows are itemsets of `length` - 1 items that differ in one, commonest first."""
        if length > max_length:
            return
        bytes_each = _BYTES_PER_ITEMSET + _BYTES_PER_RULE * (2**length - 2)
        for row in range(1, len(counts)):
            if counts[row] < budget.min_count:
                break
            # Most of a rare itemset's bits are 0, and those columns can be dropped for good.
            columns = np.flatnonzero(bits[row])
            unions = bits[:row].take(columns, axis=1)
            unions &= bits[row, columns]
            union_counts = np.bitwise_count(unions).sum(axis=1, dtype=np.int64)
            budget.charge(union_counts, bytes_each)
            frequent = np.flatnonzero(union_counts >= budget.min_count)
            frequent = frequent[np.argsort(-union_counts[frequent])]
            charge_unions(unions[frequent], union_counts[frequent], length + 1)

    charge_unions(bits, counts, 2)
    return budget.min_count
