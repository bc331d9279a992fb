"""The `model` params of a t5 recipe."""

from typing import Annotated

from pydantic import Field, PositiveInt

from qgcore.config.runs import View

Rate = Annotated[float, Field(ge=0, le=1)]


class Model(View):
    base: str
    start_from: str | None
    entity_input: bool
    lora_rank: PositiveInt | None
    lora_scale: float
    dropout: float = Field(ge=0, lt=1)
    aux_omitted: Rate
    aux_thinned: Rate
    shortlist: PositiveInt | None
