"""A softmax over few of the output words, for training."""

import math

import torch
from torch import Tensor, nn
from torch.nn.functional import linear


def sampled_log_probability(states: Tensor, output: nn.Linear, gold: Tensor, size: int) -> Tensor:
    """An estimate of each row's log p(gold), from the batch's gold words and `size` others.

    Half of those are the commonest words, which have the lowest ids. The other half are drawn
    from the rest and stand for all of it, so the softmax's denominator is unbiased.
    """
    certain = torch.arange(output.out_features, device=gold.device) < size // 2
    certain[gold] = True
    kept, rest = certain.nonzero()[:, 0], (~certain).nonzero()[:, 0]
    drawn = rest[torch.randperm(len(rest), device=gold.device)[: size - size // 2]]
    columns = torch.cat([kept, drawn])
    bias = output.bias.index_select(0, columns)
    if len(drawn):
        bias[len(kept) :] += math.log(len(rest) / len(drawn))
    scores = linear(states, output.weight.index_select(0, columns), bias).float().log_softmax(1)
    return scores.gather(1, torch.searchsorted(kept, gold)[:, None])[:, 0]
