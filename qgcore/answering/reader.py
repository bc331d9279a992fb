"""An extractive QA model, run through CTranslate2."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import ctranslate2
import numpy as np
from safetensors import safe_open
from tokenizers import Encoding, Tokenizer

from qgcore.batching.buckets import sorted_batches
from qgcore.converted import convert, converted, identity, runtime_options
from qgcore.domain import Span
from qgcore.hub import pretrained_folder

_WINDOW, _OVERLAP = 512, 128
_MAX_QUESTION_CHARACTERS = 300
_MAX_ANSWER_TOKENS = 40
_BATCH_SIZE = 8
_PASSAGE = 1  # the tokenizer's number for the second text of a pair


@dataclass(frozen=True)
class Reading:
    span: Span
    # Of this span, against every other span and against there being no answer.
    probability: float
    answerable: bool


def _convert_with_tokenizer(pretrained: Path, target: Path) -> None:
    from transformers import AutoTokenizer

    convert(pretrained, target)
    AutoTokenizer.from_pretrained(pretrained).save_pretrained(target / "tokenizer")


def _best_span(window: Encoding, logits: np.ndarray) -> Reading:
    """`logits` is [tokens, 2], for starts and ends. The first token stands for no answer."""
    tokens = np.flatnonzero([number == _PASSAGE for number in window.sequence_ids])
    if not len(tokens):
        return Reading((0, 0), 0.0, False)
    allowed = logits[[0, *tokens]]
    chances = np.exp(allowed - allowed.max(0))
    chances /= chances.sum(0)
    spans = np.tril(np.triu(np.outer(chances[1:, 0], chances[1:, 1])), _MAX_ANSWER_TOKENS)
    first, last = np.unravel_index(spans.argmax(), spans.shape)
    span = window.offsets[tokens[first]][0], window.offsets[tokens[last]][1]
    return Reading(span, float(spans.max()), bool(spans.max() > chances[0].prod()))


class Reader:
    def __init__(self, name: str, device: str = "auto") -> None:
        pretrained = pretrained_folder(name)
        folder = converted(name, identity(pretrained), partial(_convert_with_tokenizer, pretrained))
        self._encoder = ctranslate2.Encoder(str(folder), **runtime_options(device))
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer" / "tokenizer.json"))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(_WINDOW, stride=_OVERLAP, strategy="only_second")
        self._tokenizer.encode_special_tokens = True  # '<s>' in a user's text is plain text
        with safe_open(pretrained / "model.safetensors", "np") as file:
            self._head = file.get_tensor("qa_outputs.weight").T

    def read(self, questions: Sequence[str], passages: Sequence[str]) -> list[Reading]:
        """Each question's best span in its passage. A long passage is read in windows."""
        windows = []
        for number, (question, passage) in enumerate(zip(questions, passages, strict=True)):
            first = self._tokenizer.encode(question[:_MAX_QUESTION_CHARACTERS], passage)
            windows += [(number, window) for window in (first, *first.overflowing)]

        def read_batch(batch: list[int]) -> list[tuple[int, Reading]]:
            chosen = [windows[index] for index in batch]
            output = self._encoder.forward_batch(
                [window.ids for _, window in chosen],
                token_type_ids=[window.type_ids for _, window in chosen],
            )
            states = output.last_hidden_state.to_device(ctranslate2.Device.cpu)
            logits = np.asarray(states) @ self._head
            return [(n, _best_span(w, row)) for (n, w), row in zip(chosen, logits, strict=True)]

        batches = sorted_batches([len(window) for _, window in windows], _BATCH_SIZE)
        # The encoder releases the GIL, and takes one batch at a time from each thread.
        with ThreadPoolExecutor(self._encoder.num_encoders) as pool:
            found = [pair for done in pool.map(read_batch, batches) for pair in done]
        found.sort(key=lambda pair: (pair[1].answerable, pair[1].probability))
        best = dict(found)
        return [best[number] for number in range(len(questions))]
