from types import SimpleNamespace

import pytest
import torch

from qgcore.decoding.retrieval.generator import RetrievalGenerator
from qgcore.decoding.retrieval.risk import gain_matrix
from qgcore.decoding.settings import MinimumRisk
from qgcore.models.retrieval.learner import RetrievalLearner
from qgcore.models.retrieval.settings import Model
from qgcore.models.retrieval.splices import splices
from tests.builders import example, setting, source, train

COOKIES, DELETE, ANY = "Do you set cookies?", "Can I delete my account?", "What is your policy?"
TRAIN = [
    example("We set cookies in your browser.", COOKIES, ANY),
    example("Our partners also set cookies.", COOKIES),
    example("You can delete your account.", DELETE, ANY),
    example("Write to us to delete an account.", DELETE),
    example("This policy is short.", ANY),
]
NEW = [source("Cookies are set on each visit."), source("Delete the account at any time.")]


def generator(estimator):
    torch.manual_seed(0)
    changes = {"estimator": estimator, "neighbours": 2, "dropout": 0.0}
    settings = setting(Model, "retrieval", "choice", "model", **changes)
    learner = RetrievalLearner(settings, TRAIN)
    if estimator == "classifier":
        train(learner, TRAIN, steps=40, rate=0.02)
    tensors, details = learner.stored()
    description = SimpleNamespace(model=settings.model_dump(), details=details)
    return RetrievalGenerator(
        tensors, description, setting(MinimumRisk, "retrieval", "choice", "decode")
    )


def test_the_constant_ignores_the_passage():
    assert [found[0].text for found in generator("constant").propose(NEW, 1)] == [ANY, ANY]


@pytest.mark.parametrize("estimator", ["neighbours", "classifier"])
def test_the_question_follows_the_passage(estimator):
    model = generator(estimator)
    assert [found[0].text for found in model.propose(NEW, 1)] == [COOKIES, DELETE]
    assert model.kinds([*NEW, source("Zzz")]).sum(1) == pytest.approx(1, abs=1e-5)


def test_several_questions_differ_and_keep_the_first():
    texts = [one.text for one in generator("classifier").propose(NEW, 3)[0]]
    assert texts[0] == COOKIES
    assert len(set(texts)) == 3


def test_gains_count_clipped_ngram_matches():
    changes = {"ngram_gains": [1.0, 10.0], "rouge_gain": 0.0, "word_cost": 0.5}
    risk = setting(MinimumRisk, "retrieval", "choice", "decode", **changes)
    assert gain_matrix(["a a a b", "a b c"], 2, risk).tolist() == [[32, 10], [10.5, 21.5]]


def test_splices_join_questions_of_one_topic_at_two_shared_words():
    counts = {("a", "Do you sell my data to others?"): 3, ("a", "Do we keep my data for long?"): 2}
    counts |= {("a", "Is all my data safe now?"): 9, ("b", "Do they see my data at work?"): 9}
    assert splices(counts, 5) == ["Do you sell my data for long?", "Do we keep my data to others?"]
