"""Reading params.yaml, with errors that name the key."""

from collections.abc import Collection
from difflib import get_close_matches
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError
from ruamel.yaml import YAML, YAMLError

from qgcore.errors import QgError
from qgcore.files import read_text

PARAMS_FILE = Path("params.yaml")
SECTIONS = (
    *("runs", "evaluations", "corpora", "downloads", "features", "mining"),
    *("recurrent", "t5", "retrieval", "score", "compute", "flows", "catalog"),
)


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, strict=True, defer_build=True)


S = TypeVar("S", bound=Settings)


def read_yaml(path: Path) -> Any:
    try:
        return YAML(typ="safe").load(read_text(path))
    except YAMLError as error:
        raise QgError(f"{path}: malformed YAML: {error}") from error


def suggestion(name: str, known: Collection[str]) -> str:
    close = get_close_matches(name, list(known), n=1)
    return f" Did you mean '{close[0]}'?" if close else ""


def validate(schema: type[S], values: Any, place: str) -> S:
    """`place` is the file and key that hold `values`, such as 'params.yaml: features'."""
    try:
        return schema.model_validate(values)
    except ValidationError as error:
        problems = error.errors()
    missing = [str(problem["loc"][-1]) for problem in problems if problem["type"] == "missing"]
    # A misspelt key is also a missing one; the unknown key is the more useful to name.
    problem = min(problems, key=lambda problem: problem["type"] != "extra_forbidden")
    key = ".".join([place, *map(str, problem["loc"])])
    if problem["type"] == "extra_forbidden":
        raise QgError(f"{key}: unknown key.{suggestion(str(problem['loc'][-1]), missing)}")
    found = "" if isinstance(problem["input"], dict) else f" (found {problem['input']!r})"
    raise QgError(f"{key}: {problem['msg'].removeprefix('Value error, ')}{found}")


class Params:
    """One reading of params.yaml, which remembers the keys that were looked up."""

    def __init__(self, path: Path = PARAMS_FILE) -> None:
        if not path.is_file():
            raise QgError(f"{path} not found. Run this in a workspace; `qg init DIR` makes one.")
        self.path = path
        self.values = read_yaml(path)
        self.used: dict[tuple[str, ...], Any] = {}
        if not isinstance(self.values, dict):
            raise QgError(f"{path}: expected the sections {', '.join(SECTIONS)}.")
        for section in self.values:
            if section not in SECTIONS:
                raise QgError(
                    f"{path}: {section}: unknown key.{suggestion(str(section), SECTIONS)}"
                )

    def place(self, *keys: str) -> str:
        return f"{self.path}: {'.'.join(keys)}"

    def get(self, *keys: str) -> Any:
        node = self.values
        for depth, key in enumerate(keys):
            if not isinstance(node, dict) or key not in node:
                hint = suggestion(key, node if isinstance(node, dict) else ())
                raise QgError(f"{self.place(*keys[: depth + 1])} is missing.{hint}")
            node = node[key]
        self.used[keys] = node
        return node

    def load(self, schema: type[S], *keys: str) -> S:
        return validate(schema, self.get(*keys), self.place(*keys))
