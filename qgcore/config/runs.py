"""A run is a recipe, a corpus and a few overrides."""

from typing import Any, Literal

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt

from qgcore.config.params import Params, S, Settings, suggestion, validate
from qgcore.errors import QgError

Family = Literal["recurrent", "t5", "retrieval"]
AuxSource = Literal["gold", "chosen", "none"]


class Row(Settings):
    corpus: str
    family: Family
    recipe: str
    decode: dict[str, Any] = Field(default_factory=dict)


class Run(Row):
    model: dict[str, Any] = Field(default_factory=dict)
    train: dict[str, Any] = Field(default_factory=dict)


class Evaluation(Row):
    """Another test of a trained run: on other data, or decoded another way."""

    run: str


class View(Settings):
    """What a model is shown. Each family's model settings extend this."""

    input: Literal["sentence", "passage"]
    controls: list[Literal["answer", "aux"]]

    @property
    def passage_only(self) -> bool:
        return self.input == "passage" and not self.controls


class ConstraintWeights(Settings):
    c1: NonNegativeFloat
    c2: NonNegativeFloat
    c3: NonNegativeFloat


class Train(Settings):
    seed: NonNegativeInt
    epochs: PositiveInt
    max_steps: PositiveInt | None
    batch_size: PositiveInt
    optimizer: Literal["adam", "sgd"]
    learning_rate: PositiveFloat
    betas: list[float] = Field(min_length=2, max_length=2)
    weight_decay: NonNegativeFloat
    schedule: Literal["constant", "linear"]
    warmup: float = Field(ge=0, lt=1)
    clip_norm: PositiveFloat
    evaluate_every: PositiveInt | None
    patience: PositiveInt | None
    dev_limit: PositiveInt | None
    drop_without_aux: bool
    constraints: ConstraintWeights


def _overridden(base: Any, overrides: Any, place: str) -> Any:
    if not (isinstance(base, dict) and isinstance(overrides, dict)):
        return overrides
    for key in overrides:
        if key not in base:
            raise QgError(f"{place}.{key}: unknown key.{suggestion(str(key), base)}")
    return base | {
        key: _overridden(base[key], value, f"{place}.{key}") for key, value in overrides.items()
    }


def resolve(params: Params, schema: type[S], row: Row, part: str, row_keys: tuple[str, str]) -> S:
    """One part (model, train or decode) of the row's recipe, with the row's overrides."""
    base = params.load(schema, row.family, row.recipe, part).model_dump()
    place = params.place(*row_keys, part)
    return validate(schema, _overridden(base, getattr(row, part), place), place)
