"""The loop that trains every model."""

import logging
import math
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count, islice
from pathlib import Path
from random import Random

import torch
from tqdm import tqdm

from qgcore.batching.buckets import shuffled_batches, sorted_batches, without_outliers
from qgcore.config.runs import Train
from qgcore.errors import QgError
from qgcore.models.base import Item, Learner
from qgcore.objectives.objective import Objective
from qgcore.training.checkpoints import TrainingState
from qgcore.training.devices import Placement

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Checkpointing:
    path: Path
    seconds: float


def batch_stream(items: Sequence[Item], settings: Train) -> Iterator[list[Item]]:
    lengths = [(len(item.source), max(map(len, item.targets))) for item in items]
    for epoch in count():
        rng = Random(f"{settings.seed}/{epoch}")
        for batch in shuffled_batches(lengths, settings.batch_size, rng):
            yield [items[index] for index in batch]


def learning_rate(settings: Train, step: int, steps: int) -> float:
    rising = (step + 1) / max(1, round(settings.warmup * steps))
    falling = (
        (steps - step) / (steps * (1 - settings.warmup)) if settings.schedule == "linear" else 1
    )
    return settings.learning_rate * min(1, rising, falling)


def _optimizer(weights: list[torch.Tensor], settings: Train) -> torch.optim.Optimizer:
    rate, decay = settings.learning_rate, settings.weight_decay
    if settings.optimizer == "sgd":
        return torch.optim.SGD(weights, rate, weight_decay=decay)
    betas = (settings.betas[0], settings.betas[1])
    return torch.optim.AdamW(weights, rate, betas, weight_decay=decay, fused=True)


class Trainer:
    def __init__(
        self, learner: Learner, objective: Objective, settings: Train, placement: Placement
    ) -> None:
        self.learner = learner.to(placement.device)
        self.objective, self.settings, self.placement = objective, settings, placement
        weights = {name: w for name, w in learner.named_parameters() if w.requires_grad}
        self.state = TrainingState(dict(weights), _optimizer(list(weights.values()), settings))

    def step(self, batch: Sequence[Item], rate: float) -> None:
        """One update. Each process takes a share of the batch, and the gradients are added."""
        place, progress, optimizer = self.placement, self.state.progress, self.state.optimizer
        weights = list(self.state.weights.values())
        tokens = sum(item.tokens for item in batch)
        torch.manual_seed(
            Random(f"{self.settings.seed}/{progress.step}/{place.rank}").getrandbits(63)
        )
        self.learner.train()
        optimizer.zero_grad()
        loss = torch.zeros((), device=place.device)
        share = batch[place.rank :: place.processes]
        for part in without_outliers([len(item.source) for item in share]):
            with place.mixed_precision(self.learner.large_products):
                part_loss, penalty = self.objective(self.learner, [share[i] for i in part])
            (part_loss / tokens + penalty / sum(len(item.targets) for item in batch)).backward()
            loss += part_loss.detach()
        for weight in weights:
            if weight.grad is None:
                weight.grad = torch.zeros_like(weight)
        place.add_across_processes([loss, *(w.grad for w in weights if w.grad is not None)])
        if not torch.nn.utils.clip_grad_norm_(weights, self.settings.clip_norm).isfinite():
            raise QgError(f"Training diverged at step {progress.step}. Lower train.learning_rate.")
        optimizer.param_groups[0]["lr"] = rate
        optimizer.step()
        progress.step += 1
        progress.loss_since_evaluation += loss.item()
        progress.tokens_since_evaluation += tokens

    @torch.no_grad()
    def dev_losses(self, items: Sequence[Item]) -> tuple[float, float]:
        """The likelihood loss for each token, and the constraints' for each question."""
        place = self.placement
        self.learner.eval()
        totals = torch.zeros(2, dtype=torch.float64, device=place.device)
        batches = sorted_batches([len(item.source) for item in items], self.settings.batch_size)
        for batch in batches[place.rank :: place.processes]:
            with place.mixed_precision(self.learner.large_products):
                totals += torch.stack(self.objective(self.learner, [items[i] for i in batch]))
        place.add_across_processes([totals])
        loss, penalty = totals.tolist()
        tokens, questions = sum(i.tokens for i in items), sum(len(i.targets) for i in items)
        return loss / tokens, penalty / questions

    def _evaluate(self, dev: Sequence[Item], epoch: float) -> None:
        """Extend the curve, and keep the weights if the whole objective is the lowest on dev."""
        state, progress = self.state, self.state.progress
        loss, penalty = self.dev_losses(dev)
        lowest = min((point["dev_objective"] for point in progress.curve), default=math.inf)
        point = {
            "step": progress.step,
            "epoch": round(epoch, 2),
            "train_loss": round(
                progress.loss_since_evaluation / progress.tokens_since_evaluation, 4
            ),
            "dev_loss": round(loss, 4),
            "dev_objective": round(loss + penalty, 4),
        }
        progress.curve.append(point)
        progress.loss_since_evaluation, progress.tokens_since_evaluation = 0.0, 0
        progress.evaluations_since_best += 1
        if point["dev_objective"] < lowest:
            progress.evaluations_since_best = 0
            state.best = {
                name: w.detach().to("cpu", copy=True) for name, w in state.weights.items()
            }
        if self.placement.rank == 0:
            tqdm.write("  ".join(f"{name} {value}" for name, value in point.items()))

    def fit(
        self, train: Sequence[Item], dev: Sequence[Item], checkpoint: Checkpointing
    ) -> list[dict[str, float]]:
        """Train to the budget or an early stop, leave the best weights, and return the curve."""
        settings, state, leads = self.settings, self.state, self.placement.rank == 0
        per_epoch = math.ceil(len(train) / settings.batch_size)
        steps = settings.max_steps or settings.epochs * per_epoch
        if checkpoint.path.exists():
            state.restore(checkpoint.path)
            log.info("Resuming from step %d.", state.progress.step)
        progress, saved_at = state.progress, time.monotonic()
        batches = islice(batch_stream(train, settings), progress.step, steps)
        bar = tqdm(batches, "train", steps, initial=progress.step, mininterval=2, disable=not leads)
        for batch in bar:
            self.step(batch, learning_rate(settings, progress.step, steps))
            if (
                progress.step % (settings.evaluate_every or per_epoch) == 0
                or progress.step == steps
            ):
                self._evaluate(dev, progress.step / per_epoch)
                if progress.evaluations_since_best == settings.patience:
                    break
            if leads and time.monotonic() - saved_at >= checkpoint.seconds:
                state.save(checkpoint.path)
                saved_at = time.monotonic()
        state.set_weights(state.best)
        return progress.curve
