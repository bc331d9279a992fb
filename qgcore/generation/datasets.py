"""A question for every example of a dataset."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from tqdm import tqdm

from qgcore.batching.buckets import chunks
from qgcore.config.runs import AuxSource, View
from qgcore.documents.squad import SquadQuestion
from qgcore.examples import Parsed
from qgcore.features.labels import label_auxiliary
from qgcore.generation.model import Model, Request
from qgcore.selection.auxiliary import auxiliary_from

_PASSAGES_PER_CHUNK = 128


def _parsed_chunks(
    model: Model, examples: Sequence[SquadQuestion]
) -> Iterator[list[tuple[Parsed, list[int]]]]:
    """Each distinct passage with the numbers of its examples, a few at a time."""
    by_passage = defaultdict(list)
    for number, example in enumerate(examples):
        by_passage[example.passage].append(number)
    for texts in chunks(list(by_passage), _PASSAGES_PER_CHUNK):
        yield [(parsed, by_passage[parsed.text]) for parsed in model.parse(texts)]


def predict(
    model: Model, examples: Sequence[SquadQuestion], aux: AuxSource, progress: bool = False
) -> list[str]:
    """The model's question for each example, in order."""
    from qgcore.features.parser import shared_parser

    tokenize = shared_parser(model.description.language).tokenize
    questions: dict[int, str] = {}
    with tqdm(total=len(examples), unit=" questions", leave=False, disable=not progress) as bar:
        for chunk in _parsed_chunks(model, examples):
            asked: list[tuple[list[int], Request]] = []
            for parsed, numbers in chunk:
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


def answer_sentences(examples: Sequence[SquadQuestion]) -> list[str]:
    """The sentence that holds each example's answer, as the shipped model would be shown it."""
    view, sentences = View(input="sentence", controls=[]), {}
    for chunk in _parsed_chunks(Model(), examples):
        for parsed, numbers in chunk:
            for number in numbers:
                answer = (examples[number].answer_start, examples[number].answer_end)
                sentences[number] = parsed.source(view, answer).text
    return [sentences[number] for number in range(len(examples))]
