"""Getting the raw data files: from their official addresses, or from a folder."""

import hashlib
import logging
import shutil
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import requests
from tqdm import tqdm

from qgcore.errors import QgError
from qgcore.files import atomic_path

logger = logging.getLogger(__name__)

_TIMEOUT_SECONDS = (10.0, 60.0)  # to connect, and between two reads
_FIRST_WAIT_SECONDS = 1.0
_LONGEST_WAIT_SECONDS = 30.0
_CHUNK_BYTES = 1 << 16


@dataclass(frozen=True)
class RemoteFile:
    name: str
    url: str
    checksum: str  # "md5:HEX" or "git-blob:HEX"


class _FailedAttempt(Exception):
    def __init__(self, reason: str, worth_retrying: bool = True) -> None:
        super().__init__(reason)
        self.worth_retrying = worth_retrying


def is_official(path: Path, checksum: str) -> bool:
    kind, _, expected = checksum.partition(":")
    if kind == "md5":
        digest = hashlib.md5(usedforsecurity=False)
    elif kind == "git-blob":
        digest = hashlib.sha1(b"blob %d\0" % path.stat().st_size, usedforsecurity=False)
    else:
        raise QgError(f"The checksum of {path} must be md5:HEX or git-blob:HEX, not {checksum!r}.")
    with path.open("rb") as file:
        return hashlib.file_digest(file, lambda: digest).hexdigest() == expected.lower()


def fetch(files: Sequence[RemoteFile], folder: Path, retries: int) -> None:
    """Download the files that `folder` lacks, trying each up to `retries` more times."""
    missing = []
    for file in files:
        path = folder / file.name
        if not path.is_file():
            missing.append(file)
        elif not is_official(path, file.checksum):
            logger.warning("%s is not the official file. It is used as it is.", path)

    for done, file in enumerate(missing):
        try:
            _download_with_retries(file, folder / file.name, retries)
        except _FailedAttempt as failure:
            places = "".join(f"  {folder / m.name}  from  {m.url}\n" for m in missing[done:])
            raise QgError(
                f"Could not download {file.name} from {file.url}: {failure}.\n"
                f"Try again, or put these files in place yourself:\n{places}"
                "`qg fetch --from DIR` copies them from a folder laid out as DIR/<dataset>/<file>."
                "\n`make run` or `dvc repro --glob 'score@sample-*'` runs the sample without "
                "downloads."
            ) from failure
        except OSError as error:
            raise QgError(f"Could not write {folder / file.name}: {error.strerror}") from error


def copy_from(source: Path, wanted: Mapping[str, Sequence[str]], raw: Path) -> list[Path]:
    """Copy each `source/<dataset>/<file>` that exists to `raw`, and return the copies."""
    places = [Path(dataset, name) for dataset, names in wanted.items() for name in names]
    found = [place for place in places if (source / place).is_file()]
    if not found:
        layout = "".join(f"\n  {source / place}" for place in places)
        raise QgError(f"{source} holds no data file. Expected one or more of:{layout}")
    if absent := [str(place) for place in places if place not in found]:
        logger.warning("Not in %s, so not copied: %s", source, ", ".join(absent))

    for place in found:
        try:
            with atomic_path(raw / place) as partial:
                # Content only: a read-only source must not give a read-only copy.
                shutil.copyfile(source / place, partial)
        except OSError as error:
            raise QgError(
                f"Could not copy {source / place} to {raw / place}: {error.strerror}"
            ) from error
    return [raw / place for place in found]


def _download_with_retries(file: RemoteFile, target: Path, retries: int) -> None:
    for attempt in range(retries):
        try:
            return _download(file, target)
        except _FailedAttempt as failure:
            if not failure.worth_retrying:
                raise
            wait = min(_FIRST_WAIT_SECONDS * 2**attempt, _LONGEST_WAIT_SECONDS)
            logger.warning("%s: %s. Trying again in %.0f s.", file.name, failure, wait)
            time.sleep(wait)
    return _download(file, target)


def _download(file: RemoteFile, target: Path) -> None:
    with atomic_path(target) as partial:
        try:
            _stream(file, partial)
        except requests.exceptions.ChunkedEncodingError as error:
            raise _FailedAttempt("the download was truncated") from error
        except requests.RequestException as error:
            raise _FailedAttempt(f"no answer from the server ({type(error).__name__})") from error
        if not is_official(partial, file.checksum):
            raise _FailedAttempt(
                f"the {partial.stat().st_size:,} bytes received do not match {file.checksum}, "
                "so they are truncated or another file"
            )


def _stream(file: RemoteFile, target: Path) -> None:
    with requests.get(file.url, stream=True, timeout=_TIMEOUT_SECONDS) as response:
        if not response.ok:
            status = response.status_code
            raise _FailedAttempt(
                f"the server answered {status} {response.reason}",
                worth_retrying=status >= 500 or status in (408, 429),
            )
        # The length of a compressed body says nothing of the file's.
        compressed = "Content-Encoding" in response.headers
        length = response.headers.get("Content-Length", "")
        total = int(length) if length.isdecimal() and not compressed else None
        with (
            target.open("wb") as output,
            tqdm(desc=file.name, total=total, unit="B", unit_scale=True, disable=None) as bar,
        ):
            for chunk in response.iter_content(_CHUNK_BYTES):
                bar.update(output.write(chunk))
