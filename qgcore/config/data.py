"""Params of the stages that prepare data."""

from typing import Annotated, Literal

from pydantic import Field, NonNegativeInt, PositiveInt

from qgcore.config.params import Settings

Share = Annotated[float, Field(gt=0, le=1)]


class OfficialFile(Settings):
    url: str
    checksum: str = Field(pattern=r"^(md5|git-blob):[0-9a-f]+$")


class Download(Settings):
    retries: NonNegativeInt
    files: dict[str, OfficialFile]


class Corpus(Settings):
    path: str
    files: dict[Literal["train", "dev", "test"], str] = Field(min_length=1)
    split: Literal["files", "halve-dev", "shuffled", "by-passage"]
    domain: str
    vectors: str | None
    aux_required: bool


class Features(Settings):
    pipeline: str


class Mining(Settings):
    support: Share
    min_passages: PositiveInt
    confidence: Share
    max_length: int = Field(ge=2)
    memory_mb: PositiveInt
    itemset: dict[str, Share] | None
