"""Lamba and Hsu's constraints (equations 3 to 5) in a form that has a gradient.

Each treats the decoder's steps as independent draws, gives one value for each question, and
equals the paper's value when the distribution is one-hot.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence

import torch
from torch import Tensor
from torch.nn.functional import pad

from qgcore.models.base import Distribution


def _later(values: Tensor, steps: int) -> Tensor:
    """[N, T, ...] -> the values `steps` later, zero past the end."""
    trailing = (0, 0) * (values.dim() - 2)
    return pad(values, (*trailing, 0, steps))[:, steps:]


def _goes_on(output: Distribution, probabilities: Tensor) -> Tensor:
    """[N, T]: the chance that a step continues a word."""
    if not output.continues_word.any():
        return probabilities.new_zeros(probabilities.shape[:2])
    return probabilities @ output.continues_word.to(probabilities)


def absence(output: Distribution, phrases: Iterable[str], rows: slice = slice(None)) -> Tensor:
    """[N]: the probability that none of the phrases is written, as whole words, at any step."""
    column = {token: place for place, token in enumerate(output.ids.tolist())}
    by_length: dict[int, list[list[int]]] = {}
    for spelling in sorted({ids for phrase in phrases for ids in output.spellings(phrase)}):
        if spelling and all(token in column for token in spelling):
            by_length.setdefault(len(spelling), []).append([column[token] for token in spelling])

    probabilities = output.probabilities[rows]
    goes_on = _goes_on(output, probabilities)
    # One selection for all, since each has a gradient as large as the whole distribution.
    places = [step for group in by_length.values() for step in zip(*group, strict=True)]
    columns = output.ids.new_tensor([place for step in places for place in step])
    selected = iter(probabilities.index_select(2, columns).split([*map(len, places)] or 1, 2))
    absent = probabilities.new_ones(len(probabilities))
    for length in by_length:
        written = 1 - _later(goes_on, length)[:, :, None]
        for step in range(length):
            written = written * _later(next(selected), step)
        # Spellings of one length exclude each other at a step, so their chances add.
        absent = absent * (1 - written.sum(2)).prod(1)
    return absent


def no_entity(
    output: Distribution, domain: Collection[str], mentions: Sequence[Collection[str]]
) -> Tensor:
    """C1. The entities are the domain's phrases and, for each question, those of its source."""
    absent = absence(output, domain)
    own = [{phrase for phrase in found if phrase.lower() not in domain} for found in mentions]
    if any(own):
        each = [absence(output, found, slice(row, row + 1)) for row, found in enumerate(own)]
        absent = absent * torch.cat(each)
    return absent


def repeated_word(output: Distribution) -> Tensor:
    """C2: the probability that some word, of any number of pieces, comes twice in a row."""
    probabilities = output.probabilities
    # [N, T, T]: the chance that two steps hold the same first piece, or the same later piece.
    same_start = same_rest = (probabilities * output.starts_word) @ probabilities.mT
    goes_on, longest = _goes_on(output, probabilities), 1
    if output.continues_word.any():
        same_rest = (probabilities * output.continues_word) @ probabilities.mT
        longest = probabilities.shape[1] // 2
    never = probabilities.new_ones(len(probabilities))
    for length in range(1, longest + 1):
        start, rest = (same.diagonal(length, 1, 2) for same in (same_start, same_rest))
        twice = start * (1 - _later(goes_on, 2 * length)[:, : start.shape[1]])
        for step in range(1, length):
            twice = twice * _later(rest, step)
        never = never * (1 - twice).prod(1)
    return 1 - never


def itemset_reward(output: Distribution, itemset: Mapping[str, float]) -> Tensor:
    """C3: z, the mean over the itemset's terms of weight times presence."""
    present = [weight * (1 - absence(output, [term])) for term, weight in itemset.items()]
    return torch.stack(present).mean(0)
