"""The `model` params of a recurrent recipe."""

from typing import Literal, Self

from pydantic import Field, PositiveInt, model_validator

from qgcore.config.runs import View

Feature = Literal["case", "pos", "entity"]


class Model(View):
    strategy: Literal[1, 2]
    features: list[Feature]
    cell: Literal["gru", "lstm"]
    bidirectional: bool
    attention_size: PositiveInt | None
    copy_gate: bool
    hidden_size: PositiveInt
    word_size: PositiveInt
    control_size: PositiveInt
    feature_size: PositiveInt
    vocabulary: PositiveInt
    output_words: PositiveInt | None
    # Null, also when absent, trains on the whole softmax.
    shortlist: PositiveInt | None = None
    vectors: Literal["frozen", "tuned", "none"]
    dropout: float = Field(ge=0, lt=1)

    @model_validator(mode="after")
    def _copying_needs_attention(self) -> Self:
        if self.copy_gate and not self.attention_size:
            raise ValueError("copy_gate needs an attention_size")
        return self
