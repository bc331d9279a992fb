"""qg show"""

from typing import Annotated

import typer


def show(
    runs: Annotated[list[str], typer.Argument(help="Runs or evaluations that have been scored.")],
    count: Annotated[int, typer.Option("--count", "-n", min=1, help="Questions to show.")] = 5,
) -> None:
    """Print a run's test scores and some of its questions."""
    from qgcore import layout, tables
    from qgcore.files import read_json
    from qgcore.prepared import spread

    for run in runs:
        metrics = read_json(layout.METRICS / f"{run}.json")
        scores = (f"{key} {value}" for key, value in metrics.items() if not isinstance(value, dict))
        print(f"\n{run}: {', '.join(scores)}")
        rows = tables.read_rows(layout.PREDICTIONS / run / "predictions.parquet")
        for row in spread([row for row in rows if row["split"] == "test"], count):
            print(f"\n  model:     {row['prediction']}\n  reference: {row['reference']}")
