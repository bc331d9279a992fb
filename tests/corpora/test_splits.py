from collections import Counter
from hashlib import sha256

from qgcore.corpora.splits import assign_splits


def rows(count, split="train"):
    return [
        {"id": f"q{n:x}", "split": split, "passage_id": sha256(bytes(n // 2)).hexdigest()[:16]}
        for n in range(count)
    ]


def splits(some, rule):
    assign_splits(some, rule)
    return [row["split"] for row in some]


def test_dev_ids_that_end_in_an_odd_hex_digit_are_test():
    assert splits(rows(16, "dev"), "halve-dev") == ["dev", "test"] * 8
    assert set(splits(rows(16), "halve-dev")) == {"train"}


def test_the_shuffled_split_is_80_10_10_and_repeatable():
    assert Counter(splits(rows(200), "shuffled")) == {"train": 160, "dev": 20, "test": 20}
    assert splits(rows(200), "shuffled") == splits(rows(200), "shuffled")


def test_a_passage_has_one_split_and_keeps_it_as_the_set_grows():
    few, many = splits(rows(200), "by-passage"), splits(rows(400), "by-passage")
    assert few[::2] == few[1::2]
    assert few == many[:200]
    assert set(few) == {"train", "dev", "test"}
