"""Beam search with copying for the recurrent models."""

import math
from collections.abc import Sequence
from pathlib import Path

import torch
from safetensors.torch import load_file
from torch import Tensor

from qgcore.batching.buckets import sorted_batches
from qgcore.decoding.generator import Candidate
from qgcore.decoding.recurrent.beam import beam_search
from qgcore.decoding.recurrent.surface import readable
from qgcore.decoding.settings import Search
from qgcore.examples import Source
from qgcore.models.recurrent.network import Decoder, Encoded, Network, final_distribution
from qgcore.models.recurrent.settings import Model
from qgcore.models.recurrent.vocabulary import END, START, Vocabulary
from qgcore.models.stored import TENSORS_FILE, Description

_BATCH_SIZE = 64


class CopyStepper:
    """Columns are the output words, then one for each source position.

    A source word outside the output words has the column of its first position.
    """

    def __init__(self, network: Network, encoded: Encoded) -> None:
        self._network, self._decoder = network, Decoder(network, encoded)
        self._step = self._decoder.start()
        ids, size = encoded.ids, network.output.out_features
        first = (ids[:, :, None] == ids[:, None, :]).byte().argmax(2)
        self._columns = torch.where(ids < size, ids, size + first)
        outputs = torch.arange(size, device=ids.device).expand(len(ids), -1)
        self.word_ids = torch.cat([outputs, ids], 1)  # [sources, columns]

    def log_probabilities(self, last: Tensor) -> Tensor:
        network, sources = self._network, len(self.word_ids)
        words = self.word_ids.gather(1, last.view(sources, -1)).flatten()
        for_gates, for_readout = network.read_words(words)
        step = self._step = self._decoder.step(for_gates, self._step)
        readout, gate = network.predict(step.context, step.state[0], for_readout)
        scores = network.output(readout).log_softmax(1)
        if network.settings.copy_gate:
            columns = self._columns.repeat_interleave(len(last) // sources, 0)
            width = self.word_ids.shape[1]
            scores = final_distribution(scores, gate, step.attention, columns, width).log_()
        scores[:, :END] = -math.inf  # padding, UNK and the start token
        return scores

    def reorder(self, rows: Tensor, sources: Tensor) -> None:
        self._step = self._step.select(rows)
        if len(sources) < len(self.word_ids):
            self._decoder = Decoder(self._network, self._decoder.encoded.select(sources))
            self._columns, self.word_ids = self._columns[sources], self.word_ids[sources]


class RecurrentGenerator:
    def __init__(self, network: Network, vocabulary: Vocabulary, search: Search) -> None:
        self._network, self._vocabulary, self._search = network.eval(), vocabulary, search

    @torch.inference_mode()
    def _decode(self, sources: Sequence[Source], count: int) -> list[list[Candidate]]:
        network, vocabulary = self._network, self._vocabulary
        rare: dict[str, int] = {}
        encoded = network.encode(
            [vocabulary.ids(source.words, rare) for source in sources],
            [vocabulary.source_tags(source, network.settings) for source in sources],
        )
        stepper = CopyStepper(network, encoded)
        word_ids, words = stepper.word_ids.cpu(), [*vocabulary.words, *rare]
        found = beam_search(
            stepper, encoded.ids.new_full((len(sources),), START), END, self._search
        )
        return [
            [
                Candidate(
                    readable([words[i] for i in ids[one.tokens]], source, vocabulary.spellings),
                    math.exp(one.log_probability / (len(one.tokens) + 1)),
                )
                for one in hypotheses[:count]
            ]
            for source, ids, hypotheses in zip(sources, word_ids, found, strict=True)
        ]

    def propose(self, sources: Sequence[Source], count: int) -> list[list[Candidate]]:
        results: dict[int, list[Candidate]] = {}
        for batch in sorted_batches([len(source.starts) for source in sources], _BATCH_SIZE):
            results.update(
                zip(batch, self._decode([sources[i] for i in batch], count), strict=True)
            )
        return [results[index] for index in range(len(sources))]


def load(
    weights: Path, description: Description, search: Search, device: str
) -> RecurrentGenerator:
    vocabulary = Vocabulary(**description.details)
    network = Network(Model.model_validate(description.model), vocabulary)
    network.load_state_dict(load_file(weights / TENSORS_FILE))
    network.to("cuda" if device != "cpu" and torch.cuda.is_available() else "cpu")
    return RecurrentGenerator(network, vocabulary, search)
