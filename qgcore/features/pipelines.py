"""Finding a spaCy pipeline, and fetching it on first use."""

import logging
import re
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

from filelock import FileLock

from qgcore.errors import QgError
from qgcore.files import cache_folder

log = logging.getLogger(__name__)
_VERSIONED_NAME = re.compile(r"([a-z][a-z0-9_]*)-(\d+\.\d+\.\d+)")


def _install_command(name: str, version: str, prefix: Path) -> list[str]:
    """The pipelines are published on conda-forge and by spaCy itself."""
    for client in ("micromamba", "mamba", "conda"):
        if shutil.which(client):
            options = ["--yes", "--quiet", "--no-deps", "--override-channels", "-c", "conda-forge"]
            return [client, "create", *options, "-p", str(prefix), f"spacy-model-{name}={version}"]
    download = [sys.executable, "-m", "spacy", "download", "--direct", f"{name}-{version}"]
    return [*download, "--no-deps", "--target", str(prefix)]


def pipeline_folder(pipeline: str) -> Path:
    """The folder of `pipeline`, which is a folder already or a name like en_core_web_sm-3.8.0."""
    if (Path(pipeline) / "config.cfg").is_file():
        return Path(pipeline)
    named = _VERSIONED_NAME.fullmatch(pipeline)
    if not named:
        raise QgError(
            f"'{pipeline}' is neither a file or folder, nor a spaCy pipeline with its version, "
            "such as en_core_web_sm-3.8.0."
        )
    package = find_spec(named[1])
    if package and package.origin and (Path(package.origin).parent / pipeline).is_dir():
        return Path(package.origin).parent / pipeline

    target = cache_folder() / "spacy" / pipeline
    target.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{target}.lock"):
        if not target.is_dir():
            log.info("Fetching the spaCy pipeline %s, once.", pipeline)
            with TemporaryDirectory(dir=target.parent) as scratch:
                command = _install_command(named[1], named[2], Path(scratch) / "prefix")
                done = subprocess.run(command, capture_output=True, text=True, check=False)
                config = next(Path(scratch).rglob(f"{pipeline}/config.cfg"), None)
                if done.returncode or config is None:
                    cause = (done.stderr or done.stdout).strip().rpartition("\n")[2]
                    raise QgError(
                        f"Could not fetch the spaCy pipeline {pipeline} ({cause}). "
                        f"Install its package, or put its folder at {target}."
                    )
                config.parent.rename(target)
    return target
