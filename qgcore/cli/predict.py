"""qg predict"""

import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

from qgcore.cli.options import ModelName, load_model
from qgcore.errors import QgError


def predict(
    dataset: Annotated[Path, typer.Argument(help="SQuAD JSON, or another file of pairs.")],
    out: Annotated[Path, typer.Option("--out", "-o", help="The .jsonl file to write.")],
    aux: Annotated[
        Literal["gold", "chosen", "none"],
        typer.Option(
            help="Where auxiliary words come from. Gold ones reveal part of the reference."
        ),
    ] = "chosen",
    model: ModelName = "shipped",
) -> None:
    """Write an id and a question for every example of a dataset."""
    from qgcore.corpora.ingest import read_questions
    from qgcore.corpora.predictions import write_predictions
    from qgcore.documents.pairs import check_output
    from qgcore.generation import datasets

    if out.suffix.lower() != ".jsonl":
        raise QgError(f"{out}: predictions are written as .jsonl.")
    check_output(out, [dataset])
    examples, dropped = read_questions(dataset)
    questions = datasets.predict(load_model(model), examples, aux, progress=sys.stderr.isatty())
    write_predictions(out, examples, questions)
    left_out = "".join(f" Dropped {number}: {reason}." for reason, number in dropped.items())
    print(f"{len(questions)} questions with {aux} auxiliary words.{left_out}", file=sys.stderr)
