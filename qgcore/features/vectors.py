"""Pretrained vectors for a corpus's words, from a spaCy pipeline or a GloVe text file."""

from collections import Counter
from collections.abc import Collection
from pathlib import Path

import numpy as np

from qgcore.errors import QgError
from qgcore.features.pipelines import pipeline_folder


def _from_glove(path: Path, wanted: Collection[str]) -> dict[str, np.ndarray]:
    found, size = {}, 0
    with path.open(encoding="utf-8-sig", errors="replace") as lines:
        for number, line in enumerate(lines, 1):
            word, _, numbers = line.rstrip().partition(" ")
            # word2vec's text format opens with two counts, which are not a vector.
            size = size or (numbers.count(" ") + 1 if " " in numbers else 0)
            # GloVe 840B has a few entries with spaces inside the word; they make a line longer.
            if size and word in wanted and numbers.count(" ") < size:
                try:
                    found[word] = np.array(numbers.split(" "), dtype=np.float32).reshape(size)
                except ValueError as error:
                    raise QgError(f"{path}, line {number}: expected {size} numbers.") from error
    return found


def _from_spacy(pipeline: str, wanted: Collection[str]) -> dict[str, np.ndarray]:
    from spacy.vocab import Vocab

    vocab = Vocab().from_disk(pipeline_folder(pipeline) / "vocab", exclude=["strings", "lookups"])
    return {word: np.array(vocab.get_vector(word)) for word in wanted if vocab.has_vector(word)}


def word_vectors(source: str, spellings: Counter[str]) -> dict[str, np.ndarray]:
    """A vector for each lower-cased word, taken from its commonest spelling that has one.

    An entity of several words gets the mean of their vectors.
    """
    wanted = {part for word in spellings for part in f"{word} {word.lower()}".split()}
    path = Path(source)
    table = _from_glove(path, wanted) if path.is_file() else _from_spacy(source, wanted)
    if not table:
        raise QgError(f"{source} has no vector for any word of this corpus.")
    vectors: dict[str, np.ndarray] = {}
    for word, _ in spellings.most_common():
        parts = [table.get(part, table.get(part.lower())) for part in word.split()]
        known = [part for part in parts if part is not None]
        if known and word.lower() not in vectors:
            vectors[word.lower()] = np.mean(known, axis=0)
    return vectors
