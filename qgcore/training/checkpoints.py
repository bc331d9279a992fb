"""All that is needed to resume training, in one safetensors file."""

import json
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

import torch
from safetensors import safe_open
from safetensors.torch import save_file
from torch import Tensor

from qgcore.files import atomic_path


@dataclass
class Progress:
    """Batches and dropout are functions of the seed and `step`, so no random state is kept."""

    step: int = 0
    evaluations_since_best: int = 0
    loss_since_evaluation: float = 0.0
    tokens_since_evaluation: int = 0
    curve: list[dict[str, float]] = field(default_factory=list)


@dataclass
class TrainingState:
    weights: dict[str, Tensor]
    optimizer: torch.optim.Optimizer
    best: dict[str, Tensor] = field(default_factory=dict)
    progress: Progress = field(default_factory=Progress)

    def save(self, path: Path) -> None:
        groups = {
            "weights": self.weights,
            "best": self.best,
            **self.optimizer.state_dict()["state"],
        }
        tensors = {
            f"{group}/{name}": tensor.detach().contiguous()
            for group, members in groups.items()
            for name, tensor in members.items()
        }
        with atomic_path(path) as partial:
            save_file(tensors, partial, {"progress": json.dumps(vars(self.progress))})

    def restore(self, path: Path) -> None:
        groups: dict[str, dict[str, Tensor]] = defaultdict(dict)
        with safe_open(path, "pt") as file:
            self.progress = Progress(**json.loads(file.metadata()["progress"]))
            for key in file.keys():  # noqa: SIM118 (not a dict)
                group, _, name = key.partition("/")
                groups[group][name] = file.get_tensor(key).clone()
        self.set_weights(groups.pop("weights"))
        self.best = groups.pop("best", {})
        moments = {int(index): members for index, members in groups.items()}
        self.optimizer.load_state_dict(self.optimizer.state_dict() | {"state": moments})

    @torch.no_grad()
    def set_weights(self, values: dict[str, Tensor]) -> None:
        for name, value in values.items():
            self.weights[name].copy_(value)
