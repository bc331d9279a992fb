"""qg ask"""

from typing import Annotated

import typer

from qgcore.cli.options import ModelName, load_model


def ask(
    passage: Annotated[str, typer.Option(help="The text to ask about.")],
    answer: Annotated[str | None, typer.Option(help="Words of the passage.")] = None,
    aux: Annotated[
        list[str] | None, typer.Option(help="Words of the passage for the question. Repeatable.")
    ] = None,
    answer_start: Annotated[
        int | None, typer.Option(help="The answer's character offset, if it occurs twice.")
    ] = None,
    model: ModelName = "shipped",
) -> None:
    """Print the question that has this answer."""
    print(load_model(model).ask(passage, answer, aux or (), answer_start))
