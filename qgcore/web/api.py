"""The JSON API's routes. Their docstrings become the OpenAPI description."""

from typing import Annotated, Literal
from urllib.parse import quote

from fastapi import APIRouter, Path, Query, Request, Response
from starlette.concurrency import run_in_threadpool

from qgcore.documents.pairs import encode_pairs
from qgcore.errors import QgError
from qgcore.models.locate import SHIPPED, available_models
from qgcore.web.loaded import LoadedModels, check_name
from qgcore.web.schemas import (
    LARGEST_NUMBER,
    Changes,
    Conflict,
    Decision,
    NewPair,
    PairChange,
    Problem,
    Review,
    ReviewPair,
    ReviewPassage,
    Status,
    Steered,
    Steering,
)
from qgcore.web.store import Store
from qgcore.web.uploads import UPLOAD_SUFFIXES, read_upload
from qgcore.web.worker import Worker

Id = Annotated[int, Path(ge=0, le=LARGEST_NUMBER)]
Position = Annotated[int, Query(ge=0, le=LARGEST_NUMBER)]
_BYTES = "application/octet-stream"
_BINARY = {"content": {_BYTES: {"schema": {"type": "string", "format": "binary"}}}}


def _steer(models: LoadedModels, steering: Steering) -> Steered:
    model = models.get(steering.model)
    given = {"answer": steering.answer, "aux": steering.aux}
    ignored = [name for name, spans in given.items() if spans and name not in model.view.controls]
    found = model.ask_spans(
        steering.passage,
        None if model.view.passage_only else steering.answer,
        () if "aux" in ignored else steering.aux,
    )
    return Steered(question=found.text, confidence=found.confidence, ignored=ignored)


def routes(store: Store, models: LoadedModels, worker: Worker, upload_limit: int) -> APIRouter:
    router = APIRouter(prefix="/api", responses={"4XX": {"model": Problem}})

    @router.get("/status")
    def status() -> Status:
        """The models that a request may name, and what may be uploaded."""
        return Status(
            models=available_models(),
            warming=worker.warming,
            upload_limit=upload_limit,
            suffixes=list(UPLOAD_SUFFIXES),
        )

    @router.post("/ask")
    def ask(steering: Steering) -> Steered:
        """The question for an answer and auxiliary words. Nothing is saved."""
        return _steer(models, steering)

    @router.get("/reviews")
    def list_reviews() -> list[Review]:
        """Newest first."""
        return store.reviews()

    @router.post("/reviews", status_code=201, openapi_extra={"requestBody": _BINARY})
    async def create_review(
        request: Request,
        name: Annotated[str | None, Query(max_length=255)] = None,
        model: str = SHIPPED,
    ) -> Review:
        """The body is a file, whose format `name` gives, or without a name, text or Markdown.

        A file of pairs opens as it is. For a document, pairs are generated in the background.
        """
        data = await request.body()
        check_name(model)
        review = await run_in_threadpool(lambda: store.create(read_upload(data, name), model))
        worker.wake()
        return review

    @router.get("/reviews/{review}")
    def read_changes(review: Id, since: Position = 0) -> Changes:
        """Progress, and a page of the pairs that were added or changed after a revision."""
        return store.changes(review, since)

    @router.delete("/reviews/{review}", status_code=204)
    def delete_review(review: Id) -> None:
        store.delete(review)

    @router.get("/reviews/{review}/passages")
    def read_passages(review: Id, start: Position = 0) -> list[ReviewPassage]:
        """A page of passages, from number `start`."""
        return store.passages(review, start)

    @router.post("/reviews/{review}/stop")
    def stop_generating(review: Id) -> Review:
        store.set_state(review, "stopped")
        return store.review(review)

    @router.post("/reviews/{review}/resume")
    def resume_generating(review: Id) -> Review:
        """Carry on after a stop or a failure."""
        store.set_state(review, "generating")
        worker.wake()
        return store.review(review)

    @router.post("/reviews/{review}/pairs", status_code=201)
    def add_pair(review: Id, new: NewPair) -> ReviewPair:
        """Add a pair, as kept."""
        return store.add_pair(review, new)

    @router.patch("/reviews/{review}/pairs/{pair}", responses={409: {"model": Conflict}})
    def change_pair(review: Id, pair: Id, change: PairChange) -> ReviewPair:
        """Keep, reject or edit a pair."""
        return store.change_pair(review, pair, change)

    @router.get("/reviews/{review}/export", response_class=Response, responses={200: _BINARY})
    def export(
        review: Id,
        format: Literal["jsonl", "csv", "parquet", "json"] = "jsonl",
        undecided: bool = False,
    ) -> Response:
        """The kept pairs as a file, with the undecided ones if asked. `json` is SQuAD's layout."""
        name = store.review(review).name
        decisions: list[Decision] = ["kept", "undecided"] if undecided else ["kept"]
        if not (pairs := store.pairs(review, decisions)):
            raise QgError("There is nothing to export. Keep at least one pair first.")
        stem = name.rpartition(".")[0] if name.lower().endswith(UPLOAD_SUFFIXES) else "pasted"
        disposition = f"attachment; filename*=UTF-8''{quote(stem, safe='')}-reviewed.{format}"
        content = encode_pairs(pairs, f".{format}")
        return Response(content, media_type=_BYTES, headers={"Content-Disposition": disposition})

    return router
