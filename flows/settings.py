"""The `flows` section of params.yaml."""

from datetime import datetime
from typing import Annotated
from zoneinfo import ZoneInfo

from cronsim import CronSim, CronSimError
from pydantic import AfterValidator, Field, NonNegativeFloat, PositiveInt

from qgcore.config.params import Params, Settings
from qgcore.workspace.gate import Gate


def _check_cron(text: str) -> str:
    try:
        CronSim(text, datetime.now())
    except CronSimError as error:
        raise ValueError(f"not a cron schedule such as '0 1 * * *': {error}") from error
    return text


def _check_timezone(name: str) -> str:
    try:
        ZoneInfo(name)
    except (KeyError, OSError, ValueError) as error:
        raise ValueError("not a time zone such as UTC or Europe/Paris") from error
    return name


Cron = Annotated[str, AfterValidator(_check_cron)]


class Reproduce(Settings):
    cron: Cron | None
    stages_at_once: PositiveInt | None
    download_retry_seconds: list[NonNegativeFloat]
    gate: Gate | None


class Generate(Settings):
    cron: Cron | None
    documents: str
    dataset: str
    model: str
    variants: PositiveInt
    # A reader may still be in the version before the current one.
    keep_versions: int = Field(ge=2)


class Flows(Settings):
    port: int = Field(ge=1, le=65535)
    timezone: Annotated[str, AfterValidator(_check_timezone)]
    reproduce: Reproduce
    generate: Generate


def read_settings() -> Flows:
    return Params().load(Flows, "flows")
