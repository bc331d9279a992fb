"""The versioned description that sits beside a trained model's weights."""

from importlib import import_module
from pathlib import Path
from typing import Any

from qgcore.config.params import Settings, validate
from qgcore.config.runs import Family, View
from qgcore.domain import Language
from qgcore.errors import QgError
from qgcore.files import read_json

FORMAT = 1
DESCRIPTION_FILE = "model.json"
TENSORS_FILE = "model.safetensors"


def settings_schema(family: Family) -> type[View]:
    return import_module(f"qgcore.models.{family}.settings").Model


class Description(Settings):
    format: int
    family: Family
    model: dict[str, Any]
    language: Language
    # The corpus that it was trained on, and whether each file was the official one.
    trained_on: dict[str, Any]
    # What the family needs besides tensors, such as a vocabulary.
    details: dict[str, Any]

    @property
    def view(self) -> View:
        return View(input=self.model["input"], controls=self.model["controls"])


def read_description(weights: Path) -> Description:
    path = weights / DESCRIPTION_FILE
    content = read_json(path)
    if isinstance(content, dict) and content.get("format", FORMAT) != FORMAT:
        raise QgError(f"{path} has format {content['format']}. Upgrade qgcore to load it.")
    return validate(Description, content, f"{path}: top")
