"""Cao et al.'s equations 2 to 12. Without attention or the copy gate it is a plain Seq2Seq.

Shapes: B sources of S tokens, each with K decoder rows (1 in training, the beam in search).
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import torch
from torch import Tensor, nn
from torch.nn.functional import linear

from qgcore.batching.padding import padded
from qgcore.models.base import dropout, in_float32
from qgcore.models.recurrent.cells import (
    GATES,
    Distinct,
    Encoder,
    State,
    advance,
    initial_state,
    uniform,
)
from qgcore.models.recurrent.reused import Reused
from qgcore.models.recurrent.settings import Model
from qgcore.models.recurrent.vocabulary import PAD, UNKNOWN, Vocabulary, control_rows


@dataclass(frozen=True)
class Encoded:
    ids: Tensor  # [B, S]
    first_hidden: Tensor  # [B, hidden]: d_0
    memory: Tensor  # [B, S, encoder]: e_i; no columns without attention
    keys: Tensor  # [B, S, attention]: 2 W_e e_i; no columns without attention

    def select(self, rows: Tensor) -> Self:
        return type(self)(*(part.index_select(0, rows) for part in vars(self).values()))


@dataclass(frozen=True)
class Step:
    """The decoder after one step, with B * K rows."""

    state: State  # d_t
    context: Tensor  # c_t
    attention: Tensor  # a_t

    def select(self, rows: Tensor | slice) -> Self:
        """What the next step needs of these rows."""
        state, context = tuple(part[rows] for part in self.state), self.context[rows]
        return type(self)(state, context, context[:, :0])


class Network(nn.Module):
    def __init__(self, settings: Model, vocabulary: Vocabulary) -> None:
        super().__init__()
        self.settings = settings
        hidden, word = settings.hidden_size, settings.word_size
        directions = 2 if settings.bidirectional else 1
        context = directions * hidden if settings.attention_size else 0
        gates = GATES[settings.cell] * hidden

        self.words = nn.Embedding(len(vocabulary.words), word)
        nn.init.normal_(self.words.weight, std=0.35)
        shapes = [(3, settings.control_size)] * control_rows(settings)
        shapes += [(len(vocabulary.tags[f]) + 1, settings.feature_size) for f in settings.features]
        self.tags = nn.ModuleList(nn.Embedding(*shape) for shape in shapes)
        inputs = [word, sum(size for _, size in shapes)] if shapes else [word]
        self.encoder = Encoder(settings.cell, inputs, hidden, directions)
        self.bridge = nn.Linear(directions * hidden, hidden)

        self.from_word = nn.Linear(word, gates)
        self.from_hidden = uniform(hidden, gates, fan=hidden)
        if size := settings.attention_size:
            self.from_context = uniform(context, gates, fan=context)
            self.key = nn.Linear(context, size, bias=False)  # W_e
            self.query = uniform(hidden, size, fan=hidden)  # W_d
            self.energy = uniform(size, fan=size)  # k
        self.readout = nn.Linear(context + hidden + word, hidden)  # [W_r^c, W_r^d, W_r^w]
        self.output = nn.Linear(hidden, vocabulary.output_size)  # W_o
        if settings.copy_gate:
            self.gate = nn.Linear(context + hidden, 1)  # [W_g^c, W_g^d]

    def _drop(self, values: Tensor) -> Tensor:
        return dropout(values, self.settings.dropout, self.training)

    def distinct_words(self, ids: Tensor) -> Distinct:
        """A word has one dropout mask in a batch, so that its products are computed once."""
        known, rows = ids.masked_fill(ids >= self.words.num_embeddings, UNKNOWN).unique(
            return_inverse=True
        )
        return Distinct(self._drop(self.words(known)), rows)

    def _distinct_tags(self, tags: Sequence[list[list[int]]]) -> Distinct:
        """Controls are never dropped out: they are few, and they are the point."""
        device = self.words.weight.device
        seen: dict[tuple[int, ...], int] = {}
        rows = [[seen.setdefault(t, len(seen)) for t in zip(*one, strict=True)] for one in tags]
        columns = padded(list(seen), device).unbind(1)
        vectors = [table(column) for table, column in zip(self.tags, columns, strict=True)]
        return Distinct(torch.cat(vectors, 1), padded(rows, device))

    def encode(self, words: Sequence[list[int]], tags: Sequence[list[list[int]]]) -> Encoded:
        """Equations 2 to 5, given each source's word ids and rows of tag ids."""
        ids = padded(words, self.words.weight.device)
        parts = [self.distinct_words(ids), *([self._distinct_tags(tags)] if self.tags else [])]
        memory, last = self.encoder(parts, (ids != PAD).sum(1))
        first_hidden = self.bridge(last).tanh()
        if not self.settings.attention_size:
            return Encoded(ids, first_hidden, memory[:, :, :0], memory[:, :, :0])
        return Encoded(ids, first_hidden, memory, 2 * self.key(memory))

    def read_words(self, ids: Tensor) -> tuple[Tensor, Tensor]:
        """The previous words' terms in the decoder's gates and in the readout, biases included."""
        vectors, rows = self.distinct_words(ids)
        readout = linear(vectors, self.readout.weight[:, -vectors.shape[1] :], self.readout.bias)
        return self.from_word(vectors).index_select(0, rows), readout.index_select(0, rows)

    def predict(self, context: Tensor, hidden: Tensor, from_word: Tensor) -> tuple[Tensor, Tensor]:
        """Equations 10 and 12: the output layer's input r_t, and the copy gate g_t."""
        states = self._drop(torch.cat([context, hidden], 1))
        readout = self._drop(from_word + linear(states, self.readout.weight[:, : states.shape[1]]))
        if not self.settings.copy_gate:
            return readout, readout.new_zeros(len(readout), 1).float()
        return readout, self.gate(states).float().sigmoid()


