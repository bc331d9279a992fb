"""GRU and LSTM steps on inputs that were projected before the time loop."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from qgcore.models.recurrent.reused import Reused

# The hidden state, followed by the memory cell in an LSTM.
State = tuple[Tensor, ...]
GATES = {"gru": 3, "lstm": 4}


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
    return (torch.addcmul(new, update, state[0] - new),)


class Encoder(nn.Module):
    """Equations 3 to 5. The directions advance together, as one batched product."""

    def __init__(self, cell: str, inputs: Sequence[int], hidden: int, directions: int) -> None:
        super().__init__()
        self.cell, gates = cell, GATES[cell] * hidden
        # A matrix for each part of the input, so that frozen vectors cost no input gradient.
        self.input = nn.ParameterList(uniform(directions, n, gates, fan=hidden) for n in inputs)
        self.bias = uniform(directions, 1, gates, fan=hidden)
        self.recurrent = uniform(directions, hidden, gates, fan=hidden)

    def forward(self, parts: Sequence[Tensor], lengths: Tensor) -> tuple[Tensor, Tensor]:
        """Parts [B, S, n] -> states [B, S, directions * hidden], and each direction's last one."""
        count, longest, _ = parts[0].shape
        directions, hidden, _ = self.recurrent.shape
        rows, places = (torch.arange(size, device=lengths.device) for size in (count, longest))
        # Each row reversed within its own length, so that padding comes last in both directions.
        mirror = torch.where(places < lengths[:, None], lengths[:, None] - 1 - places, places)
        orders = torch.stack(
            [places.expand(count, -1), mirror][:directions], 2
        )  # [B, S, direction]

        reading = (rows[:, None, None] * longest + orders).permute(2, 1, 0).flatten()
        projected: Tensor = self.bias
        for part, matrix in zip(parts, self.input, strict=True):
            ordered = part.flatten(0, 1).index_select(0, reading).unflatten(0, (directions, -1))
            projected = torch.baddbmm(projected, ordered, matrix)

        state = initial_state(self.cell, projected.new_zeros(directions, count, hidden))
        recurrent, states = Reused(self.recurrent), []
        for step in projected.split(count, 1):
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
