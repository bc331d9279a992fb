"""The packed T5 against transformers' own, on the real checkpoints."""

import pytest
import torch
from transformers import T5ForConditionalGeneration

from qgcore.errors import QgError
from qgcore.hub import pretrained_folder
from qgcore.models.t5.learner import T5Learner
from qgcore.models.t5.settings import Model
from qgcore.models.t5.text import END, UNKNOWN, Pieces, prompt
from tests.builders import EXAMPLES, example, setting

LONG = example("The tide rose and the boats left. " * 25, "Why did the boats leave?")


@pytest.mark.parametrize("recipe", ["controlled", "policy"])
def test_loss_equals_transformers_with_the_merged_weights(recipe):
    torch.manual_seed(0)
    settings = setting(Model, "t5", recipe, "model", aux_omitted=0.0, aux_thinned=0.0, dropout=0.0)
    learner = T5Learner(settings, EXAMPLES).eval()
    for name, weight in learner.network.weights.items():
        if name.endswith("lora_up"):
            torch.nn.init.normal_(weight, std=0.02)
    items = [learner.prepare(one) for one in [*EXAMPLES, LONG]]
    plain = T5ForConditionalGeneration.from_pretrained(pretrained_folder(settings.base))
    plain.load_state_dict(learner.network.merged(), strict=False)
    with torch.no_grad():
        expected = sum(
            plain(torch.tensor([item.source]), labels=torch.tensor([target])).loss * len(target)
            for item in items
            for target in item.targets
        )
        assert learner(items, False).loss.item() == pytest.approx(expected.item(), rel=1e-4)
        # Training normalises over a short list of pieces, which holds nearly all the probability.
        full = learner(items[:4], False).loss.item()
        assert 0.85 * full < learner.train()(items[:4], False).loss.item() <= full
        with torch.autocast("cpu", torch.bfloat16):
            mixed = learner.eval()(items[2:3], True).loss.item()
        assert mixed == pytest.approx(learner(items[2:3], False).loss.item(), rel=0.1)


@pytest.fixture(scope="module")
def pieces():
    return Pieces("google/flan-t5-small")


@pytest.mark.parametrize(
    "text", ["Who is Dvořák?", "What is Acme™ for?", "Where is 東京 or Ελλάδα?", "Is “a” ½ of ㎏?"]
)
def test_words_outside_the_alphabet_come_back_whole(pieces, text):
    ids = pieces.encode(text)
    assert UNKNOWN not in ids
    assert pieces.decode(ids, text) == text


def test_special_tokens_in_a_text_are_plain_text(pieces):
    ids = pieces.encode("Close it with </s> or <extra_id_0> now.")
    assert ids.index(END) == len(ids) - 1
    assert max(ids) < 32000


def test_long_input_is_read_whole_or_refused_never_cut(pieces):
    assert pieces.decode(pieces.encode("word " * 900 + "last"), "").endswith("last")
    with pytest.raises(QgError, match="limit is 4,096"):
        pieces.encode("word " * 5000)


def test_the_prompt_marks_the_answer_in_place():
    source = example("Ada met Ada.", answer="Ada.").source
    settings = setting(Model, "t5", "controlled", "model")
    assert (
        " ".join(prompt(settings, source, ["met"]).split()) == "Ask: Ada met * Ada. * keywords: met"
    )
