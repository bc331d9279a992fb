"""The `decode` params of a recipe."""

from pydantic import Field, NonNegativeInt, PositiveInt

from qgcore.config.params import Settings
from qgcore.config.runs import AuxSource, Family


class Decode(Settings):
    aux: AuxSource
    dev_limit: PositiveInt | None


class Search(Decode):
    beam: PositiveInt
    patience: float = Field(ge=1)
    length_penalty: float
    max_tokens: PositiveInt
    block_repeats: NonNegativeInt

    @property
    def finished_wanted(self) -> int:
        """The search ends once it has this many whole questions."""
        return int(self.beam * self.patience + 0.5)

    def score(self, log_probability: float, length: int) -> float:
        return log_probability / length**self.length_penalty


class T5Search(Search):
    missed_aux_cost: float
    # False, also when absent, scores the whole vocabulary.
    shortlist: bool = False


class MinimumRisk(Decode):
    ngram_gains: list[float] = Field(min_length=1)
    rouge_gain: float
    word_cost: float
    short_passage: PositiveInt
    generic_discount: float
    sharpness: float = Field(ge=1)


def decode_schema(family: Family) -> type[Decode]:
    if family == "retrieval":
        return MinimumRisk
    return T5Search if family == "t5" else Search
