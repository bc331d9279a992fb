"""qg serve"""

from pathlib import Path
from typing import Annotated

import typer


def serve(
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")] = 8765,
    store: Annotated[Path, typer.Option(help="The folder that keeps reviews.")] = Path(".reviews"),
    upload_mb: Annotated[int, typer.Option(min=1, help="The largest upload, in MB.")] = 50,
) -> None:
    """Start a local page for steering, reviewing and correcting questions."""
    from qgcore.web.server import run

    run(port, store, upload_mb)
