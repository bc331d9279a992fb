"""qg init, qg fetch and qg enable"""

import json
import shlex
from pathlib import Path
from typing import Annotated

import typer

from qgcore import layout
from qgcore.errors import QgError


def init(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A new or empty folder.")],
    upgrade: Annotated[
        bool, typer.Option("--upgrade", help="Refresh an existing workspace's code and dvc.yaml.")
    ] = False,
) -> None:
    """Make a git and DVC workspace for training and scoring."""
    from qgcore.workspace.init import init_workspace, upgrade_workspace

    if not upgrade:
        init_workspace(folder)
        print(f"Made a workspace. Build the sample:\n  cd {shlex.quote(str(folder))} && dvc repro")
        return
    missing = upgrade_workspace(folder)
    print("The code and dvc.yaml match the installed package. Commit what `git status` shows.")
    if missing:
        print("params.yaml lacks these keys, shown with a new workspace's values:")
        for key, value in missing.items():
            print(f"  {key}: {json.dumps(value)}")


def fetch(
    source: Annotated[
        Path | None,
        typer.Option("--from", metavar="DIR", help="Copy DIR/<dataset>/<file>; download nothing."),
    ] = None,
) -> None:
    """Fill data/raw with the datasets' files."""
    from qgcore.config.data import Download
    from qgcore.config.params import Params, validate
    from qgcore.corpora import download
    from qgcore.workspace.catalog import catalog_rows, enabled_rows

    params = Params()
    rows = (catalog_rows(params) if source else {}) | enabled_rows(params)
    datasets = {
        row.name: validate(Download, values, params.place(*row))
        for row, values in rows.items()
        if row.section == "downloads"
    }
    if not datasets:
        print("No enabled row needs a download. `qg enable` lists the others.")
    elif source:
        wanted = {name: list(dataset.files) for name, dataset in datasets.items()}
        for path in download.copy_from(source, wanted, layout.RAW):
            print(f"Copied {path}")
    else:
        for name, dataset in datasets.items():
            files = [download.RemoteFile(n, f.url, f.checksum) for n, f in dataset.files.items()]
            download.fetch(files, layout.RAW / name, dataset.retries)
            print(f"{layout.RAW / name} is complete.")


def enable(
    names: Annotated[
        list[str] | None, typer.Argument(metavar="[NAME]...", help="Runs, evaluations or corpora.")
    ] = None,
    everything: Annotated[bool, typer.Option("--all", help="Every row.")] = False,
    off: Annotated[bool, typer.Option("--off", help="Move rows back to the catalog.")] = False,
) -> None:
    """Add rows from params.yaml's catalog to what `dvc repro` builds.

    With no arguments, lists the catalog.
    """
    from qgcore.config.params import Params
    from qgcore.workspace import catalog

    if names and everything:
        raise QgError("Give names or --all, not both.")
    if off and not (names or everything):
        raise QgError("Name the rows to move back to the catalog.")
    params = Params()
    rows = list(catalog.enabled_rows(params) if off else catalog.catalog_rows(params))
    if names or everything:
        move = catalog.disable if off else catalog.enable
        rows = move(params, names or [row.name for row in rows])
        done = "Moved to the catalog:" if off else "Enabled, for `dvc repro` to build:"
        print(done if rows else "Nothing to move.")
    else:
        print("In the catalog, for `qg enable NAME`:" if rows else "The catalog is empty.")
    for row in rows:
        print(f"  {row.section:<12} {row.name}")
