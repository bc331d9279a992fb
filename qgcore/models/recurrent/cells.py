"""GRU and LSTM steps on inputs that were projected before the time loop."""

from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import embedding_bag

from qgcore.models.recurrent.reused import Reused

# The hidden state, followed by the memory cell in an LSTM.
State = tuple[Tensor, ...]
GATES = {"gru": 3, "lstm": 4}


class Distinct(NamedTuple):
    """A batch's input vectors, each held once however often it occurs."""

    vectors: Tensor  # [distinct, n]
    rows: Tensor  # for each token, its row of `vectors`


def uniform(*shape: int, fan: int) -> nn.Parameter:
    return nn.Parameter(torch.empty(shape).uniform_(-(fan**-0.5), fan**-0.5))


def initial_state(cell: str, hidden: Tensor) -> State:
    return (hidden,) if cell == "gru" else (hidden, torch.zeros_like(hidden))


def advance(projected: Tensor, state: State, recurrent: Reused) -> State:
    """One step, with torch.nn's order of gates. `projected` holds the input's part and the bias."""
    from_hidden = recurrent(state[0])
    if len(state) == 2:
        enter, forget, new, leave = (projected + from_hidden).chunk(4, -1)
        memory = forget.sigmoid() * state[1] + enter.sigmoid() * new.tanh()
        return leave.sigmoid() * memory.tanh(), memory
    sizes = [2 * state[0].shape[-1], state[0].shape[-1]]
    input_gates, input_new = projected.split(sizes, -1)
    hidden_gates, hidden_new = from_hidden.split(sizes, -1)
    reset, update = (input_gates + hidden_gates).sigmoid_().chunk(2, -1)
    new = torch.addcmul(input_new, reset, hidden_new).tanh_()
    return (torch.lerp(new, state[0].to(new.dtype), update),)


class Encoder(nn.Module):
    """Equations 3 to 5. The directions advance together, as one batched product."""

    def __init__(self, cell: str, inputs: Sequence[int], hidden: int, directions: int) -> None:
        super().__init__()
        self.cell, gates = cell, GATES[cell] * hidden
        # A matrix for each part of the input, so that frozen vectors cost no input gradient.
        self.input = nn.ParameterList(uniform(directions, n, gates, fan=hidden) for n in inputs)
        self.bias = uniform(directions, 1, gates, fan=hidden)
        self.recurrent = uniform(directions, hidden, gates, fan=hidden)

    def _project(self, parts: Sequence[Distinct], reading: Tensor) -> Tensor:
        """Each distinct vector is projected once; `reading` lists each direction's tokens."""
        directions = len(reading)
        tables = [part.vectors @ matrix for part, matrix in zip(parts, self.input, strict=True)]
        table = torch.cat([tables[0] + self.bias, *tables[1:]], 1)
        firsts = accumulate((len(part.vectors) for part in parts), initial=0)
        rows = torch.stack([p.rows.flatten() + n for p, n in zip(parts, firsts, strict=False)], 1)
        shift = torch.arange(directions, device=rows.device)[:, None, None] * table.shape[1]
        bags = (rows[reading] + shift).view(directions, -1, len(parts[0].rows), len(parts))
        summed = embedding_bag(bags.transpose(0, 1).flatten(0, 2), table.flatten(0, 1), mode="sum")
        return summed.view(-1, directions, len(parts[0].rows), table.shape[2])

    def forward(self, parts: Sequence[Distinct], lengths: Tensor) -> tuple[Tensor, Tensor]:
        """States [B, S, directions * hidden], and each direction's last one."""
        count, longest = parts[0].rows.shape
        directions, hidden, _ = self.recurrent.shape
        rows, places = (torch.arange(size, device=lengths.device) for size in (count, longest))
        # Each row reversed within its own length, so that padding comes last in both directions.
        mirror = torch.where(places < lengths[:, None], lengths[:, None] - 1 - places, places)
        orders = torch.stack(
            [places.expand(count, -1), mirror][:directions], 2
        )  # [B, S, direction]

        reading = (rows[:, None, None] * longest + orders).permute(2, 1, 0).flatten(1)
        projected = self._project(parts, reading)  # [S, direction, B, gates]

        state = initial_state(self.cell, projected.new_zeros(directions, count, hidden))
        recurrent, states = Reused(self.recurrent), []
        for step in projected.unbind():
            state = advance(step, state, recurrent)
            states.append(state[0])
        flat = torch.stack(states).view(-1, hidden)  # rows in the order [S, direction, B]

        def at(steps: Tensor) -> Tensor:
            """[B, n, direction] step numbers -> [B, n, direction * hidden]."""
            index = (steps * directions + places.new_tensor(range(directions))) * count
            picked = flat.index_select(0, (index + rows[:, None, None]).flatten())
            return picked.view(count, -1, directions * hidden)

        last = (lengths - 1)[:, None, None].expand(-1, 1, directions)
        return at(orders), at(last).squeeze(1)