class Decoder:
    """Equations 6 to 9 over one encoded batch."""

    def __init__(self, network: Network, encoded: Encoded) -> None:
        self.network, self.encoded, self._keys = network, encoded, encoded.keys.float()
        self._from_hidden = Reused(network.from_hidden)
        if network.settings.attention_size:
            self._from_context, self._query = Reused(network.from_context), Reused(network.query)
            with in_float32(encoded.ids):
                self._mix = Reused(encoded.memory.float())
            self._padding = torch.where(encoded.ids == PAD, -math.inf, 0.0)[:, None, :]

    def start(self) -> Step:
        hidden, memory = self.encoded.first_hidden, self.encoded.memory
        context = memory.new_zeros(len(hidden), memory.shape[2])
        return Step(initial_state(self.network.settings.cell, hidden), context, context[:, :0])

    def keep_first(self, sources: int) -> None:
        """Later steps have rows for these sources only."""
        if self.network.settings.attention_size:
            self._keys, self._padding = self._keys[:sources], self._padding[:sources]

    def step(self, projected_word: Tensor, last: Step) -> Step:
        if not self.network.settings.attention_size:
            state = advance(projected_word, last.state, self._from_hidden)
            return Step(state, last.context, last.attention)
        projected = projected_word + self._from_context(last.context)
        state = advance(projected, last.state, self._from_hidden)
        keys = self._keys
        query = self._query(state[0]).view(len(keys), -1, 1, keys.shape[2])
        # These products change shape at each step, and a CPU compiles a bfloat16 kernel for each.
        with in_float32(keys):
            # tanh(x) is 2 sigmoid(2x) - 1. Softmax ignores the constant, and sigmoid is far faster.
            scores = torch.add(keys[:, None], query, alpha=2).sigmoid_() @ (2 * self.network.energy)
            attention = (scores + self._padding).softmax(2)
            return Step(state, self._mix(attention).flatten(0, 1), attention.flatten(0, 1))


def final_distribution(
    log_generated: Tensor, gate: Tensor, attention: Tensor, columns: Tensor, width: int
) -> Tensor:
    """Equation 13 as [rows, width]. `columns` is where each source token's attention lands."""
    extra = width - log_generated.shape[1]
    final = nn.functional.pad((1 - gate) * log_generated.exp(), (0, extra))
    return final.scatter_add_(1, columns, gate * attention)
