"""Reading text, and writing files so that a reader never sees half of one."""

import json
import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from qgcore.errors import QgError


def decode_text(data: bytes) -> str:
    """The text of a file saved as UTF-8, Windows-1252, or any Unicode form with a BOM."""
    from bs4 import UnicodeDammit

    if not data:
        return ""
    return UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""


def read_bytes(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise QgError(f"{path}: {error.strerror}") from error


def read_text(path: Path) -> str:
    return decode_text(read_bytes(path))


def read_json(path: Path) -> Any:
    try:
        return json.loads(read_text(path))
    except json.JSONDecodeError as error:
        raise QgError(
            f"{path}, line {error.lineno}, column {error.colno}: malformed JSON ({error.msg})"
        ) from error


@contextmanager
def atomic_path(target: Path) -> Iterator[Path]:
    """Yield a hidden sibling path that takes `target`'s place if the block succeeds.

    Make a file or a folder there. A folder never replaces one that has content.
    """
    target.parent.mkdir(parents=True, exist_ok=True)
    partial = target.with_name(f".{uuid.uuid4().hex[:12]}.partial")
    try:
        yield partial
        partial.replace(target)
    finally:
        if partial.is_dir():
            shutil.rmtree(partial)
        partial.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with atomic_path(path) as partial:
        partial.write_text(text, encoding="utf-8", newline="")


def write_json(path: Path, content: Any) -> None:
    write_text(path, json.dumps(content, indent=2, ensure_ascii=False) + "\n")


def cache_folder() -> Path:
    """Where downloaded and converted models are kept between runs."""
    from platformdirs import user_cache_path

    return Path(os.environ.get("QG_CACHE") or user_cache_path("qgcore"))
