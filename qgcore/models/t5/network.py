"""T5's forward pass for training, on packed tokens so that no product is spent on padding.

Weights keep their transformers names, so that they can be merged back into the base.
"""

import math
from collections.abc import Sequence
from pathlib import Path

import torch
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional

from qgcore.batching.padding import Packing
from qgcore.errors import QgError
from qgcore.files import read_json
from qgcore.models.base import dropout
from qgcore.models.t5.settings import Model
from qgcore.models.t5.text import PAD

_PROJECTIONS = ("q", "k", "v", "o", "wi", "wi_0", "wi_1", "wo")
_EMBEDDING, _HEAD = "shared.weight", "lm_head.weight"
_DOWN, _UP = ".lora_down", ".lora_up"


class Network(nn.Module):
    def __init__(self, base: Path, settings: Model) -> None:
        super().__init__()
        self.config, self.settings = read_json(base / "config.json"), settings
        if self.config.get("model_type") != "t5":
            raise QgError(f"{settings.base} is not a T5 model.")
        rank = settings.lora_rank
        self.weights: dict[str, nn.Parameter] = {}
        self._frozen_casts: dict[str, Tensor] = {}
        for name, tensor in sorted(load_file(base / "model.safetensors").items()):
            # Some checkpoints repeat the embedding, or hold a bias that T5 never reads.
            if "embed_tokens" in name or "EncDecAttention.relative" in name:
                continue
            self._add(name, tensor.float(), trainable=rank is None)
            layer = name.removesuffix(".weight")
            if rank and layer.rpartition(".")[2] in _PROJECTIONS:
                outputs, inputs = tensor.shape
                self._add(layer + _DOWN, torch.randn(rank, inputs) / math.sqrt(3 * inputs), True)
                self._add(layer + _UP, torch.zeros(outputs, rank), True)

    def _add(self, name: str, tensor: Tensor, trainable: bool) -> None:
        self.weights[name] = nn.Parameter(tensor, trainable)
        self.register_parameter(name.replace(".", "-"), self.weights[name])

    @torch.no_grad()
    def merged(self) -> dict[str, Tensor]:
        """The weights of a plain T5 that computes the same."""
        plain = {name: w.data for name, w in self.weights.items() if ".lora_" not in name}
        for name, down in self.weights.items():
            if name.endswith(_DOWN):
                layer = name.removesuffix(_DOWN)
                change = self.settings.lora_scale * self.weights[layer + _UP] @ down
                plain[f"{layer}.weight"] = plain[f"{layer}.weight"] + change
        return plain

    @torch.no_grad()
    def load_tuned(self, tuned: dict[str, Tensor]) -> None:
        for name, tensor in tuned.items():
            self.weights[name].copy_(tensor)

    def _matrix(self, name: str, dtype: torch.dtype) -> Tensor:
        weight = self.weights[name]
        if weight.requires_grad or weight.dtype == dtype:
            return weight
        if name not in self._frozen_casts:
            self._frozen_casts[name] = weight.to(dtype)
        return self._frozen_casts[name]

    def _linear(self, layer: str, values: Tensor) -> Tensor:
        if torch.is_autocast_enabled(values.device.type):
            # Autocast would cast the input for each product, and a frozen weight at each step.
            values = values.to(torch.get_autocast_dtype(values.device.type))
        result = functional.linear(values, self._matrix(f"{layer}.weight", values.dtype))
        if self.settings.lora_rank:
            low = functional.linear(values, self.weights[layer + _DOWN])
            up = self.weights[layer + _UP].to(result.dtype)
            result.addmm_(low, up.T, alpha=self.settings.lora_scale)
        return result

    def _norm(self, layer: str, values: Tensor) -> Tensor:
        weight = self.weights[f"{layer}layer_norm.weight"]
        return functional.rms_norm(values, weight.shape, weight, self.config["layer_norm_epsilon"])

    def _drop(self, values: Tensor) -> Tensor:
        return dropout(values, self.settings.dropout, self.training)

    def _position_bias(self, stack: str, length: int) -> Tensor:
        """[heads, T, T]: exact buckets for near positions, logarithmic ones for far."""
        name = f"{stack}.block.0.layer.0.SelfAttention.relative_attention_bias.weight"
        table = self.weights[name]
        places = torch.arange(length, device=table.device)
        ahead = places[None, :] - places[:, None]
        buckets = len(table) // 2 if stack == "encoder" else len(table)
        distance, exact = ahead.abs(), buckets // 2
        reach = math.log(self.config.get("relative_attention_max_distance", 128) / exact)
        far = exact + ((distance.clamp(min=1) / exact).log() / reach * (buckets - exact)).long()
        bucket = torch.where(distance < exact, distance, far.clamp(max=buckets - 1))
        if stack == "encoder":
            return functional.embedding(bucket + buckets * (ahead > 0), table).permute(2, 0, 1)
        return (
            functional.embedding(bucket, table).permute(2, 0, 1).masked_fill(ahead > 0, -math.inf)
        )

    def _attend(
        self,
        layer: str,
        queries: tuple[Tensor, Packing],
        keys: tuple[Tensor, Packing],
        bias: Tensor,
    ) -> Tensor:
        def heads(projection: str, values: Tensor, packing: Packing) -> Tensor:
            padded = packing.pad(self._linear(f"{layer}.{projection}", values))
            return padded.unflatten(2, (self.config["num_heads"], -1)).transpose(1, 2)

        scores = heads("q", *queries) @ heads("k", *keys).mT + bias
        mixed = (scores.softmax(-1) @ heads("v", *keys)).transpose(1, 2).flatten(2)
        return self._drop(self._linear(f"{layer}.o", queries[1].pack(mixed)))

    def _self_attention(self, layer: str, states: Tensor, packing: Packing, bias: Tensor) -> Tensor:
        normed = (self._norm(f"{layer}.", states), packing)
        return states + self._attend(f"{layer}.SelfAttention", normed, normed, bias)

    def _feed_forward(self, layer: str, states: Tensor) -> Tensor:
        normed, dense = self._norm(f"{layer}.", states), f"{layer}.DenseReluDense"
        if f"{dense}.wi.weight" in self.weights:
            inner = self._linear(f"{dense}.wi", normed).relu()
        else:
            gate = functional.gelu(self._linear(f"{dense}.wi_0", normed), approximate="tanh")
            inner = gate * self._linear(f"{dense}.wi_1", normed)
        return states + self._drop(self._linear(f"{dense}.wo", inner))

    def _embed(self, rows: Sequence[Sequence[int]]) -> tuple[Tensor, Packing]:
        table = self.weights[_EMBEDDING]
        ids = torch.tensor([piece for row in rows for piece in row], device=table.device)
        packing = Packing([len(row) for row in rows], table.device)
        return self._drop(functional.embedding(ids, table)), packing

    def forward(
        self, sources: Sequence[list[int]], targets: Sequence[Sequence[list[int]]]
    ) -> tuple[Tensor, Packing]:
        """The decoder's packed output states for each source's targets, and their packing."""
        memory, by_source = self._embed(sources)
        hidden = torch.where(by_source.mask, 0.0, -math.inf)[:, None, None, :]
        bias = self._position_bias("encoder", by_source.mask.shape[1]) + hidden
        for number in range(self.config["num_layers"]):
            block = f"encoder.block.{number}.layer"
            memory = self._self_attention(f"{block}.0", memory, by_source, bias)
            memory = self._feed_forward(f"{block}.1", memory)
        encoded = (self._drop(self._norm("encoder.final_", memory)), by_source)

        states, by_target = self._embed([[PAD, *row[:-1]] for rows in targets for row in rows])
        # All the questions of a source query it as one row, so its keys are computed once.
        by_owner = Packing([sum(map(len, rows)) for rows in targets], states.device)
        bias = self._position_bias("decoder", by_target.mask.shape[1])
        for number in range(self.config.get("num_decoder_layers", self.config["num_layers"])):
            block = f"decoder.block.{number}.layer"
            states = self._self_attention(f"{block}.0", states, by_target, bias)
            queries = (self._norm(f"{block}.1.", states), by_owner)
            states = states + self._attend(f"{block}.1.EncDecAttention", queries, encoded, hidden)
            states = self._feed_forward(f"{block}.2", states)
        return self._drop(self._norm("decoder.final_", states)), by_target

    def logits(self, states: Tensor, pieces: Tensor | None) -> Tensor:
        """Scores of the given pieces, or of all."""
        tied = self.config.get(
            "scale_decoder_outputs", self.config.get("tie_word_embeddings", True)
        )
        head = self.weights.get(_HEAD, self.weights[_EMBEDDING])
        states = states * states.shape[1] ** -0.5 if tied else states
        return functional.linear(states, head if pieces is None else head.index_select(0, pieces))
