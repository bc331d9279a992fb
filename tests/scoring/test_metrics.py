import subprocess
import sys

import pytest
import sacrebleu
from hypothesis import given, settings
from hypothesis import strategies as st
from pycocoevalcap.bleu.bleu import Bleu
from pycocoevalcap.rouge.rouge import Rouge

from qgcore.errors import QgError
from qgcore.overlap import tokenize
from qgcore.scoring.metrics import score_questions
from qgcore.scoring.rouge import rouge_l

PREDICTIONS = [
    "Who built the Old Mill in 1,204?",
    "WHAT does the keeper's log record?",
    "",
    "Why did the well-\nknown bridge &amp; road close?",
    "who built the old mill in 1,204 ?",
]
REFERENCES = [
    "Who built the old mill?",
    "What is recorded in the keeper's log?",
    "When did it open?",
    "Why was the bridge & road closed?",
    "In what year was the old mill built?",
]


def test_tokens_are_lower_cased_13a():
    assert tokenize("Is Ana's 3.5-ton\nboat ||| here?") == [
        *("is", "ana's", "3.5", "-", "ton", "boat", "|", "|", "|", "here", "?")
    ]


@pytest.mark.parametrize("order", [1, 2, 3, 4])
@pytest.mark.parametrize("part", [slice(None), slice(1, 2)], ids=["all", "smoothed"])
def test_bleu_agrees_with_sacrebleu(order, part):
    predictions, references = PREDICTIONS[part], REFERENCES[part]
    metric = sacrebleu.BLEU(lowercase=True, max_ngram_order=order)
    expected = metric.corpus_score(predictions, [references]).score
    scores = score_questions(predictions, references, meteor=False)
    assert scores[f"bleu{order}"] == round(expected, 2)


def test_bleu4_is_corpus_bleu():
    expected = sacrebleu.corpus_bleu(PREDICTIONS, [REFERENCES], lowercase=True).score
    assert score_questions(PREDICTIONS, REFERENCES, meteor=False)["bleu4"] == round(expected, 2)


@pytest.mark.parametrize("sentences", [None, ["The mill.", "Log", "b", "log ", "the MILL."]])
def test_both_protocols_agree_with_coco_caption_on_the_same_tokens(sentences):
    groups = [[0, 4], [1, 3], [2]] if sentences else [[n] for n in range(5)]
    references = {g[0]: [" ".join(tokenize(REFERENCES[n])) for n in g] for g in groups}
    predictions = {g[0]: [" ".join(tokenize(PREDICTIONS[g[0]]))] for g in groups}
    bleus, _ = Bleu().compute_score(references, predictions, verbose=0)
    expected = [*bleus, Rouge().compute_score(references, predictions)[0]]
    scores = score_questions(PREDICTIONS, REFERENCES, meteor=False, sentences=sentences)
    del scores["distinct_questions"]
    assert list(scores.values()) == pytest.approx([100 * one for one in expected], abs=0.01)


@settings(derandomize=True, deadline=None)
@given(st.text("abcd", max_size=90).map(list), st.text("abcde", min_size=1, max_size=90).map(list))
def test_bit_parallel_rouge_agrees_with_the_table(hypothesis, reference):
    expected = Rouge().calc_score([" ".join(hypothesis)], [" ".join(reference)])
    assert rouge_l(hypothesis, [reference]) == pytest.approx(expected)


@pytest.mark.parametrize(("predictions", "score"), [(REFERENCES, 100), ([""] * 5, 0)])
def test_the_ends_of_the_scale(predictions, score):
    scores = score_questions(predictions, REFERENCES, meteor=False)
    del scores["distinct_questions"]
    assert scores == dict.fromkeys(["bleu1", "bleu2", "bleu3", "bleu4", "rouge_l"], score)


def test_case_and_spacing_make_no_new_question():
    assert score_questions(PREDICTIONS, REFERENCES, meteor=False)["distinct_questions"] == 4


@pytest.mark.parametrize(
    ("predictions", "references", "message"),
    [(["a", "b"], ["a", "b", "c"], "2 predictions but 3 references"), ([], [], "no questions")],
)
def test_unscorable_input_is_refused(predictions, references, message):
    with pytest.raises(QgError, match=message):
        score_questions(predictions, references)


def test_scoring_imports_neither_torch_nor_spacy():
    code = "import sys, qgcore.scoring.metrics; print({'torch', 'spacy'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
