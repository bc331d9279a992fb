"""Ragged rows as tensors."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor


def padded(rows: Sequence[Sequence[int]], device: torch.device, fill: int = 0) -> Tensor:
    block = np.full((len(rows), max(map(len, rows))), fill, dtype=np.int64)
    for number, row in enumerate(rows):
        block[number, : len(row)] = row
    return torch.from_numpy(block).to(device)


class Packing:
    """Moves between padded [B, T, ...] and packed [real tokens, ...] forms of one batch."""

    def __init__(self, lengths: Sequence[int], device: torch.device) -> None:
        mask = torch.arange(max(lengths)) < torch.tensor(lengths)[:, None]
        self.mask = mask.to(device)
        self._places = mask.flatten().nonzero().squeeze(1).to(device)

    def pack(self, values: Tensor) -> Tensor:
        return values.flatten(0, 1).index_select(0, self._places)

    def pad(self, values: Tensor) -> Tensor:
        block = values.new_zeros(self.mask.numel(), *values.shape[1:])
        return block.index_copy_(0, self._places, values).unflatten(0, self.mask.shape)
