import pytest

from qgcore.features.parser import shared_parser
from qgcore.generation import Pair
from qgcore.generation.wording import flaw, without_near_duplicates
from qgcore.selection.answers import choose_answers
from qgcore.selection.auxiliary import choose_auxiliary
from qgcore.selection.tree import Tree
from tests.builders import FIGURE_1, language, span_of

PASSAGE = "Ada Verne built the Wend mill in 1850."


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("Who built the Wend mill?", None),
        ("Who built the Wend mill", "malformed"),
        ("Which old mill owner built the old mill?", "malformed"),
        ("Who built built the Wend mill?", "malformed"),
        ("Which Ada Verne built the mill?", "gave the answer away"),
        ("Who built the Adobe mill?", "named something that is not in the passage"),
        ("Who built the mill in 1950?", "named something that is not in the passage"),
        ("Who built it in 1850?", "did not stand alone"),
        ("Who built this old stone mill?", "did not stand alone"),
        ("What can you also use?", "did not stand alone"),
    ],
)
def test_flaws(question, expected):
    assert flaw(question, "Ada Verne", PASSAGE) == expected


def test_near_duplicates_go_and_variants_stay():
    questions = [
        "Who built the old Wend mill in 1850?",
        "In 1850, who built the old Wend mill?",
        "Who built the Wend mill in 1850?",
        "Who founded the village?",
    ]
    pairs = [Pair("a", "", PASSAGE, question, "Ada Verne", 0, (), 1) for question in questions]
    assert without_near_duplicates(pairs, variants=1) == [pairs[0], pairs[3]]
    assert without_near_duplicates(pairs, variants=2) == [pairs[0], *pairs[2:]]


def tree_of(text):
    return Tree(next(shared_parser(language()).parse([text])))


def options(text, answer):
    tree = tree_of(text)
    found = choose_auxiliary(tree, span_of(text, answer))
    return [" ".join(tree.passage.words[token] for token in tokens) for tokens in found]


def test_dates_and_reasons_are_answers_but_questions_and_fragments_hold_none():
    text = "The path closed in 1850 because puffins nest there each year. Was it built in 1700?"
    assert choose_answers(tree_of(text))[0] == span_of(text, "1850")
    reason = "The path is closed because puffins nest beside it."
    assert choose_answers(tree_of(reason)) == [span_of(reason, "because puffins nest beside it")]
    assert choose_answers(tree_of("Was it built in 1700?")) == []


def test_variants_follow_figure_1():
    first, second, *_ = options(FIGURE_1, "November 18, 1928")
    assert first == "Disney first successful film released"
    assert second == "Mickey Mouse released"


def test_a_pronoun_brings_what_it_stands_for():
    assert (
        "Marie Curie" in options("Marie Curie studied physics. She won a prize in 1903.", "1903")[0]
    )
