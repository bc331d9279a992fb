"""Which itemset C3 rewards, and with what weights. The paper leaves both to experiment."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence

from qgcore.mining.itemsets import Mined


def choose_itemset(
    mined: Mined,
    question_terms: Sequence[Collection[str]],
    override: Mapping[str, float] | None,
) -> dict[str, float]:
    """C3's terms with their weights in 0..1: `override` if given, and `{}` if there is no rule.

    Of the rules' itemsets, take the one that most train questions hold whole. Ties go to the
    higher passage support, then to the first in alphabetical order. A term's weight is its share
    of the train questions over the largest such share in the itemset. If no question holds any of
    the terms, their shares are equal and each weighs 1.
    """
    if override is not None:
        return dict(override)
    rules = mined.rules[["antecedent", "consequent", "support"]].itertuples(index=False)
    supports = {tuple(sorted([*left, *right])): support for left, right, support in rules}
    if not supports:
        return {}

    holders: defaultdict[str, set[int]] = defaultdict(set)
    for number, terms in enumerate(question_terms):
        for term in terms:
            holders[term].add(number)

    def rank(itemset: tuple[str, ...]) -> tuple[int, float, tuple[str, ...]]:
        holding_all = set.intersection(*sorted((holders[term] for term in itemset), key=len))
        return -len(holding_all), -supports[itemset], itemset

    counts = {term: len(holders[term]) for term in min(supports, key=rank)}
    largest = max(counts.values())
    return {term: round(count / largest, 4) if largest else 1.0 for term, count in counts.items()}
