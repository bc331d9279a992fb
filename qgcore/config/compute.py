"""Where work runs. DVC does not track these params, so changing them reruns nothing."""

from typing import Literal

from pydantic import PositiveInt

from qgcore.config.params import Settings


class Compute(Settings):
    device: Literal["auto", "cpu", "cuda"]
    mixed_precision: bool = True
    workers: PositiveInt | None
    scheduler: str | None
    train_processes: PositiveInt
    checkpoint_seconds: float
