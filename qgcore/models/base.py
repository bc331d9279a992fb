"""What the training loop and the objectives need from any model."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn

from qgcore.examples import Example


@dataclass(frozen=True)
class Resources:
    """What a model may be built from. All of it comes from the train split."""

    examples: Sequence[Example]
    vectors: Callable[[], dict[str, Tensor]]


@dataclass(frozen=True)
class Item:
    """An example as a model's ids, made once before training."""

    example: Example
    source: list[int]
    targets: list[list[int]]

    @property
    def tokens(self) -> int:
        return sum(map(len, self.targets))


@dataclass(frozen=True)
class Distribution:
    """The decoder's probabilities under teacher forcing, for N questions of T tokens.

    Its V columns may be any subset of the model's tokens.
    """

    probabilities: Tensor  # [N, T, V], zero past a question's end
    ids: Tensor  # [V], each column's token id
    starts_word: Tensor  # [V]
    continues_word: Tensor  # [V], all false for a word model
    spellings: Callable[[str], Sequence[tuple[int, ...]]]  # the id sequences that write a phrase


@dataclass(frozen=True)
class Forward:
    loss: Tensor  # negative log-likelihood, summed over the target tokens
    distribution: Distribution | None


class Learner(nn.Module, ABC):
    # On a CPU, small products lose more to bfloat16's casts and compiling than they gain.
    large_products = False

    @abstractmethod
    def prepare(self, example: Example) -> Item: ...

    @abstractmethod
    def forward(self, items: Sequence[Item], with_distribution: bool) -> Forward: ...

    @abstractmethod
    def stored(self) -> tuple[dict[str, Tensor], dict[str, Any]]:
        """The tensors and the JSON details from which the model is loaded for decoding."""


def in_float32(values: Tensor) -> torch.autocast:
    """Suspends mixed precision on the device that holds these values."""
    return torch.autocast(values.device.type, enabled=False)


def dropout(values: Tensor, rate: float, training: bool) -> Tensor:
    """Inverted dropout; on CPU, uniform numbers are drawn much faster than torch's Bernoulli."""
    if not (training and rate):
        return values
    return values * torch.rand_like(values).ge_(rate).div_(1 - rate)
