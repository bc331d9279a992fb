"""The `model` params of a retrieval recipe."""

from typing import Literal

from pydantic import Field, NonNegativeInt, PositiveInt

from qgcore.config.runs import View


class Model(View):
    estimator: Literal["constant", "neighbours", "classifier"]
    use_types: bool
    max_questions: PositiveInt
    splices: NonNegativeInt
    wording_power: float
    max_terms: PositiveInt
    neighbours: PositiveInt
    neighbour_share: float = Field(ge=0, le=1)
    hidden_size: PositiveInt
    members: PositiveInt
    dropout: float = Field(ge=0, lt=1)
