"""CQG training, in examples a second: the pipeline's loop beside the textbook one.

python -m benchmarks.training
"""

import json
import time
from argparse import ArgumentParser
from collections.abc import Callable, Iterator, Sequence
from itertools import count, islice
from random import Random
from statistics import median
from typing import Any

import torch

from benchmarks.textbook import BATCH_SIZE, Textbook
from qgcore import layout
from qgcore.config.params import Params
from qgcore.config.runs import Run, Train, resolve
from qgcore.models.base import Resources
from qgcore.models.recurrent.learner import RecurrentLearner, build
from qgcore.models.recurrent.settings import Model
from qgcore.models.recurrent.vocabulary import Vocabulary
from qgcore.objectives.objective import Objective
from qgcore.prepared import read_examples
from qgcore.stages.train import read_vectors
from qgcore.training.devices import Placement
from qgcore.training.loop import Trainer, batch_stream

Contender = tuple[Callable[[Any], None], Iterator[Sequence[Any]], int]
_PAPER = {"output_words": None, "vectors": "tuned"}


def examples_per_second(step: Callable[[Any], None], batches: list[Sequence[Any]]) -> float:
    start = time.perf_counter()
    for batch in batches:
        step(batch)
    return sum(map(len, batches)) / (time.perf_counter() - start)


def contenders(name: str) -> dict[str, Contender]:
    params, keys = Params(), ("runs", name)
    run = params.load(Run, *keys)
    model = resolve(params, Model, run, "model", keys)
    train = resolve(params, Train, run, "train", keys)
    examples = read_examples(layout.FEATURES / run.corpus, "train", model, train.drop_without_aux)
    resources = Resources(examples, lambda: read_vectors(layout.VECTORS / f"{run.corpus}.parquet"))

    def ours(settings: Model, loop: Train, batches: int) -> Contender:
        learner = build(settings, resources)
        objective = Objective(loop.constraints, (), {})
        trainer = Trainer(learner, objective, loop, Placement(torch.device("cpu")))
        stream = batch_stream([learner.prepare(example) for example in examples], loop)
        return (lambda batch: trainer.step(batch, loop.learning_rate)), stream, batches

    paper = model.model_copy(update=_PAPER)
    vocabulary = Vocabulary.build(examples, paper)
    prepare, rng = RecurrentLearner(paper, vocabulary).prepare, Random(0)
    random_batches = ([prepare(e) for e in rng.sample(examples, BATCH_SIZE)] for _ in count())
    return {
        "qgcore": ours(model, train, 30),
        "qgcore with the textbook's settings": ours(
            paper, train.model_copy(update={"batch_size": BATCH_SIZE}), 16
        ),
        "textbook": (Textbook(paper, vocabulary).step, random_batches, 5),
    }


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--run", default="squad-cqg2-l")
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    field = contenders(arguments.run)
    for step, batches, _ in field.values():
        step(next(batches))
    rates: dict[str, list[float]] = {name: [] for name in field}
    for _ in range(arguments.rounds):
        for name, (step, batches, size) in field.items():
            rates[name].append(examples_per_second(step, list(islice(batches, size))))
    report = {
        name: {
            "examples_per_second": round(median(found), 1),
            "range": [round(min(found), 1), round(max(found), 1)],
            "ratio": round(median(found) / median(rates["textbook"]), 1),
        }
        for name, found in rates.items()
    }
    print(json.dumps(report | {"threads": torch.get_num_threads()}, indent=2))


if __name__ == "__main__":
    main()
