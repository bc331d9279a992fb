"""The JSON that the API takes and gives."""

from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from qgcore.documents.characters import mend_surrogates, tidy
from qgcore.models.locate import SHIPPED

Decision = Literal["undecided", "kept", "rejected"]
State = Literal["generating", "stopped", "failed", "done"]
# SQLite's integers have 64 bits, and JavaScript's 53.
LARGEST_NUMBER = 2**53


def _one_line(question: str) -> str:
    if not (tidied := tidy(question)):
        raise ValueError("it is empty. Write a question, or reject the pair.")
    return tidied


Number = Annotated[int, Field(ge=0, le=LARGEST_NUMBER)]
Offsets = Annotated[
    tuple[int, int],
    Field(description="Start and end in the passage, in Unicode code points, end excluded."),
]
Question = Annotated[str, Field(max_length=2000), AfterValidator(_one_line)]


class _Body(BaseModel):
    model_config = ConfigDict(extra="forbid")


class Steering(_Body):
    passage: Annotated[str, AfterValidator(mend_surrogates)]
    answer: Offsets | None = None
    aux: list[Offsets] = Field(default=[], max_length=200)
    model: str = SHIPPED


class Steered(BaseModel):
    question: str
    confidence: float
    ignored: list[str] = Field(description="Controls that were given, but that the model lacks.")


class Content(_Body):
    """The part of a pair that a person can change."""

    question: Question
    answer: Offsets
    aux: list[Offsets] = Field(default=[], max_length=200)


class NewPair(_Body):
    passage: Number
    content: Content


class PairChange(_Body):
    version: Number = Field(description="The version that was seen. A stale one gives 409.")
    decision: Decision | None = None
    content: Content | None = None


class ReviewPair(BaseModel):
    id: int
    passage: int = Field(description="The passage's number in its review.")
    question: str
    answer: Offsets
    answer_text: str
    aux: list[Offsets]
    score: float
    decision: Decision
    edited: bool = Field(description="Whether a person wrote or changed it.")
    duplicate: bool = Field(description="A near duplicate of a better pair, so not to be shown.")
    version: int


class ReviewPassage(BaseModel):
    number: int
    source: str
    section: str
    text: str


class Review(BaseModel):
    id: int
    name: str
    created: str
    model: str | None = Field(description="Null when the pairs came from a file.")
    state: State
    error: str | None
    notes: list[str]
    passages: int
    passages_done: int
    counts: dict[Decision, int]


class Changes(BaseModel):
    review: Review
    pairs: list[ReviewPair]
    revision: int = Field(description="Send this as `since` next time.")
    more: bool


class Status(BaseModel):
    models: list[str]
    warming: bool
    upload_limit: int = Field(description="In bytes.")
    suffixes: list[str]


class Problem(BaseModel):
    detail: str


class Conflict(Problem):
    pair: ReviewPair
