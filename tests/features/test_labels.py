from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from qgcore.config.runs import View
from qgcore.domain import Cleanup
from qgcore.errors import QgError
from qgcore.features.labels import label_auxiliary
from qgcore.features.parser import shared_parser
from qgcore.features.vectors import word_vectors
from tests.builders import FIGURE_1, language, span_of


def parse(text, domain="general"):
    return next(shared_parser(language(domain)).parse([text]))


def labels(text, answer, question):
    passage, words = parse(text), shared_parser(language()).tokenize(question).words
    return " ".join(
        passage.words[t] for t in label_auxiliary(passage, span_of(text, answer), words)
    )


@pytest.mark.parametrize(
    "asking", [("Where", "New York's Colony Theatre"), ("When", "November 18, 1928")]
)
@pytest.mark.parametrize(
    ("subject", "expected"),
    [
        ("Disney's first successful film", "Disney first successful film released"),
        ("Mickey Mouse", "Mickey Mouse released"),
    ],
)
def test_figure_1(asking, subject, expected):
    assert labels(FIGURE_1, asking[1], f"{asking[0]} was {subject} released?") == expected


def test_one_word_of_an_entity_brings_all_of_it():
    text = "In 1903, Marie Curie won a prize."
    assert labels(text, "1903", "When was Curie honoured?") == "Marie Curie"


def test_auxiliary_verbs_function_words_and_the_answer_are_never_labelled():
    text = "The farmers have goats and do the work."
    assert labels(text, "goats", "What goats do the people have?") == ""


def test_the_answer_is_its_span_not_the_first_match():
    text = "Paris is old. The treaty was signed in Paris. It failed."
    start = text.rindex("Paris")
    shown = parse(text).source(View(input="sentence", controls=["answer"]), (start, start + 5))
    assert shown.text == "The treaty was signed in Paris."
    assert shown.answer == (25, 30)


def test_a_passage_only_model_is_shown_no_control():
    passage, view = parse(FIGURE_1), View(input="passage", controls=[])
    assert passage.source(view, (0, 6), [3]) == passage.source(view)


def test_a_domain_entity_is_one_token_and_spaces_are_none():
    passage = parse("We  share your Email Address\n\nwith third parties.", "privacy")
    assert passage.mentions() == ["Email Address", "third parties"]
    assert passage.words == ["We", "share", "your", "Email Address", "with", "third parties", "."]


CLEANUP = Cleanup(replacements={"info": "information", "parities": "parties"})


def test_cleanup_changes_whole_words_and_leaves_addresses():
    cleaned, _ = CLEANUP.apply("Info on parities: info@a.example, a.info, infographic, info.")
    assert cleaned == "Information on parties: info@a.example, a.info, infographic, information."


@settings(max_examples=60, deadline=None, derandomize=True, database=None)
@given(st.lists(st.sampled_from(["info", "Info", "parities", "é😀", "we"]), min_size=1), st.data())
def test_cleanup_moves_a_span_with_its_words(words, data):
    first = data.draw(st.integers(0, len(words) - 1))
    answer = " ".join(words[first : data.draw(st.integers(first + 1, len(words)))])
    start = sum(len(word) + 1 for word in words[:first])
    cleaned, (span,) = CLEANUP.apply(" ".join(words), [(start, start + len(answer))])
    assert cleaned[slice(*span)] == CLEANUP.apply(answer)[0]


def test_glove_text_files(tmp_path):
    path = tmp_path / "glove.txt"
    path.write_text("the 1 2\nthe end . 9 9\nParis 3 4\nthird 0 2\nparty 2 4\nbad 1 x\n")
    vectors = word_vectors(str(path), Counter(["The", "Paris", "third party", "absent"]))
    assert {word: list(vector) for word, vector in vectors.items()} == {
        "the": [1, 2],
        "paris": [3, 4],
        "third party": [1, 3],
    }
    with pytest.raises(QgError, match="line 6"):
        word_vectors(str(path), Counter(["bad"]))
