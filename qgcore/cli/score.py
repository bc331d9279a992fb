"""qg score"""

import json
from pathlib import Path
from typing import Annotated, Any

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
) -> None:
    """Print BLEU, METEOR and ROUGE-L as JSON.

    With --round-trip and no references, judges a file of pairs from `qg generate`.
    """
    from qgcore.corpora.ingest import read_questions
    from qgcore.corpora.predictions import DATASET_SUFFIXES, read_predictions
    from qgcore.scoring.lines import read_aligned
    from qgcore.scoring.metrics import PROTOCOL, score_questions

    scores: dict[str, Any] = {}
    signature: dict[str, Any] = {"protocol": PROTOCOL} if references else {}
    if references is None and not round_trip:
        raise QgError("Give the references, or --round-trip to judge a file of pairs by itself.")
    if references and references.suffix.lower() not in DATASET_SUFFIXES:
        if round_trip:
            raise QgError(
                "--round-trip needs passages and answers: give the dataset as references."
            )
        questions, expected = read_aligned(predictions, references)
    else:
        examples, dropped = read_questions(references or predictions)
        expected = [example.question for example in examples]
        questions = read_predictions(predictions, examples) if references else expected
        signature["dropped"] = dropped
    if references:
        scores |= score_questions(questions, expected)
    if round_trip:
        from qgcore.answering import round_trip as judge

        passages, answers = [e.passage for e in examples], [e.answer for e in examples]
        scores["round_trip"] = judge.round_trip(questions, passages, answers)
        signature["judge"] = judge.JUDGE
    print(json.dumps(scores | {"signature": signature | {"examples": len(questions)}}, indent=2))
