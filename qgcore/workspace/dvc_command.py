"""DVC's command line, except that it replaces dvc.lock atomically.

DVC rewrites the file in place, so a cancelled run could leave half of it.
"""

import sys
from pathlib import Path
from typing import Any

from dvc.cli import main
from dvc.utils.serialize import _common

from qgcore.files import atomic_path

_dump_in_place = _common._dump_data


def _dump_atomically(path: str, *arguments: Any, **options: Any) -> None:
    with atomic_path(Path(path)) as partial:
        _dump_in_place(str(partial), *arguments, **options)


if __name__ == "__main__":
    _common._dump_data = _dump_atomically
    sys.exit(main())
