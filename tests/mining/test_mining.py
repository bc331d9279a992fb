import random
import re
import tracemalloc
from fractions import Fraction
from itertools import combinations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from qgcore.errors import QgError
from qgcore.mining.choice import choose_itemset
from qgcore.mining.itemsets import mine

TERMS = ["ad", "cookie", "email", "share", "third party", "visit"]
baskets = st.lists(st.lists(st.sampled_from(TERMS), max_size=8), min_size=1, max_size=20)
twentieths = st.integers(1, 20).map(lambda n: Fraction(n, 20))
seeded = settings(derandomize=True, deadline=None, max_examples=80)


def share(items, transactions):
    return Fraction(sum(set(items) <= set(terms) for terms in transactions), len(transactions))


def brute_force(transactions, support, confidence, max_length):
    itemsets = {
        items: share(items, transactions)
        for length in range(1, max_length + 1)
        for items in combinations(TERMS, length)
        if share(items, transactions) >= support
    }
    rules = {}
    for items, both in itemsets.items():
        for length in range(1, len(items)):
            for left in combinations(items, length):
                right = tuple(item for item in items if item not in left)
                if (certainty := both / itemsets[left]) >= confidence:
                    rules[left, right] = (both, certainty, certainty / itemsets[right])
    return itemsets, rules


@seeded
@given(baskets, twentieths, twentieths, st.integers(1, 5))
def test_mining_agrees_with_brute_force(transactions, support, confidence, max_length):
    itemsets, rules = brute_force(transactions, support, confidence, max_length)
    mined = mine(transactions, float(support), float(confidence), max_length, memory_mb=64)

    assert mined.itemsets.to_numpy().tolist() == [
        [list(items), float(itemsets[items])]
        for items in sorted(itemsets, key=lambda items: (-itemsets[items], items))
    ]
    assert mined.rules.to_numpy().tolist() == [
        [*map(list, rule), *(pytest.approx(float(metric)) for metric in rules[rule])]
        for rule in sorted(rules, key=lambda rule: (-rules[rule][1], rule))
    ]


@seeded
@given(baskets, baskets, twentieths)
def test_the_choice_agrees_with_brute_force(passages, questions, confidence):
    itemsets, rules = brute_force(passages, Fraction(1, 5), confidence, 3)
    candidates = sorted({tuple(sorted(left + right)) for left, right in rules})
    best = max(candidates, key=lambda items: (share(items, questions), itemsets[items]), default=())
    shares = {term: share([term], questions) for term in best}
    expected = {
        term: round(float(shares[term] / max(shares.values())), 4) if any(shares.values()) else 1
        for term in best
    }
    mined = mine(passages, 0.2, float(confidence), 3, memory_mb=64)
    assert choose_itemset(mined, questions, None) == expected


def test_questions_outrank_passage_support_and_an_override_outranks_both():
    mined = mine([["ad", "cookie"]] * 3 + [["email", "share"]] * 2, 0.2, 0.9, 2, memory_mb=64)
    questions = [["email", "share"], ["share"], ["share"], ["ad"]]
    assert choose_itemset(mined, questions, None) == {"email": 0.3333, "share": 1.0}
    assert choose_itemset(mined, questions, {"visit": 0.5}) == {"visit": 0.5}


def test_an_itemset_exactly_on_the_support_is_kept():
    mined = mine([["ad", "cookie"]] * 7 + [[]] * 93, 0.07, 1.0, 2, memory_mb=64)
    assert (len(mined.itemsets), len(mined.rules)) == (3, 2)


@pytest.mark.parametrize("transactions", [[], [[]], [["ad"], ["cookie"]]])
def test_nothing_frequent_gives_empty_tables(transactions):
    mined = mine(transactions, 0.9, 0.5, 3, memory_mb=64)
    assert mined.itemsets.empty and mined.rules.empty
    assert list(mined.itemsets) == ["items", "support"]
    assert list(mined.rules) == ["antecedent", "consequent", "support", "confidence", "lift"]
    assert choose_itemset(mined, [["ad"]], None) == {}


@pytest.mark.parametrize("max_length", [3, 30])
def test_too_low_a_support_is_refused_and_the_advised_one_fits(max_length):
    words = [f"word{rank}" for rank in range(2000)]
    zipf = [1 / (rank + 2) for rank in range(2000)]
    choices = random.Random(0).choices
    transactions = [choices(words, zipf, k=40) for _ in range(500)]
    memory_mb = 16

    tracemalloc.start()
    try:
        with pytest.raises(QgError, match="memory_mb") as refusal:
            mine(transactions, 1e-6, 0.0, max_length, memory_mb)
        advised = float(re.search(r"A support of ([\d.]+) would fit", str(refusal.value))[1])
        mine(transactions, advised, 0.0, max_length, memory_mb)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert memory_mb / 4 < peak / 2**20 < memory_mb


def test_identical_long_passages_fit_at_no_support():
    with pytest.raises(QgError, match="No support would fit"):
        mine([[f"word{n}" for n in range(200)]] * 5, 0.5, 0.5, 100, memory_mb=512)


def test_a_support_of_zero_is_refused():
    with pytest.raises(QgError, match="support=0"):
        mine([["ad"]], 0, 0.5, 3, memory_mb=64)
