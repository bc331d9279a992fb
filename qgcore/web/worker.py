"""The background thread that generates pairs for every unfinished review, a piece at a time."""

import logging
from dataclasses import dataclass
from itertools import accumulate
from threading import Event, Thread

from qgcore.errors import QgError
from qgcore.generation import Model, Passage
from qgcore.generation.checked import checked_pairs
from qgcore.generation.documents import ranked
from qgcore.models.locate import SHIPPED
from qgcore.web.loaded import WARM_UP_TEXT, LoadedModels
from qgcore.web.schemas import Review, ReviewPassage
from qgcore.web.store import NotFoundError, Store

log = logging.getLogger(__name__)
# A steered question waits while a piece is parsed, and a new review for the whole piece.
_PIECE_PASSAGES, _PIECE_CHARACTERS = 8, 1200
# Near duplicates are judged over the whole document. Doing so only when it has grown by this
# factor keeps the total cost linear.
_GROWTH = 1.1
_RETRY_SECONDS = 5
_STOP_SECONDS = 30


@dataclass
class _Job:
    # Held, so that retraining does not change the model in the middle of a document.
    model: Model
    compared_passages: int = 0


class Worker:
    def __init__(self, store: Store, steering: LoadedModels) -> None:
        self.warming = True
        self._store, self._steering, self._models = store, steering, LoadedModels()
        self._jobs: dict[int, _Job] = {}
        self._wanted, self._stopping = Event(), Event()
        self._thread = Thread(target=self._run, name="generation", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def wake(self) -> None:
        self._wanted.set()

    def stop(self) -> None:
        self._stopping.set()
        self.wake()
        self._thread.join(_STOP_SECONDS)

    def _warm_up(self) -> None:
        try:
            self._steering.get(SHIPPED)
            checked_pairs(self._models.get(SHIPPED), [Passage("", "", WARM_UP_TEXT)])
        except Exception as error:  # the request that needs this model will report it too
            log.warning("The shipped model could not be loaded: %s", error)
        self.warming = False

    def _run(self) -> None:
        self._warm_up()
        while not self._stopping.is_set():
            try:
                if not self._take_turns():
                    self._wanted.wait()
                    self._wanted.clear()
            except Exception:  # such as a full disk, which may be emptied
                log.exception("The reviews could not be read or saved.")
                self._stopping.wait(_RETRY_SECONDS)

    def _take_turns(self) -> bool:
        """One piece of each review, so that a paragraph never waits behind a book."""
        reviews = self._store.reviews("generating")
        for ended in self._jobs.keys() - {review.id for review in reviews}:
            self._hide_duplicates(ended)
            del self._jobs[ended]
        for review in reviews:
            if self._stopping.is_set():
                break
            try:
                self._advance(review)
            except NotFoundError:
                continue  # deleted meanwhile
            except QgError as error:
                self._store.set_state(review.id, "failed", str(error))
            except Exception as error:
                log.exception("Generation failed for %s.", review.name)
                self._store.set_state(review.id, "failed", f"{type(error).__name__}: {error}")
        return bool(reviews)

    def _next_piece(self, review: Review) -> list[ReviewPassage]:
        passages = self._store.passages(review.id, review.passages_done, _PIECE_PASSAGES)
        sizes = accumulate(len(passage.text) for passage in passages)
        return passages[: max(1, sum(size <= _PIECE_CHARACTERS for size in sizes))]

    def _advance(self, review: Review) -> None:
        if review.id not in self._jobs:
            self._jobs[review.id] = _Job(self._models.get(review.model or SHIPPED))
        job = self._jobs[review.id]
        if piece := self._next_piece(review):
            passages = [Passage(p.source, p.section, p.text) for p in piece]
            self._store.add_generated(review.id, piece, checked_pairs(job.model, passages).pairs)
        done = review.passages_done + len(piece)
        if done == review.passages or done >= _GROWTH * job.compared_passages:
            self._hide_duplicates(review.id)
            job.compared_passages = done
        if done == review.passages:
            self._store.set_state(review.id, "done")
            del self._jobs[review.id]

    def _hide_duplicates(self, review: int) -> None:
        generated = self._store.generated(review)
        # By identity, since a repeated paragraph gives pairs that are equal.
        distinct = {id(pair) for pair in ranked(generated.values())}
        duplicates = {number for number, pair in generated.items() if id(pair) not in distinct}
        self._store.mark_duplicates(review, duplicates)
