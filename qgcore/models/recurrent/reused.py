"""A matrix product whose right side is the same at every time step.

Autograd would form and add that side's gradient at each step, which costs more than the rest
of the step. Here the steps only note their operands, and one large product follows.
"""

from typing import Any

import torch
from torch import Tensor
from torch.autograd import Function
from torch.nn.utils.rnn import pad_sequence

Uses = list[tuple[Tensor, Tensor]]


def _joined(parts: tuple[Tensor, ...]) -> Tensor:
    """The steps' operands along their rows. A batch that has ended adds zeros."""
    if parts[0].dim() == 2 or len(parts[0]) == len(parts[-1]):
        return torch.cat(parts, -2)
    return pad_sequence(list(parts)).flatten(1, 2)


class _Collect(Function):
    """Every step depends on this node, so its backward runs after all of theirs."""

    @staticmethod
    def forward(ctx: Any, matrix: Tensor, uses: Uses) -> Tensor:
        ctx.uses = uses
        return matrix.new_empty(0)

    @staticmethod
    def backward(ctx: Any, *_: Tensor) -> tuple[Tensor, None]:
        inputs, gradients = map(_joined, zip(*ctx.uses, strict=True))
        ctx.uses.clear()
        return inputs.mT @ gradients, None


class _Step(Function):
    @staticmethod
    def forward(ctx: Any, inputs: Tensor, _anchor: Tensor, matrix: Tensor, uses: Uses) -> Tensor:
        ctx.save_for_backward(inputs, matrix)
        ctx.uses = uses
        return inputs @ matrix

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor, None, None, None]:
        inputs, matrix = ctx.saved_tensors
        ctx.uses.append((inputs.detach(), gradients[0]))
        return gradients[0] @ matrix.mT, None, None, None


class Reused:
    """`Reused(matrix)(inputs)` is `inputs @ matrix`.

    With a batch of matrices, later steps may use only the first few.
    """

    def __init__(self, matrix: Tensor) -> None:
        if torch.is_autocast_enabled(matrix.device.type):
            matrix = matrix.to(torch.get_autocast_dtype(matrix.device.type))
        self.matrix = matrix.detach()
        self._uses: Uses = []
        tracked = torch.is_grad_enabled() and matrix.requires_grad
        self._anchor = _Collect.apply(matrix, self._uses) if tracked else None

    def __call__(self, inputs: Tensor) -> Tensor:
        inputs = inputs.to(self.matrix.dtype)
        matrix = self.matrix[: len(inputs)] if self.matrix.dim() == 3 else self.matrix
        if self._anchor is None:
            return inputs @ matrix
        return _Step.apply(inputs, self._anchor, matrix, self._uses)
