"""Apriori and association rules over passages' terms."""

import math
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from decimal import ROUND_CEILING, Context
from typing import Any

import numpy as np
import pandas as pd
from mlxtend.frequent_patterns import apriori, association_rules

from qgcore.errors import QgError
from qgcore.mining.budget import affordable_count

_ITEMSET_COLUMNS = {"items": object, "support": float}
_RULE_METRICS = ["support", "confidence", "lift"]
_RULE_COLUMNS = {"antecedent": object, "consequent": object} | dict.fromkeys(_RULE_METRICS, float)
# Keeps what lies exactly on a threshold: in floats, 0.07 * 100 is more than 7.
_TOLERANCE = 1e-9


@dataclass(frozen=True)
class Mined:
    """Every set of items is a sorted list of strings. Ties are in alphabetical order."""

    itemsets: pd.DataFrame  # items, support; by falling support
    rules: pd.DataFrame  # antecedent, consequent, support, confidence, lift; by falling confidence


def mine(
    transactions: Sequence[Collection[str]],
    support: float,
    confidence: float,
    max_length: int,
    memory_mb: int,
) -> Mined:
    """The itemsets of up to `max_length` items that reach `support`, and their confident rules.

    `memory_mb` bounds what mining takes on top of the transactions themselves.
    """
    if not (0 < support <= 1 and 0 <= confidence <= 1 and max_length >= 1 and memory_mb >= 1):
        raise QgError(
            "Mining needs 0 < support <= 1, 0 <= confidence <= 1, max_length >= 1 and "
            f"memory_mb >= 1, but got {support=}, {confidence=}, {max_length=}, {memory_mb=}."
        )
    total = len(transactions)
    min_count = max(1, math.ceil(support * total - _TOLERANCE))
    postings = _frequent_postings(transactions, min_count)
    if not postings:
        return Mined(_frame([], _ITEMSET_COLUMNS), _frame([], _RULE_COLUMNS))

    affordable = affordable_count(list(postings.values()), total, min_count, max_length, memory_mb)
    if affordable > min_count:
        raise QgError(
            f"Mining {total:,} passages at support {support:g} and max_length {max_length} could "
            f"need more than memory_mb ({memory_mb} MB). {_advice(affordable, total)}"
        )

    frequent = apriori(
        _one_hot(postings, total),
        min_support=(min_count - 0.5) / total,
        use_colnames=True,
        max_len=max_length,
        low_memory=True,
    )
    return Mined(_itemsets(frequent), _rules(frequent, confidence))


def _frequent_postings(
    transactions: Sequence[Collection[str]], min_count: int
) -> dict[str, list[int]]:
    """For each frequent item, the numbers of the transactions that hold it."""
    postings = defaultdict(list)
    for row, items in enumerate(transactions):
        for item in set(items):
            postings[item].append(row)
    return {item: postings[item] for item in sorted(postings) if len(postings[item]) >= min_count}


def _advice(affordable: int, total: int) -> str:
    if affordable > total:
        return "No support would fit: lower max_length or raise memory_mb."
    support = Context(prec=2, rounding=ROUND_CEILING).divide(affordable, total)
    return f"A support of {support:f} would fit. Or lower max_length, or raise memory_mb."


def _one_hot(postings: Mapping[str, list[int]], total: int) -> pd.DataFrame:
    table = np.zeros((total, len(postings)), dtype=bool)
    for column, rows in enumerate(postings.values()):
        table[rows, column] = True
    return pd.DataFrame(table, columns=list(postings), copy=False)


def _itemsets(frequent: pd.DataFrame) -> pd.DataFrame:
    rows = zip(map(sorted, frequent["itemsets"]), frequent["support"], strict=True)
    return _frame(sorted(rows, key=lambda row: (-row[1], row[0])), _ITEMSET_COLUMNS)


def _rules(frequent: pd.DataFrame, confidence: float) -> pd.DataFrame:
    rules = association_rules(
        frequent,
        metric="confidence",
        min_threshold=confidence - _TOLERANCE,
        return_metrics=_RULE_METRICS,
    )
    rows: list[tuple[Any, ...]] = [
        (sorted(antecedent), sorted(consequent), *metrics)
        for antecedent, consequent, *metrics in rules.itertuples(index=False)
    ]
    rows.sort(key=lambda row: (-round(row[3], 12), row[0], row[1]))
    return _frame(rows, _RULE_COLUMNS)


def _frame(rows: Sequence[tuple[Any, ...]], columns: Mapping[str, type]) -> pd.DataFrame:
    return pd.DataFrame(rows, columns=list(columns)).astype(columns)
