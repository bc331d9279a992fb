"""Options that several commands share."""

from typing import Annotated

import typer

ModelName = Annotated[
    str, typer.Option("--model", help="'shipped', a trained run's name, or a model folder.")
]
