import pytest

from qgcore.errors import QgError
from qgcore.scoring.constraints import constraint_rates

ENTITIES = {"third party", "opt-out", "child", "IP address", "children's act", ""}


@pytest.mark.parametrize(
    ("question", "rate"),
    [
        ("Is it a Third  Party?", 100),
        ("Is there an opt-out?", 100),
        ("Is my child's name kept?", 100),
        ("Do you log my ip address", 100),
        ("Does the Children’s Act apply?", 100),
        ("Is childhood a third of the party?", 0),
        ("Who is third, party or guest?", 0),
        ("", 0),
    ],
)
def test_c1_needs_a_whole_phrase(question, rate):
    assert constraint_rates([question], [ENTITIES], {})["c1"] == rate


def test_c1_uses_each_questions_own_entities():
    entities = [["Oslo"], ["Bergen"], []]
    assert constraint_rates(["Where is Oslo?"] * 3, entities, {}) == {"c1": 33.33, "c2": 100}


@pytest.mark.parametrize(
    ("question", "rate"),
    [("Do you You sell?", 0), ("Is it data data?", 0), ("Do you do it??", 100), ("No, no?", 100)],
)
def test_c2_forbids_a_word_twice_in_a_row(question, rate):
    assert constraint_rates([question], [()], {})["c2"] == rate


def test_c3_is_the_mean_of_equation_3():
    questions = ["Share with a third party?", "Do you share or share not?", "Is it shared?", ""]
    rates = constraint_rates(questions, [()] * 4, {"share": 1.0, "third party": 0.5})
    assert rates["c3"] == 100 * (1.5 / 2 + 1 / 2) / 4
    assert rates["c3_all"] == 25


@pytest.mark.parametrize(("questions", "message"), [(["Why?"], "1 questions but 0"), ([], "no q")])
def test_unscorable_input_is_refused(questions, message):
    with pytest.raises(QgError, match=message):
        constraint_rates(questions, [], {})
