"""A question for every example of a dataset."""

from collections import defaultdict
from collections.abc import Sequence

from tqdm import tqdm

from qgcore.batching.buckets import chunks
from qgcore.config.runs import AuxSource
from qgcore.documents.squad import SquadQuestion
from qgcore.features.labels import label_auxiliary
from qgcore.generation.model import Model, Request
from qgcore.selection.auxiliary import auxiliary_from

_PASSAGES_PER_CHUNK = 128


def predict(
    model: Model, examples: Sequence[SquadQuestion], aux: AuxSource, progress: bool = False
) -> list[str]:
    """The model's question for each example, in order."""
    from qgcore.features.parser import shared_parser

    by_passage = defaultdict(list)
    for number, example in enumerate(examples):
        by_passage[example.passage].append(number)
    tokenize = shared_parser(model.description.language).tokenize
    questions: dict[int, str] = {}
    with tqdm(total=len(examples), unit=" questions", leave=False, disable=not progress) as bar:
        for texts in chunks(list(by_passage), _PASSAGES_PER_CHUNK):
            asked: list[tuple[list[int], Request]] = []
            for parsed in model.parse(texts):
                numbers = by_passage[parsed.text]
                if model.view.passage_only:
                    asked.append((numbers, Request(parsed)))
                    continue
                for number in numbers:
                    example = examples[number]
                    answer = (example.answer_start, example.answer_end)
                    gold = label_auxiliary(parsed, answer, tokenize(example.question).words)
                    tokens = auxiliary_from(aux, parsed, answer, gold)
                    asked.append(([number], Request(parsed, answer, tokens)))
            proposals = model.propose([request for _, request in asked])
            for (numbers, _), candidates in zip(asked, proposals, strict=True):
                questions.update(dict.fromkeys(numbers, candidates[0].text))
            bar.update(len(questions) - bar.n)
    return [questions[number] for number in range(len(examples))]
