"""qg score"""

import json
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from qgcore.errors import QgError


def score(
    predictions: Annotated[
        Path, typer.Argument(help="Text with one question a line, or `qg predict`'s .jsonl.")
    ],
    references: Annotated[
        Path | None, typer.Argument(help="Text aligned by line, or the dataset.")
    ] = None,
    round_trip: Annotated[
        bool, typer.Option("--round-trip", help="Add how often a QA model recovers the answer.")
    ] = False,
    protocol: Annotated[
        Literal["single", "qg-bench"],
        typer.Option(help="qg-bench groups references by sentence, and scores points higher."),
    ] = "single",
    sentences: Annotated[
        Path | None, typer.Option(help="For qg-bench on text: each line's source sentence.")
    ] = None,
) -> None:
    """Print BLEU, METEOR and ROUGE-L as JSON.

    With --round-trip and no references, judges a file of pairs from `qg generate`.
    """
    from qgcore.corpora.ingest import read_questions
    from qgcore.corpora.predictions import DATASET_SUFFIXES, read_predictions
    from qgcore.scoring.lines import read_aligned, read_lines
    from qgcore.scoring.metrics import PROTOCOL, QG_BENCH_PROTOCOL, score_questions

    scores: dict[str, Any] = {}
    grouped, sources = protocol == "qg-bench", None
    signature: dict[str, Any] = {}
    if references:
        signature["protocol"] = QG_BENCH_PROTOCOL if grouped else PROTOCOL
    if sentences and not grouped:
        raise QgError("--sentences is for --protocol qg-bench.")
    if references is None and grouped:
        raise QgError("--protocol qg-bench needs the references.")
    if references is None and not round_trip:
        raise QgError("Give the references, or --round-trip to judge a file of pairs by itself.")
    if references and references.suffix.lower() not in DATASET_SUFFIXES:
        if round_trip:
            raise QgError(
                "--round-trip needs passages and answers: give the dataset as references."
            )
        if grouped and not sentences:
            raise QgError("--protocol qg-bench needs --sentences, or the dataset as references.")
        questions, expected = read_aligned(predictions, references)
    else:
        examples, dropped = read_questions(references or predictions)
        expected = [example.question for example in examples]
        questions = read_predictions(predictions, examples) if references else expected
        signature["dropped"] = dropped
        if grouped and not sentences:
            from qgcore.generation.datasets import answer_sentences

            sources = answer_sentences(examples)
    if sentences:
        sources = [line for line in read_lines(sentences) if line.strip()]
    if references:
        scores |= score_questions(questions, expected, sentences=sources)
    if round_trip:
        from qgcore.answering import round_trip as judge

        passages, answers = [e.passage for e in examples], [e.answer for e in examples]
        scores["round_trip"] = judge.round_trip(questions, passages, answers)
        signature["judge"] = judge.JUDGE
    print(json.dumps(scores | {"signature": signature | {"examples": len(questions)}}, indent=2))
