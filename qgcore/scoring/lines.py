"""Reading predictions and references from two line-aligned text files."""

from pathlib import Path

from qgcore.errors import QgError
from qgcore.files import read_text


def read_aligned(predictions: Path, references: Path) -> tuple[list[str], list[str]]:
    """The lines of both files. An empty line is kept: a model may predict nothing."""
    predicted, expected = read_lines(predictions), read_lines(references)
    if len(predicted) != len(expected):
        raise QgError(
            f"The line counts differ: {predictions} has {len(predicted)} and {references} has "
            f"{len(expected)}. Each line holds one question, in the same order in both files."
        )
    return predicted, expected


def read_lines(path: Path) -> list[str]:
    # Not splitlines(): it also breaks at form feeds and U+2028, which would shift the alignment.
    lines = read_text(path).replace("\r\n", "\n").split("\n")
    return lines if lines[-1] else lines[:-1]
