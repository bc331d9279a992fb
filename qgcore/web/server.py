"""Running the app on a loopback port."""

import os
import socket
import sys
from contextlib import closing, suppress
from pathlib import Path

import uvicorn

from qgcore.documents.limits import MEGABYTE
from qgcore.errors import QgError
from qgcore.web.app import create_app
from qgcore.web.store import Store

_LOOPBACK = "127.0.0.1"
# spaCy gives up the GIL hundreds of times in one parse, and would wait the default 5 ms for it
# each time while another thread reads a long document.
_SWITCH_SECONDS = 0.0005


def _listen(port: int) -> socket.socket:
    try:
        listener = socket.create_server((_LOOPBACK, port))
    except OSError as error:
        cause = os.strerror(error.errno or 0)
        raise QgError(f"Port {port} cannot be used ({cause}). Pick another with --port.") from error
    # Connections inherit this. Without it a reply's body waits 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def run(port: int, store_folder: Path, upload_mb: int) -> None:
    with _listen(port) as listener, closing(Store(store_folder)) as store:
        app = create_app(store, upload_mb * MEGABYTE)
        sys.setswitchinterval(_SWITCH_SECONDS)
        print(f"Open http://{_LOOPBACK}:{listener.getsockname()[1]}/", flush=True)
        print(f"Reviews are saved in {store.path}. Ctrl+C stops the server.", flush=True)
        config = uvicorn.Config(app, log_level="warning", ws="none", proxy_headers=False)
        with suppress(KeyboardInterrupt):
            uvicorn.Server(config).run([listener])
