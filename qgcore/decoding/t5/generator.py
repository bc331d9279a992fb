"""T5 decoding through CTranslate2. Once a model is converted, this imports no torch."""

import math
import shutil
from collections.abc import Sequence
from hashlib import file_digest
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import ctranslate2

from qgcore.converted import convert, converted, identity, runtime_options
from qgcore.decoding.generator import Candidate
from qgcore.decoding.settings import T5Search
from qgcore.decoding.t5.shortlist import MAP_FILE, vocabulary_map
from qgcore.examples import Source
from qgcore.files import write_text
from qgcore.hub import pretrained_folder
from qgcore.models.stored import TENSORS_FILE, Description
from qgcore.models.t5.settings import Model
from qgcore.models.t5.text import Pieces, prompt
from qgcore.words import words_of

_BATCH_SIZE = 16


class T5Generator:
    def __init__(self, folder: Path, settings: Model, search: T5Search, device: str) -> None:
        self._settings, self._search = settings, search
        self._pieces = Pieces(settings.base)
        self._translator = ctranslate2.Translator(str(folder), **runtime_options(device))
        special = self._pieces.tokenizer.get_added_tokens_decoder().values()
        self._never = [[token.content] for token in special if token.content != "</s>"]

    def _ranked(self, result: Any, source: Source, count: int) -> list[Candidate]:
        search, tokenizer = self._search, self._pieces.tokenizer
        wanted = set(words_of(" ".join(source.aux_phrases())))
        scored = []
        for pieces, total in zip(result.hypotheses, result.scores, strict=True):
            text = self._pieces.decode([tokenizer.token_to_id(p) or 0 for p in pieces], source.text)
            missed = search.missed_aux_cost * len(wanted.difference(words_of(text)))
            candidate = Candidate(text, math.exp(total / (len(pieces) + 1)))
            scored.append((search.score(total, len(pieces) + 1) - missed, candidate))
        return [candidate for _, candidate in sorted(scored, key=lambda one: -one[0])[:count]]

    def propose(self, sources: Sequence[Source], count: int) -> list[list[Candidate]]:
        search, pieces = self._search, self._pieces
        prompts = (prompt(self._settings, source, source.aux_phrases()) for source in sources)
        results = self._translator.translate_batch(
            [[pieces.tokenizer.id_to_token(i) for i in pieces.encode(text)] for text in prompts],
            max_batch_size=_BATCH_SIZE,
            beam_size=search.beam,
            patience=search.patience,
            # Every finished hypothesis comes back with its raw score, for one ranking rule.
            num_hypotheses=search.finished_wanted if search.beam > 1 else 1,
            length_penalty=0,
            return_scores=True,
            no_repeat_ngram_size=search.block_repeats,
            suppress_sequences=self._never,
            use_vmap=search.shortlist,
            max_input_length=0,
            max_decoding_length=search.max_tokens,
        )
        return [self._ranked(*pair, count) for pair in zip(results, sources, strict=True)]


def merge(tuned: Path, settings: Model, target: Path) -> None:
    """Fill a folder with a plain T5 that computes what the tuned one does."""
    from safetensors.torch import load_file, save_file

    from qgcore.models.t5.network import Network

    base = pretrained_folder(settings.base)
    network = Network(base, settings)
    network.load_tuned(load_file(tuned))
    for file in [*base.glob("*.json"), *base.glob("spiece.model")]:
        shutil.copyfile(file, target / file.name)
    save_file(network.merged(), target / "model.safetensors", {"format": "pt"})


def load(weights: Path, description: Description, search: T5Search, device: str) -> T5Generator:
    settings = Model.model_validate(description.model)
    base, tuned = pretrained_folder(settings.base), weights / TENSORS_FILE
    with tuned.open("rb") as file:
        key = f"{identity(base)} {file_digest(file, 'sha256').hexdigest()} {settings.lora_scale}"
    common = description.details.get("shortlist", "") if search.shortlist else ""

    def write(target: Path) -> None:
        with TemporaryDirectory(dir=target.parent) as scratch:
            merge(tuned, settings, Path(scratch))
            convert(Path(scratch), target)
        if common:
            ids = [*map(int, common.split())]
            write_text(target / MAP_FILE, vocabulary_map(Pieces(settings.base).tokenizer, ids))

    folder = converted(settings.base, key + common, write)
    return T5Generator(folder, settings, search, device)
