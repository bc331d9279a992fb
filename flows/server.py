"""Finding a Prefect server, or starting one on loopback. Use this before importing Prefect."""

import os
import socket
import time
from collections.abc import Iterator
from contextlib import contextmanager
from http.client import HTTPConnection, HTTPException
from pathlib import Path

from filelock import FileLock, Timeout

from qgcore.errors import QgError
from qgcore.files import write_text
from qgcore.workspace.processes import Tethered

_HOST = "127.0.0.1"
_HOME = Path(".scratch/prefect")
_SERVED_PORT = _HOME / "port"
_SERVING = _HOME / "serving.lock"
_START_SECONDS = 300


def _is_healthy(port: int) -> bool:
    connection = HTTPConnection(_HOST, port, timeout=5)
    try:
        connection.request("GET", "/api/health")
        return connection.getresponse().status == 200
    except (OSError, HTTPException):
        return False
    finally:
        connection.close()


def _free_port(wanted: int) -> int:
    """0 asks for any port."""
    try:
        with socket.create_server((_HOST, wanted)) as probe:
            return probe.getsockname()[1]
    except OSError as error:
        raise QgError(
            f"Port {wanted} is taken. Change flows.port in params.yaml, or set PREFECT_API_URL "
            "to use a server that is running."
        ) from error


def _connect(port: int) -> str:
    address = f"http://{_HOST}:{port}"
    os.environ["PREFECT_API_URL"] = f"{address}/api"
    os.environ["PREFECT_HOME"] = str(_HOME.resolve())
    direct = os.environ.get("no_proxy") or os.environ.get("NO_PROXY")
    os.environ["no_proxy"] = ",".join(filter(None, [direct, _HOST]))
    return address


@contextmanager
def _started(port: int, scheduling: bool) -> Iterator[str]:
    address, output = _connect(port), _HOME / "server.log"
    environment = {
        "PREFECT_SERVER_UI_ENABLED": str(scheduling),
        "PREFECT_SERVER_SERVICES_SCHEDULER_ENABLED": str(scheduling),
        "PREFECT_SERVER_UI_API_URL": "/api",
        "PREFECT_SERVER_UI_STATIC_DIRECTORY": str(_HOME.resolve() / "ui"),
        # By default any web page that the user opens may call the API.
        "PREFECT_SERVER_API_CORS_ALLOWED_ORIGINS": address,
    }
    command = ["prefect", "server", "start", "--host", _HOST, "--port", str(port)]
    with output.open("ab") as file:
        server = None
        try:
            # Two servers must not create the database at once.
            with FileLock(_HOME / "starting.lock"):
                server = Tethered(command, environment, file)
                deadline = time.monotonic() + _START_SECONDS
                while not _is_healthy(port):
                    if server.process.poll() is not None or time.monotonic() > deadline:
                        raise QgError(f"The Prefect server did not start. See {output}.")
                    time.sleep(0.2)
            yield address
        finally:
            if server:
                server.stop()
                server.wait()


def _served_port() -> int | None:
    """The port of this workspace's `serve`, whose lock tells it from a file that a crash left."""
    try:
        with FileLock(_SERVING, timeout=0):
            return None
    except Timeout:
        return int(_SERVED_PORT.read_text()) if _SERVED_PORT.exists() else None


@contextmanager
def server_for_one_run() -> Iterator[None]:
    if os.environ.get("PREFECT_API_URL"):
        yield
        return
    _HOME.mkdir(parents=True, exist_ok=True)
    if port := _served_port():
        _connect(port)
        yield
        return
    with _started(_free_port(0), scheduling=False):
        yield


@contextmanager
def server_for_schedules(port: int) -> Iterator[str]:
    """Yields the UI's address."""
    if url := os.environ.get("PREFECT_API_URL"):
        yield url.rstrip("/").removesuffix("/api")
        return
    _HOME.mkdir(parents=True, exist_ok=True)
    try:
        serving = FileLock(_SERVING).acquire(timeout=1)
    except Timeout as error:
        raise QgError("This workspace is being served already.") from error
    with serving:
        _SERVED_PORT.unlink(missing_ok=True)
        with _started(_free_port(port), scheduling=True) as address:
            write_text(_SERVED_PORT, str(port))
            yield address
