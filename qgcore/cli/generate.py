"""qg generate"""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from qgcore.cli.options import ModelName, load_model
from qgcore.errors import QgError

if TYPE_CHECKING:
    from qgcore.generation import Pair, Result

SOME_FILES_SKIPPED = 3


def _print_table(pairs: "list[Pair]") -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    titles = ("Score", "Question", "Answer", "From")
    table = Table(*(Column(title, overflow="fold") for title in titles), box=box.SIMPLE_HEAD)
    several = len({pair.source for pair in pairs}) > 1
    for pair in pairs:
        place = (pair.source if several or not pair.section else "", pair.section)
        cells = (f"{pair.score:.2f}", pair.question, pair.answer, ": ".join(filter(None, place)))
        # As Text, brackets in a document are not taken for markup.
        table.add_row(*(Text("".join(c if c.isprintable() else " " for c in x)) for x in cells))
    Console(width=None if sys.stdout.isatty() else 140).print(table)


def _counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"


def _summary(result: "Result", count: int | None) -> str:
    made = f"{_counted(len(result.pairs), 'pair')} from {_counted(result.passages, 'passage')}"
    if count and len(result.pairs) < count:
        made = f"Only {made}, not {count}: the text gave no more that passed the checks"
    reasons = ", ".join(f"{number} {reason}" for reason, number in result.dropped.most_common())
    return f"{made}. Dropped: {reasons}." if reasons else f"{made}."


def generate(
    paths: Annotated[
        list[Path] | None, typer.Argument(help="Files and folders, or - for standard input.")
    ] = None,
    out: Annotated[
        Path | None, typer.Option("--out", "-o", help="A .jsonl, .csv, .parquet or SQuAD .json.")
    ] = None,
    count: Annotated[
        int | None, typer.Option("--count", "-n", min=1, help="Keep the best, from every file.")
    ] = None,
    variants: Annotated[int, typer.Option(min=1, help="Questions to try for each answer.")] = 1,
    model: ModelName = "shipped",
    workers: Annotated[int, typer.Option(min=1, help="Processes. One uses every core.")] = 1,
    scheduler: Annotated[str | None, typer.Option(help="A Dask scheduler's address.")] = None,
) -> None:
    """Make checked question-answer pairs from documents.

    Reads text, Markdown, HTML, PDF, DOCX, and CSV, JSONL or Parquet of passages. If a file has to
    be skipped, the rest is written and the exit status is 3.
    """
    from qgcore import generation
    from qgcore.documents.pairs import check_output
    from qgcore.documents.reading import STANDARD_INPUT, find_documents

    if not paths and sys.stdin.isatty():
        raise QgError("Name a file or a folder, or pipe text in.")
    paths = paths or [Path(STANDARD_INPUT)]
    if out:
        redirected = [Path("/dev/stdin")] if Path(STANDARD_INPUT) in paths else []
        check_output(out, [*paths, *find_documents(paths).files, *redirected])
    result = generation.generate(
        paths,
        count=count,
        variants=variants,
        model=load_model(model),
        workers=workers,
        scheduler=scheduler,
        progress=sys.stderr.isatty(),
    )
    if not result.passages:
        raise QgError("\n".join(result.skipped))
    if result.pairs and out:
        result.write(out)
    elif result.pairs:
        _print_table(result.pairs)
    for message in [*result.notes, *(f"Skipped {message}" for message in result.skipped)]:
        print(message, file=sys.stderr)
    if not result.pairs:
        raise QgError(f"Nothing to write. {_summary(result, None)}")
    print(_summary(result, count), file=sys.stderr)
    if result.skipped:
        raise typer.Exit(SOME_FILES_SKIPPED)
