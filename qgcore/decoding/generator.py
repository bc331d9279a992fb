"""The one interface to a trained model."""

from collections.abc import Sequence
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Protocol

from qgcore.decoding.settings import Decode
from qgcore.examples import Source
from qgcore.models.stored import Description

DECODE_FILE = "decode.json"


@dataclass(frozen=True)
class Candidate:
    text: str
    # The geometric mean of its tokens' probabilities; for retrieval, its expected gain as a
    # share of a perfect match's.
    confidence: float


class Generator(Protocol):
    def propose(self, sources: Sequence[Source], count: int) -> list[list[Candidate]]:
        """For each source, at least one and at most `count` questions, best first."""
        ...


def load_generator(
    weights: Path, description: Description, decode: Decode, device: str
) -> Generator:
    return import_module(f"qgcore.decoding.{description.family}.generator").load(
        weights, description, decode, device
    )
