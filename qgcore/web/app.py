"""The API, the page's files and the error replies, put together."""

import sqlite3
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from fastapi import FastAPI, HTTPException, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.concurrency import run_in_threadpool

from qgcore.errors import QgError
from qgcore.web.api import routes
from qgcore.web.guard import Guard
from qgcore.web.loaded import LoadedModels
from qgcore.web.store import ConflictError, NotFoundError, Store
from qgcore.web.worker import Worker

_STATIC = Path(__file__).with_name("static")
# Not `mimetypes`, which on Windows can call a module text/plain, and browsers then refuse it.
_MEDIA_TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}


def _add_page(app: FastAPI) -> None:
    # A request picks a key here, and never a path.
    files = {path.name: path for path in _STATIC.iterdir() if path.suffix in _MEDIA_TYPES}

    @app.get("/static/{name}", include_in_schema=False)
    def static(name: str) -> Response:
        if name not in files:
            raise HTTPException(404)
        return Response(files[name].read_bytes(), media_type=_MEDIA_TYPES[files[name].suffix])

    @app.get("/", include_in_schema=False)
    def page() -> Response:
        return static("index.html")


def _add_error_replies(app: FastAPI) -> None:
    @app.exception_handler(QgError)
    async def refused(_: Request, error: QgError) -> Response:
        if isinstance(error, ConflictError):
            return JSONResponse({"detail": str(error), "pair": error.pair.model_dump()}, 409)
        return JSONResponse({"detail": str(error)}, 404 if type(error) is NotFoundError else 422)

    @app.exception_handler(RequestValidationError)
    async def malformed(_: Request, error: RequestValidationError) -> Response:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"][1:])) or "body"
        detail = f"{place}: {first['msg'].removeprefix('Value error, ')}"
        return JSONResponse({"detail": detail.encode(errors="replace").decode()}, 422)

    @app.exception_handler(sqlite3.OperationalError)
    async def unsaved(_: Request, error: sqlite3.OperationalError) -> Response:
        return JSONResponse({"detail": f"The reviews could not be read or saved: {error}."}, 503)


def create_app(store: Store, upload_limit: int) -> FastAPI:
    steering = LoadedModels()
    worker = Worker(store, steering)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        worker.start()
        yield
        await run_in_threadpool(worker.stop)

    # FastAPI's own documentation pages load their scripts from the network.
    app = FastAPI(
        title="qgcore",
        version="1",
        description="Steer, review and export questions. Offsets count Unicode code points.",
        docs_url=None,
        redoc_url=None,
        lifespan=lifespan,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )
    app.include_router(routes(store, steering, worker, upload_limit))
    _add_page(app)
    _add_error_replies(app)
    app.add_middleware(Guard, upload_limit=upload_limit)
    return app
