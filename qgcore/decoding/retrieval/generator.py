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
from qgcore.models.retrieval.learner import SPARSE_PARTS, Classifier, sparse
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
            columns, starts, values = (tensors[f"{name}.{part}"] for part in SPARSE_PARTS)
            return _matrix(columns, starts, values, width)

        self._settings, details = Model.model_validate(description.model), description.details
        self._candidates: list[str] = details["questions"] + details["splices"]
        self._terms, self._prior, self._risk = Terms(details["idf"]), tensors["prior"].numpy(), risk
        self._wordings = stored_matrix("wordings", len(details["questions"]))
        self._gains = gain_matrix(self._candidates, len(details["questions"]), risk)
        self._usual_gains = self._gains @ (self._prior @ self._wordings)
        if self._settings.estimator != "constant":
            self._passages = stored_matrix("passages", len(self._terms.idf))
            self._votes = stored_matrix("votes", len(self._prior))
        if self._settings.estimator == "classifier":
            self._classifier = Classifier(self._settings, len(self._terms.idf), details["kinds"])
            names = self._classifier.eval().state_dict()
            self._classifier.load_state_dict({n: tensors[f"classifier.{n}"] for n in names})

    @torch.inference_mode()
    def kinds(self, sources: Sequence[Source]) -> np.ndarray:
        """[sources, kinds] probabilities."""
        settings = self._settings
        if settings.estimator == "constant":
            return np.tile(self._prior, (len(sources), 1))
        rows = [self._terms.weigh(source) for source in sources]
        similar = (_matrix(*sparse(rows), len(self._terms.idf)) @ self._passages.T).toarray()
        cutoff = np.sort(similar)[:, -min(settings.neighbours, similar.shape[1]), None]
        # The small constant lets a passage that shares no term fall back on the whole corpus.
        votes = ((similar**2 + 1e-9) * (similar >= cutoff)) @ self._votes
        voted = votes / votes.sum(1, keepdims=True)
        if settings.estimator == "neighbours":
            return voted
        classified = self._classifier(rows).exp().mean(0).numpy()
        return classified + settings.neighbour_share * (voted - classified)

    def _ranked(self, source: Source, kinds: np.ndarray, count: int) -> list[Candidate]:
        """Expected gain alone favours a few questions that suit any passage.

        That is right for a long passage, which covers many things. For a short one, the kinds
        that stand out count for more, and the gain that any passage would give is discounted.
        """
        risk = self._risk
        shortness = 1 / (1 + (len(source.starts) / risk.short_passage) ** 3)
        sharpened = kinds * (kinds / np.sqrt(self._prior)) ** (shortness * (risk.sharpness - 1))
        chances = sharpened / sharpened.sum() @ self._wordings
        discounts = shortness * risk.generic_discount * self._usual_gains
        ceiling = max(self._gains.diagonal() @ chances, 1e-9)
        return [
            Candidate(self._candidates[n], float(np.clip(self._gains[n] @ chances / ceiling, 0, 1)))
            for n in choose(self._gains, discounts, chances, count)
        ]

    def propose(self, sources: Sequence[Source], count: int) -> list[list[Candidate]]:
        return [
            self._ranked(source, kinds, count)
            for batch in chunks(sources, _BATCH_SIZE)
            for source, kinds in zip(batch, self.kinds(batch), strict=True)
        ]


def load(weights: Path, description: Description, risk: MinimumRisk, _: str) -> RetrievalGenerator:
    return RetrievalGenerator(load_file(weights / TENSORS_FILE), description, risk)
