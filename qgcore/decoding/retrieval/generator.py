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
from qgcore.decoding.retrieval.risk import Chooser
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
        self.questions: list[str] = details["questions"]
        self._terms = Terms(details["idf"])
        self._chooser = Chooser(self.questions, tensors["prior"].numpy(), risk)
        self._questions_by_group = stored_matrix("questions_by_group", len(self.questions))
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
        """[sources, questions]."""
        return self._groups(sources) @ self._questions_by_group

    def propose(self, sources: Sequence[Source], count: int) -> list[list[Candidate]]:
        return [
            [Candidate(self.questions[n], float(row[n])) for n in self._chooser.choose(row, count)]
            for batch in chunks(sources, _BATCH_SIZE)
            for row in self.probabilities(batch)
        ]


def load(weights: Path, description: Description, risk: MinimumRisk, _: str) -> RetrievalGenerator:
    return RetrievalGenerator(load_file(weights / TENSORS_FILE), description, risk)
