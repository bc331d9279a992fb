"""qgcore, through the code that its stages run."""

from collections.abc import Callable

from benchmarks.worker import Job, Round
from qgcore.examples import Example, Question, Source


def source_of(fields: Job) -> Source:
    answer = tuple(fields["answer"]) if fields["answer"] else None
    return Source(**fields | {"answer": answer, "aux": tuple(fields["aux"])})


def example_of(fields: Job) -> Example:
    return Example(source_of(fields["source"]), [Question(**q) for q in fields["questions"]])


def _training(job: Job, build: Callable[[list[Example]], object]) -> Round:
    import torch
    from torch.utils.flop_counter import FlopCounterMode

    from qgcore.config.runs import Train
    from qgcore.objectives.objective import Objective
    from qgcore.training.devices import placed
    from qgcore.training.loop import Trainer

    examples = [[*map(example_of, batch)] for batch in job["batches"]]
    torch.manual_seed(0)
    learner, train = build([one for batch in examples for one in batch]), Train(**job["train"])
    batches = [[learner.prepare(one) for one in batch] for batch in examples]
    with placed("cpu", True) as placement:
        trainer = Trainer(learner, Objective(train.constraints, (), {}), train, placement)
    questions = sum(len(item.targets) for batch in batches for item in batch)

    def work() -> int:
        for batch in batches:
            trainer.step(batch, train.learning_rate / 10)
        return questions

    def in_place_product(_: object, left: torch.Size, right: torch.Size, **__: object) -> int:
        return 2 * left.numel() * right[1]

    counted = {torch.ops.aten.addmm_: in_place_product}
    with FlopCounterMode(display=False, custom_mapping=counted) as counter:
        work()
    work.operations_per_item = counter.get_total_flops() / questions
    return work


def product_rate(job: Job) -> Round:
    import torch

    matrix = torch.randn(2048, 2048, dtype=torch.bfloat16 if job["bfloat16"] else torch.float32)

    def work() -> int:
        for _ in range(8):
            matrix @ matrix
        return 8 * 2 * len(matrix) ** 3

    work()
    return work


def cqg_training(job: Job) -> Round:
    from qgcore.models.recurrent.learner import RecurrentLearner
    from qgcore.models.recurrent.settings import Model
    from qgcore.models.recurrent.vocabulary import Vocabulary

    learner = RecurrentLearner(Model(**job["model"]), Vocabulary(**job["vocabulary"]))
    learner.network.words.requires_grad_(learner.settings.vectors != "frozen")
    return _training(job, lambda _: learner)


def t5_training(job: Job) -> Round:
    from qgcore.models.t5.learner import T5Learner
    from qgcore.models.t5.settings import Model

    return _training(job, lambda examples: T5Learner(Model(**job["model"]), examples))


def generation(job: Job) -> Round:
    from qgcore.generation import Model

    generator, sources = Model(job["name"], "cpu").generator, [*map(source_of, job["sources"])]
    generator.propose(sources[:2], 1)
    return lambda: len(generator.propose(sources, 1))


def features(job: Job) -> Round:
    """The whole stage's work, with its workers' start, the questions, the labels and Parquet."""
    from pathlib import Path
    from tempfile import TemporaryDirectory

    from qgcore import tables
    from qgcore.config.compute import Compute
    from qgcore.config.params import Params
    from qgcore.domain import Language
    from qgcore.features.extract import extract_features

    language, compute = Language(**job["language"]), Params().load(Compute, "compute")

    def work() -> int:
        with TemporaryDirectory() as scratch:
            corpus = Path(scratch, "corpus.parquet")
            tables.write_rows(corpus, tables.CORPUS, job["rows"])
            extract_features(corpus, Path(scratch), language, True, compute)
        return len({row["passage_id"] for row in job["rows"]})

    return work
