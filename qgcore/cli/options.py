"""Options that several commands share."""

from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from qgcore.generation import Model

ModelName = Annotated[
    str, typer.Option("--model", help="'shipped', a trained run's name, or a model folder.")
]


def load_model(name: str) -> "Model":
    from qgcore.features.startup import import_spacy_alone
    from qgcore.generation import Model

    model = Model(name)
    import_spacy_alone(model.description.language.pipeline)
    return model
