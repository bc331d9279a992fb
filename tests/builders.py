"""Small inputs and models, built from the repository's own params."""

import re
from pathlib import Path

import torch

from qgcore.config.params import Params
from qgcore.config.runs import ConstraintWeights, Train
from qgcore.decoding.settings import Search
from qgcore.domain import Language, read_cleanup, read_entities
from qgcore.examples import Example, Question, Source
from qgcore.models.base import Resources
from qgcore.models.recurrent import learner as recurrent
from qgcore.models.recurrent.settings import Model as RecurrentModel
from qgcore.objectives.objective import Objective
from qgcore.training.devices import Placement
from qgcore.training.loop import Trainer

ROOT = Path(__file__).resolve().parents[1]
PARAMS = Params(ROOT / "params.yaml")
FIGURE_1 = (
    "Disney's first successful film, Mickey Mouse, was released at New York's Colony Theatre "
    "on November 18, 1928."
)


def setting(schema, family, recipe, part, **changes):
    return schema.model_validate(PARAMS.get(family, recipe, part) | changes)


def language(domain="general"):
    folder = ROOT / "data/domains" / domain
    return Language(
        pipeline=PARAMS.get("features", "pipeline"),
        entities=read_entities(folder),
        cleanup=read_cleanup(folder),
    )


def span_of(text, words):
    return text.index(words), text.index(words) + len(words)


def source(text, answer=None, aux=()):
    """Tokens by a regular expression; a capitalised word that is not first is a proper noun."""
    found = list(re.finditer(r"'s|\w+|\S", text))
    return Source(
        text=text,
        starts=[match.start() for match in found],
        ends=[match.end() for match in found],
        tags=["NNP" if match[0][0].isupper() and match.start() else "NN" for match in found],
        entities=[""] * len(found),
        answer=span_of(text, answer) if answer else None,
        aux=tuple(number for number, match in enumerate(found) if match[0] in aux),
    )


def example(text, *questions, answer=None, aux=()):
    asked = [Question(question, source(question).words, "") for question in questions]
    return Example(source(text, answer, aux), asked)


EXAMPLES = [
    example("Ada built the red mill in 1850.", "Who built the mill?", answer="Ada", aux=["mill"]),
    example(
        "The mill by the river Wend ground wheat, and the mill ground rye.",
        "What did the mill ground?",
        "Which grain did the mill by the Wend grind first?",
        answer="wheat",
        aux=["mill", "ground"],
    ),
    example("Bees sleep.", "What sleeps?", answer="Bees"),
    example("Tor sold nine boats to Una.", "How many boats did Tor sell?", answer="nine"),
]


def recurrent_learner(examples=EXAMPLES, **changes):
    torch.manual_seed(0)
    sizes = {"hidden_size": 12, "word_size": 10, "dropout": 0.0}
    model = setting(RecurrentModel, "recurrent", "tiny", "model", **sizes | changes)
    return recurrent.build(model, Resources(examples, dict))


def search(**changes):
    return setting(Search, "recurrent", "tiny", "decode", **changes)


def trainer(learner, entities=(), itemset=None, weights=None, bfloat16=False, **changes):
    constraints = ConstraintWeights(**{"c1": 0.0, "c2": 0.0, "c3": 0.0} | (weights or {}))
    settings = setting(Train, "recurrent", "tiny", "train", **changes)
    objective = Objective(constraints, entities, itemset or {})
    return Trainer(learner, objective, settings, Placement(torch.device("cpu"), bfloat16=bfloat16))


def train(learner, examples, steps, rate, **objective):
    loop, items = trainer(learner, **objective), [learner.prepare(one) for one in examples]
    for _ in range(steps):
        loop.step(items, rate)
    return learner.eval()
