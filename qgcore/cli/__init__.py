"""The `qg` command. Each command imports its libraries only when it runs."""

import io
import logging
import sys

import typer

from qgcore.cli import ask, compare, generate, predict, score, serve, show, workspace
from qgcore.errors import QgError

app = typer.Typer(
    help="Turn documents into checked questions, and train and score the models that do it.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
for command in (
    *(generate.generate, ask.ask, serve.serve, predict.predict, score.score),
    *(workspace.init, workspace.fetch, workspace.enable, show.show, compare.compare),
):
    app.command()(command)


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    logging.basicConfig(format="%(message)s")
    logging.getLogger("qgcore").setLevel(logging.INFO)
    try:
        app(prog_name="qg")
    except QgError as error:
        sys.exit(f"Error: {error}")
