"""From files to ranked pairs."""

import sys
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache, partial
from itertools import chain, zip_longest
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from tqdm import tqdm

from qgcore.batching.buckets import chunks
from qgcore.documents.limits import MAX_MARKUP_BYTES
from qgcore.documents.pairs import Pair, pairs_table, write_pairs
from qgcore.documents.passages import Passage
from qgcore.documents.reading import (
    STANDARD_INPUT,
    SUFFIXES,
    find_documents,
    read_document,
    read_file,
)
from qgcore.documents.sentences import split_long
from qgcore.errors import QgError
from qgcore.generation.checked import Checked, checked_pairs
from qgcore.generation.model import Model
from qgcore.generation.wording import without_near_duplicates
from qgcore.models.locate import SHIPPED
from qgcore.shards import map_shards

if TYPE_CHECKING:
    import pandas as pd

T = TypeVar("T")
Input = str | Path | Passage
PASSAGES_PER_SHARD = 32
# With a count, work stops once there are this many times as many pairs to choose from.
_SURPLUS = 3
_GOLDEN_RATIO = 0.618033988749895


@dataclass
class Result:
    pairs: list[Pair] = field(default_factory=list)
    # One message for each file that could not be used.
    skipped: list[str] = field(default_factory=list)
    # What was left out of files that were used.
    notes: list[str] = field(default_factory=list)
    # How many generated questions were dropped, by reason.
    dropped: Counter[str] = field(default_factory=Counter)
    passages: int = 0

    def to_frame(self) -> "pd.DataFrame":
        return pairs_table(self.pairs).to_pandas()

    def write(self, path: str | Path) -> None:
        write_pairs(self.pairs, Path(path))


def _read(inputs: Sequence[Input], result: Result) -> list[Passage]:
    given = [item for item in inputs if isinstance(item, Passage)]
    passages = [Passage(p.source, p.section, text) for p in given for text in split_long(p.text)]
    named = [Path(item) for item in inputs if not isinstance(item, Passage)]
    readers = []
    if Path(STANDARD_INPUT) in named:
        data = sys.stdin.buffer.read(MAX_MARKUP_BYTES + 1)
        readers.append(("standard input", partial(read_document, data, STANDARD_INPUT)))
    found = find_documents([path for path in named if path != Path(STANDARD_INPUT)])
    # A file of another format is an error if it was named, and a note if it was only in a folder.
    files = [*found.files, *(path for path in found.unsupported if path in named)]
    if others := [str(path) for path in found.unsupported if path not in named]:
        more = f" and {len(others) - 5} more" if len(others) > 5 else ""
        result.notes.append(f"Not documents, so not read: {', '.join(others[:5])}{more}")
    readers += [(str(path), partial(read_file, path)) for path in files]
    if not (readers or given):
        raise QgError(f"No document was found. These are read: {', '.join(SUFFIXES)}.")
    for name, read in readers:
        try:
            document = read()
        except QgError as error:
            result.skipped.append(str(error))
            continue
        passages += document.passages
        result.notes += [f"{name}: {note}" for note in document.notes]
    return passages


def _in_turn(groups: Iterable[Sequence[T]]) -> Iterator[T]:
    return (item for item in chain.from_iterable(zip_longest(*groups)) if item is not None)


def _sampling_order(passages: Sequence[Passage]) -> list[Passage]:
    """An order in which any first part covers every document, from its start to its end."""
    by_source = defaultdict(list)
    for passage in passages:
        by_source[passage.source].append(passage)
    spread = (
        [group[n] for n in sorted(range(len(group)), key=lambda n: n * _GOLDEN_RATIO % 1)]
        for group in by_source.values()
    )
    return list(_in_turn(spread))


def ranked(pairs: Iterable[Pair], variants: int = 1, count: int | None = None) -> list[Pair]:
    """Best first, without near duplicates within a document. A count takes from each in turn."""

    def best_first(some: Iterable[Pair]) -> list[Pair]:
        return sorted(some, key=lambda pair: -pair.score)

    by_source = defaultdict(list)
    for pair in best_first(pairs):
        by_source[pair.source].append(pair)
    distinct = (without_near_duplicates(group, variants) for group in by_source.values())
    return best_first(list(_in_turn(distinct))[:count])


@lru_cache(maxsize=1)
def _worker_model(folder: Path, device: str, _fingerprint: str) -> Model:
    return Model(folder, device)


def _check_in_worker(
    model: tuple[Path, str, str], variants: int, passages: Sequence[Passage]
) -> Checked:
    return checked_pairs(_worker_model(*model), passages, variants)


def check_shards(
    model: Model,
    shards: Iterable[Sequence[Passage]],
    variants: int = 1,
    workers: int | None = 1,
    scheduler: str | None = None,
) -> Iterator[Checked]:
    """Each shard's checked pairs, in order. Other processes load the model once each."""
    if workers == 1 and scheduler is None:
        return (checked_pairs(model, shard, variants) for shard in shards)
    work = partial(_check_in_worker, (model.folder, model.device, model.fingerprint), variants)
    return map_shards(work, shards, workers, scheduler)


def generate(
    inputs: Input | Sequence[Input],
    *,
    count: int | None = None,
    variants: int = 1,
    model: str | Path | Model = SHIPPED,
    workers: int = 1,
    scheduler: str | None = None,
    progress: bool = False,
) -> Result:
    """Checked pairs, best first, from files, folders, '-' (standard input) or passages."""
    if variants < 1 or workers < 1 or (count is not None and count < 1):
        raise QgError("The count, variants and workers must each be at least 1.")
    model = model if isinstance(model, Model) else Model(model)
    result = Result()
    passages = _read([inputs] if isinstance(inputs, Input) else inputs, result)
    shards = chunks(_sampling_order(passages) if count else passages, PASSAGES_PER_SHARD)
    sources = {passage.source for passage in passages}

    found: list[Pair] = []
    with tqdm(total=len(passages), unit=" passages", leave=False, disable=not progress) as bar:
        done = check_shards(model, shards, variants, workers, scheduler)
        for shard, checked in zip(shards, done, strict=True):
            found += checked.pairs
            result.dropped += checked.dropped
            result.passages += len(shard)
            bar.update(len(shard))
            is_plenty = count and len(found) >= _SURPLUS * count
            is_spread = count and result.passages >= _SURPLUS * min(count, len(sources))
            if is_plenty and is_spread and len(ranked(found, variants, count)) == count:
                break
    distinct = ranked(found, variants)
    result.dropped += Counter({"were near duplicates": len(found) - len(distinct)})
    result.pairs = ranked(distinct, variants, count) if count else distinct
    return result
