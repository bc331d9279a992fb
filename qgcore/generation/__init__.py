"""The public Python API, which docs/generating.md describes."""

from qgcore.documents.pairs import Pair
from qgcore.documents.passages import Passage
from qgcore.errors import QgError
from qgcore.generation.documents import Result, generate
from qgcore.generation.model import Model

__all__ = ["Model", "Pair", "Passage", "QgError", "Result", "generate"]
