"""Batched beam search. A beam of one is greedy search."""

import math
from dataclasses import dataclass
from typing import Protocol

import torch
from torch import Tensor

from qgcore.decoding.settings import Search


class Stepper(Protocol):
    """A decoder whose rows are grouped by source, the same number for each."""

    def log_probabilities(self, last: Tensor) -> Tensor:
        """[rows] last tokens -> [rows, columns] for the next."""
        ...

    def reorder(self, rows: Tensor, sources: Tensor) -> None:
        """Go on from these rows, which belong to these sources."""
        ...


@dataclass(frozen=True)
class Hypothesis:
    tokens: list[int]
    log_probability: float  # with the end token's


def _block_repeats(scores: Tensor, history: Tensor, size: int) -> None:
    """Forbid each token that would complete an n-gram which its row already holds."""
    if 0 < size <= history.shape[1]:
        grams = history.unfold(1, size, 1)
        prefix = history[:, None, history.shape[1] - size + 1 :]
        rows, places = (grams[:, :, :-1] == prefix).all(2).nonzero(as_tuple=True)
        scores[rows, grams[rows, places, -1]] = -math.inf


def beam_search(
    stepper: Stepper, starts: Tensor, end: int, search: Search
) -> list[list[Hypothesis]]:
    """Each source's finished hypotheses, best first. `starts` holds a start token for each.

    A source leaves the batch once beam * patience hypotheses have ended inside its beam.
    """
    finished: list[list[Hypothesis]] = [[] for _ in starts]
    active = list(range(len(starts)))
    history = starts[:, None]
    totals = torch.zeros(len(starts), 1, device=starts.device)  # [sources, rows of each]
    for length in range(search.max_tokens + 1):
        scores = stepper.log_probabilities(history[:, -1]).add_(totals.view(-1, 1))
        _block_repeats(scores, history, search.block_repeats)
        ends = scores[:, end].clone().view_as(totals)
        scores[:, end] = -math.inf
        width = scores.shape[1]
        scores = scores.view(len(active), -1)
        best, places = scores.topk(min(search.beam, scores.shape[1]))

        floor = torch.cat([best, ends], 1).topk(best.shape[1]).values[:, -1:]
        ended = ((ends >= floor) | (length == search.max_tokens)) & ends.isfinite() & (length > 0)
        for source, row in ended.nonzero().tolist():
            tokens = history[source * totals.shape[1] + row, 1:].tolist()
            finished[active[source]].append(Hypothesis(tokens, ends[source, row].item()))

        wanted = search.finished_wanted
        going = [place for place, source in enumerate(active) if len(finished[source]) < wanted]
        if not going:
            break
        kept = places.new_tensor(going)
        rows = (kept[:, None] * totals.shape[1] + places[kept] // width).flatten()
        history = torch.cat([history[rows], (places[kept] % width).view(-1, 1)], 1)
        totals, active = best[kept], [active[place] for place in going]
        stepper.reorder(rows, kept)
    return [
        sorted(found, key=lambda one: -search.score(one.log_probability, len(one.tokens) + 1))
        for found in finished
    ]
