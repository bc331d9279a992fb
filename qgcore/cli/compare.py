"""qg compare"""

from typing import Annotated

import typer


def compare(
    first: Annotated[str, typer.Argument(metavar="RUN", help="A run or an evaluation.")],
    second: Annotated[str, typer.Argument(metavar="OTHER", help="One on the same questions.")],
    dev: Annotated[bool, typer.Option("--dev", help="Use dev, as when choosing a model.")] = False,
) -> None:
    """Print how far RUN scores above OTHER, with an interval and a p-value."""
    from qgcore.reporting.compare import comparison
    from qgcore.reporting.runs import RunReader

    split = "dev" if dev else "test"
    table = comparison(*map(RunReader(split).read, (first, second)))
    print(f"{split.capitalize()}: {table.title}\n\n{table.aligned()}\n\n{table.note}")
