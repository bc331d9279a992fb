"""Running a stage, and failing it if its inputs change meanwhile.

DVC hashes deps and params after the command, so it would record a stale result as fresh.
"""

import json
import logging
import sys
from argparse import ArgumentParser
from collections.abc import Callable, Iterable
from hashlib import file_digest, sha256
from pathlib import Path

from qgcore.config.compute import Compute
from qgcore.config.params import Params
from qgcore.errors import QgError

_PACKAGE = Path(__file__).resolve().parents[1]


def _stamps(files: Iterable[Path]) -> dict[Path, tuple[int, int]]:
    found = {file: file.stat() for file in files if file.is_file()}
    return {file: (stat.st_mtime_ns, stat.st_size) for file, stat in found.items()}


def imported_code() -> list[Path]:
    files = (getattr(module, "__dict__", {}).get("__file__") for module in [*sys.modules.values()])
    paths = {Path(file).resolve() for file in files if file and _PACKAGE.name in file}
    return sorted(path for path in paths if path.is_relative_to(_PACKAGE))


class Stage:
    def __init__(self, name: str) -> None:
        self.name = name
        self.params = Params()
        self._code = _stamps(_PACKAGE.rglob("*.py"))
        self._data: dict[Path, tuple[int, int]] = {}

    @property
    def compute(self) -> Compute:
        """Read apart from `params`, because it may change during a run without harm."""
        return Params().load(Compute, "compute")

    def reads(self, path: Path) -> Path:
        """Declare a file or folder as an input."""
        self._data |= _stamps([path, *path.rglob("*")])
        return path

    def fingerprint(self) -> str:
        """A hash of the params, data and code that the stage has used so far."""
        digest = sha256(json.dumps(sorted(self.params.used.items()), sort_keys=True).encode())
        for path in [*sorted(self._data), *imported_code()]:
            with path.open("rb") as file:
                digest.update(file_digest(file, "sha256").digest())
        return digest.hexdigest()[:20]

    def check_unchanged(self) -> None:
        before = self._data | {path: self._code.get(path) for path in imported_code()}
        now, params = _stamps(before), Params()
        changed = [str(path) for path, stamp in before.items() if now.get(path) != stamp]
        changed += [
            params.place(*keys)
            for keys, value in self.params.used.items()
            if params.get(*keys) != value
        ]
        if changed:
            raise QgError(f"{changed[0]} changed while the stage ran. Run `dvc repro` again.")


def run_stage(work: Callable[[Stage], None], named: bool = True) -> None:
    parser = ArgumentParser(description=sys.modules[work.__module__].__doc__)
    parser.set_defaults(name="")
    if named:
        parser.add_argument("name", help="a key of the stage's section in params.yaml")
    logging.basicConfig(format="%(message)s")
    logging.getLogger("qgcore").setLevel(logging.INFO)
    try:
        stage = Stage(parser.parse_args().name)
        work(stage)
        stage.check_unchanged()
    except QgError as error:
        sys.exit(f"Error: {error}")
