"""The whole loss (Lamba and Hsu, equation 2)."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from torch import Tensor

from qgcore.config.runs import ConstraintWeights
from qgcore.errors import QgError
from qgcore.models.base import Distribution, Item, Learner, in_float32
from qgcore.objectives.constraints import itemset_reward, no_entity, repeated_word


@dataclass(frozen=True)
class Objective:
    weights: ConstraintWeights
    entities: Collection[str]
    itemset: Mapping[str, float]

    def __post_init__(self) -> None:
        if self.weights.c3 and not self.itemset:
            raise QgError(
                "C3 needs an itemset, and mining found no rule. In params.yaml, lower the "
                "domain's mining support or confidence, or give its itemset."
            )

    def __call__(self, learner: Learner, items: Sequence[Item]) -> tuple[Tensor, Tensor]:
        """The likelihood loss summed over tokens, and the constraints' summed over questions."""
        weights = self.weights
        result = learner(items, bool(weights.c1 or weights.c2 or weights.c3))
        if not result.distribution:
            return result.loss, result.loss.new_zeros(())
        # The constraints take probabilities from one, which bfloat16 would round away.
        with in_float32(result.loss):
            return result.loss, self._penalty(result.distribution, items)

    def _penalty(self, output: Distribution, items: Sequence[Item]) -> Tensor:
        weights, penalty = self.weights, output.probabilities.new_zeros(())
        if weights.c1:
            found = [item.example.source.mentions() for item in items]
            mentions = [own for item, own in zip(items, found, strict=True) for _ in item.targets]
            penalty = penalty + weights.c1 * no_entity(output, self.entities, mentions).sum()
        if weights.c2:
            penalty = penalty + weights.c2 * repeated_word(output).sum()
        if weights.c3:
            penalty = penalty - weights.c3 * itemset_reward(output, self.itemset).sum()
        return penalty
