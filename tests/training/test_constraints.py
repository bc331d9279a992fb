"""C1 to C3 on a word model and on T5: the paper's values, gradients, and effects."""

import json
import shutil
from dataclasses import replace

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from safetensors.torch import save_file
from transformers import T5Config, T5ForConditionalGeneration

from qgcore.batching.padding import padded
from qgcore.converted import convert
from qgcore.decoding.recurrent.generator import RecurrentGenerator
from qgcore.decoding.settings import T5Search
from qgcore.decoding.t5.generator import T5Generator, merge
from qgcore.hub import pretrained_folder
from qgcore.models.t5.learner import T5Learner
from qgcore.models.t5.settings import Model
from qgcore.objectives.constraints import itemset_reward, no_entity, repeated_word
from qgcore.scoring.constraints import constraint_rates
from tests.builders import example, recurrent_learner, setting, train

ENTITIES = frozenset({"cookies", "third party", "geolocation"})
ITEMSET = {"collect": 0.5, "data": 1.0}
# T5 writes "geolocation" and "anonymize" in several pieces, and "database" starts like "data".
WORDS = ["do", "you", "collect", "data", "database", "third", "party", "cookies", "geolocation"]
WORDS += ["anonymize", ","]
PASSAGE = "We collect data ."
KINDS = ["gru", "copying gru", "t5"]


@pytest.fixture(scope="module")
def small_t5(tmp_path_factory):
    """T5's real tokenizer on a network small enough to train in a second."""
    folder = tmp_path_factory.mktemp("t5")
    for name in ("tokenizer.json", "spiece.model"):
        shutil.copyfile(pretrained_folder("google-t5/t5-small") / name, folder / name)
    torch.manual_seed(0)
    config = T5Config(d_model=32, d_kv=16, d_ff=64, num_layers=1, num_heads=2)
    T5ForConditionalGeneration(config).save_pretrained(folder)
    saved = json.loads((folder / "config.json").read_text())
    (folder / "config.json").write_text(json.dumps(saved | {"decoder_start_token_id": 0}))
    return folder


def make(kind, base, examples):
    if kind == "t5":
        model = setting(Model, "t5", "policy", "model", base=str(base), dropout=0.0, shortlist=200)
        return T5Learner(model, examples)
    return recurrent_learner(examples, controls=[], copy_gate=kind != "gru", hidden_size=24)


@pytest.fixture(scope="module", params=KINDS)
def learner(request, small_t5):
    return make(request.param, small_t5, [example(PASSAGE, " ".join([*WORDS, "?"]))])


def values(output):
    mentions = [[]] * len(output.probabilities)
    c1, c2 = no_entity(output, ENTITIES, mentions), repeated_word(output)
    return {"c1": c1, "c2": c2, "c3": itemset_reward(output, ITEMSET)}


def one_hot(learner, questions):
    item = learner.prepare(example(PASSAGE, *questions))
    output = learner([item], True).distribution
    chosen = padded(item.targets, torch.device("cpu"), fill=-1)[:, :, None] == output.ids
    return replace(output, probabilities=chosen.float())


@settings(max_examples=40, deadline=None, derandomize=True, database=None)
@given(st.lists(st.lists(st.sampled_from(WORDS), min_size=1, max_size=7), min_size=1, max_size=4))
def test_one_hot_output_gives_the_papers_values(learner, drawn):
    questions = [" ".join(words) + "?" for words in drawn]
    found = values(one_hot(learner, questions))
    for row, question in enumerate(questions):
        paper = constraint_rates([question], [ENTITIES], ITEMSET)
        assert found["c1"][row] == 1 - paper["c1"] / 100
        assert found["c2"][row] == 1 - paper["c2"] / 100
        assert found["c3"][row] == paper["c3"] / 100


def test_known_values(learner):
    found = values(
        one_hot(
            learner,
            [
                "do you you collect data?",
                "anonymize anonymize third party?",
                "data database third?",
            ],
        )
    )
    assert found["c1"].tolist() == [1, 0, 1]
    assert found["c2"].tolist() == [1, 1, 0]
    assert found["c3"].tolist() == [0.75, 0, 0.5]


def test_a_sources_own_entities_count_for_its_question_alone(learner):
    output = one_hot(learner, ["do you anonymize?", "do you anonymize?"])
    assert no_entity(output, ENTITIES, [["anonymize"], ["database"]]).tolist() == [0, 1]


@pytest.mark.parametrize("name", ["c1", "c2", "c3"])
def test_each_constraint_has_a_gradient(learner, name):
    item = learner.prepare(example(PASSAGE, "do you collect cookies?"))
    learner.zero_grad()
    values(learner([item], True).distribution)[name].sum().backward()
    gradients = [w.grad for w in learner.parameters() if w.grad is not None]
    assert 0 < torch.nn.utils.get_total_norm(gradients) < torch.inf


def decoded(learner, sources, folder):
    greedy = setting(T5Search, "t5", "policy", "decode")
    if isinstance(learner, T5Learner):
        folder.mkdir()
        save_file(learner.stored()[0], folder / "tuned")
        merge(folder / "tuned", learner.settings, folder)
        convert(folder, folder / "converted")
        generator = T5Generator(folder / "converted", learner.settings, greedy, "cpu")
    else:
        generator = RecurrentGenerator(learner.network, learner.vocabulary, greedy)
    return [found[0].text for found in generator.propose(sources, 1)]


@pytest.mark.parametrize("kind", ["gru", "t5"])
@pytest.mark.parametrize("name", ["c1", "c2", "c3"])
def test_a_larger_weight_raises_the_decoded_rate(kind, name, small_t5, tmp_path):
    """Most references break all three constraints, so likelihood alone learns to break them."""
    usual, rare = "do you keep keep it?", ["do you keep cookies?", "do you collect data?"]
    examples = [example(PASSAGE, *[usual] * 4, *rare)]
    rates = []
    for weight in (0.0, 4.0):
        learner = make(kind, small_t5, examples)
        train(
            learner, examples, 70, 0.015, entities=ENTITIES, itemset=ITEMSET, weights={name: weight}
        )
        questions = decoded(learner, [examples[0].source], tmp_path / str(weight))
        rates.append(constraint_rates(questions, [ENTITIES], ITEMSET)[name])
    assert rates[0] == 0
    assert rates[1] >= 25
