"""Choosing among the train questions by minimum risk."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file
from scipy.sparse import csr_array
from torch import Tensor

from qgcore.batching.buckets import chunks
from qgcore.decoding.generator import Candidate
from qgcore.decoding.retrieval.risk import choose, gain_matrix
from qgcore.decoding.settings import MinimumRisk
from qgcore.examples import Source
from qgcore.models.retrieval.learner import Classifier, sparse
from qgcore.models.retrieval.settings import Model
from qgcore.models.retrieval.terms import Terms
from qgcore.models.stored import TENSORS_FILE, Description

_BATCH_SIZE = 256


def _matrix(columns: Tensor, starts: Tensor, values: Tensor, width: int) -> csr_array:
    return csr_array((values.numpy(), columns.numpy(), starts.numpy()), (len(starts) - 1, width))


class RetrievalGenerator:
    def __init__(
        self, tensors: dict[str, Tensor], description: Description, risk: MinimumRisk
    ) -> None:
        def stored_matrix(name: str, width: int) -> csr_array:
            columns, starts, values = (
                tensors[f"{name}.{p}"] for p in ("columns", "starts", "values")
            )
            return _matrix(columns, starts, values, width)

        self._settings, details = Model.model_validate(description.model), description.details
        self._candidates: list[str] = details["questions"] + details["splices"]
        self._prior, self._risk, asked = tensors["prior"].numpy(), risk, len(details["questions"])
        self._terms = Terms(details["idf"])
        self._questions_by_group = stored_matrix("questions_by_group", asked)
        self._gains = gain_matrix(self._candidates, asked, risk)
        # Expected gain alone favours a few questions that suit any passage.
        usual = self._gains @ (self._prior @ self._questions_by_group)
        self._discounts = risk.generic_discount * usual
        if self._settings.estimator == "neighbours":
            self._passages = stored_matrix("passages", len(self._terms.idf))
        if self._settings.estimator == "classifier":
            self._classifier = Classifier(self._settings, len(self._terms.idf), details["kinds"])
            names = self._classifier.eval().state_dict()
            self._classifier.load_state_dict({n: tensors[f"classifier.{n}"] for n in names})

    @torch.inference_mode()
    def _groups(self, sources: Sequence[Source]) -> np.ndarray:
        if self._settings.estimator == "constant":
            return np.ones((len(sources), 1))
        rows = [self._terms.weigh(source) for source in sources]
        if self._settings.estimator == "classifier":
            return self._classifier(rows).exp().mean(0).numpy()
        similar = (_matrix(*sparse(rows), len(self._terms.idf)) @ self._passages.T).toarray()
        cutoff = np.sort(similar)[:, -min(self._settings.neighbours, similar.shape[1]), None]
        # The small constant lets a passage that shares no term fall back on the whole corpus.
        weights = (similar + 1e-6) * (similar >= cutoff)
        return weights / weights.sum(1, keepdims=True)

    def probabilities(self, sources: Sequence[Source]) -> np.ndarray:
        """[sources, train questions], sharpened towards the groups that stand out."""
        groups, power = self._groups(sources), self._risk.sharpness
        sharpened = groups**power / self._prior.clip(1e-9) ** ((power - 1) / 2)
        return sharpened / sharpened.sum(1, keepdims=True) @ self._questions_by_group

    def _ranked(self, chances: np.ndarray, count: int) -> list[Candidate]:
        chosen = choose(self._gains, self._discounts, chances, count)
        ceiling = max(self._gains.diagonal() @ chances, 1e-9)
        return [
            Candidate(self._candidates[n], float(np.clip(self._gains[n] @ chances / ceiling, 0, 1)))
            for n in chosen
        ]

    def propose(self, sources: Sequence[Source], count: int) -> list[list[Candidate]]:
        batches = map(self.probabilities, chunks(sources, _BATCH_SIZE))
        return [self._ranked(chances, count) for batch in batches for chances in batch]


def load(weights: Path, description: Description, risk: MinimumRisk, _: str) -> RetrievalGenerator:
    return RetrievalGenerator(load_file(weights / TENSORS_FILE), description, risk)
