"""GRU and LSTM steps on inputs that were projected before the time loop."""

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

    def __init__(self, cell: str, inputs: int, hidden: int, directions: int) -> None:
        super().__init__()
        self.cell = cell
        self.input = nn.ModuleList(
            nn.Linear(inputs, GATES[cell] * hidden) for _ in range(directions)
        )
        self.recurrent = uniform(directions, hidden, GATES[cell] * hidden, fan=hidden)

    def forward(self, inputs: Tensor, lengths: Tensor) -> tuple[Tensor, Tensor]:
        """[B, S, inputs] -> states [B, S, directions * hidden], and each direction's last one."""
        count, longest, _ = inputs.shape
        rows = torch.arange(count, device=inputs.device)
        places = torch.arange(longest, device=inputs.device)
        # Each row reversed within its own length, so that padding comes last in both directions.
        mirror = torch.where(places < lengths[:, None], lengths[:, None] - 1 - places, places)
        orders = [places.expand(count, -1), mirror][: len(self.input)]

        steps = [
            layer(
                inputs.flatten(0, 1).index_select(0, (rows[:, None] * longest + order).T.flatten())
            )
            .unflatten(0, (longest, count))
            .unbind(0)
            for layer, order in zip(self.input, orders, strict=True)
        ]
        directions, hidden, _ = self.recurrent.shape
        state = initial_state(self.cell, inputs.new_zeros(directions, count, hidden))
        recurrent, states = Reused(self.recurrent), []
        for projected in zip(*steps, strict=True):
            state = advance(torch.stack(projected), state, recurrent)
            states.append(state[0])

        flat = torch.stack(states).view(-1, hidden)  # rows in the order [S, direction, B]

        def at(steps: Tensor) -> Tensor:
            """[B, n, direction] step numbers -> [B, n, direction * hidden]."""
            index = (steps * directions + places.new_tensor(range(directions))) * count
            picked = flat.index_select(0, (index + rows[:, None, None]).flatten())
            return picked.view(count, -1, directions * hidden)

        last = (lengths - 1)[:, None, None].expand(-1, 1, directions)
        return at(torch.stack(orders, 2)), at(last).squeeze(1)
