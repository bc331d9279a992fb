"""Steering latency of `qg serve`, idle and while it works through a long document.

    python -m benchmarks.serve_latency [--requests 100]

Prints JSON. Each time is a whole HTTP round trip for a passage of the sample document.
"""

import argparse
import json
import re
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import requests

from qgcore.documents.reading import read_file
from qgcore.shards import usable_cores

_DOCUMENT = Path(__file__).resolve().parents[1] / "data/sample/documents/lighthouse.md"
_LONG_DOCUMENT_COPIES = 300
_TIMEOUT_SECONDS = 600


class _Client:
    def __init__(self, url: str) -> None:
        self._url, self._session = url, requests.Session()
        self._session.trust_env = False

    def call(self, method: str, path: str, **options: Any) -> Any:
        url = f"{self._url}api{path}"
        response = self._session.request(method, url, timeout=_TIMEOUT_SECONDS, **options)
        response.raise_for_status()
        return response.json()


@contextmanager
def _served() -> Iterator[_Client]:
    with TemporaryDirectory() as store:
        command = [sys.executable, "-m", "qgcore", "serve", "--port", "0", "--store", store]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
            try:
                first_line = server.stdout.readline() if server.stdout else ""
                if "http://" not in first_line:
                    sys.exit("The server did not start.")
                yield _Client(first_line.split()[-1])
            finally:
                server.terminate()


def _steerings(texts: list[str]) -> Iterator[dict[str, Any]]:
    """Each name and number as the answer, with the next long word as the auxiliary word."""
    for text in texts:
        for answer in re.finditer(r"[A-Z]\w+(?: [A-Z]\w+)+|\d[\d,]*\d", text):
            word = re.compile(r"\b[a-z]{5,}\b").search(text, answer.end())
            yield {"passage": text, "answer": answer.span(), "aux": [word.span()] if word else []}


def _measure(client: _Client, steerings: list[dict[str, Any]]) -> dict[str, int]:
    times = []
    for steering in steerings:
        start = time.perf_counter()
        client.call("POST", "/ask", json=steering)
        times.append(1000 * (time.perf_counter() - start))
    return {
        "median_ms": round(statistics.median(times)),
        "p95_ms": round(statistics.quantiles(times, n=20, method="inclusive")[-1]),
        "max_ms": round(max(times)),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description="Steering latency of qg serve, as JSON.")
    parser.add_argument("--requests", type=int, default=100, help="in each of the two phases")
    count = max(2, parser.parse_args().requests)
    texts = [passage.text for passage in read_file(_DOCUMENT).passages]
    steerings = list(islice(cycle(_steerings(texts)), count))

    start = time.perf_counter()
    with _served() as client:
        while client.call("GET", "/status")["warming"]:
            time.sleep(0.1)
        ready = time.perf_counter() - start
        idle = _measure(client, steerings)
        document = "\n\n".join(texts * _LONG_DOCUMENT_COPIES).encode()
        review = client.call("POST", "/reviews", data=document)["id"]
        busy = _measure(client, steerings)
        progress = client.call("GET", f"/reviews/{review}")["review"]
    if progress["state"] != "generating":
        sys.exit(f"The document was {progress['state']} before the end, so the figures are void.")
    report = {
        "cores": usable_cores(),
        "requests": count,
        "seconds_until_warm": round(ready, 1),
        "idle": idle,
        "during_long_document": busy
        | {key: progress[key] for key in ("passages_done", "passages")},
    }
    print(json.dumps(report, indent=2))


if __name__ == "__main__":
    main()
