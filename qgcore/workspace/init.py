"""Making a workspace from the installed package, and upgrading one.

A workspace has its own copy of the code, because DVC hashes those files to tell what is stale.
"""

import os
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from qgcore import layout
from qgcore.config.params import PARAMS_FILE, Params
from qgcore.errors import QgError
from qgcore.files import atomic_path, write_text
from qgcore.workspace.catalog import disable, enabled_rows

_INSTALLATION = Path(__file__).resolve().parents[2]
_PACKAGES = ("qgcore", "flows")
_PIPELINE_FILE, _DEPLOYMENTS_FILE = "dvc.yaml", "prefect.yaml"
_UPGRADED = (*_PACKAGES, _PIPELINE_FILE)
# Sections whose entries the user names, and which all need the same keys.
_OPEN_SECTIONS = ("corpora", "downloads", "mining", "recurrent", "t5", "retrieval")

_OUTPUTS = (
    *(layout.RAW, layout.INGESTED, layout.FEATURES, layout.VECTORS, layout.MINED),
    *(layout.PREDICTIONS, layout.REPORT, layout.CHECKPOINTS.parent, "dvc_plots", ".venv"),
)
_WRITTEN = {
    ".gitignore": "__pycache__/\n/models/*\n!/models/promoted\n"
    + "".join(f"/{Path(p).as_posix()}/\n" for p in _OUTPUTS),
    ".dvcignore": "__pycache__/\n*.pyc\n.*.partial\n",
    ".dvc/.gitignore": "/config.local\n/tmp\n/cache\n",
    ".dvc/config": "[core]\n    analytics = false\n    check_update = false\n",
    "README.md": """\
# A qgcore workspace

Activate the environment that qgcore is installed in, then:

    dvc repro           # train and score the rows of params.yaml: at first, the sample
    dvc metrics show    # their scores
    qg enable           # the rows that wait in the catalog; `qg enable NAME` brings one in

`qgcore/`, `flows/` and `dvc.yaml` are copies of the installed package.
`qg init --upgrade .` refreshes them.
""",
}


def init_workspace(folder: Path) -> None:
    """Make `folder` a git and DVC repository in which `dvc repro` builds the sample."""
    template = _template_folder()
    with _explained(folder), _new_content(folder) as draft:
        _copy_code(draft)
        for name in (PARAMS_FILE, layout.DOMAINS, "data/sample"):
            _copy(template / name, draft / name)
        if (template / _DEPLOYMENTS_FILE).is_file():
            _copy(template / _DEPLOYMENTS_FILE, draft / _DEPLOYMENTS_FILE)
        for file, text in _WRITTEN.items():
            write_text(draft / file, text)
        _keep_only_the_sample(Params(draft / PARAMS_FILE))
        _commit_everything(draft)


def upgrade_workspace(folder: Path) -> dict[str, Any]:
    """Replace the workspace's code and dvc.yaml, and leave the change uncommitted.

    Returns the keys that its params.yaml lacks, each with the value that a new workspace has.
    """
    if not ((folder / _PIPELINE_FILE).is_file() and (folder / "qgcore").is_dir()):
        raise QgError(f"{folder} is not a qgcore workspace. `qg init DIR` makes one.")
    if folder.resolve() == _INSTALLATION:
        raise QgError(f"This command runs from the code in {folder}. Use the installed `qg`.")
    if changes := _git(folder, "status", "--short", "--untracked-files=all", "--", *_UPGRADED):
        raise QgError(f"An upgrade would lose these changes. Commit or undo them first:\n{changes}")

    missing = _missing_params(Params(folder / PARAMS_FILE))
    with _explained(folder), TemporaryDirectory(".partial", ".", folder) as scratch:
        _copy_code(Path(scratch))
        for name in _UPGRADED:
            if (folder / name).exists():
                (folder / name).rename(Path(scratch, f"{name}.old"))
            Path(scratch, name).rename(folder / name)
    return missing


def _template_folder() -> Path:
    """A wheel carries the templates; in a checkout or a workspace they lie beside the package."""
    for folder in (Path(__file__).with_name("template"), _INSTALLATION):
        if (folder / _PIPELINE_FILE).is_file():
            return folder
    raise QgError(f"The qgcore in {_INSTALLATION} has no {_PIPELINE_FILE}. Install it again.")


@contextmanager
def _explained(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise QgError(f"Could not write the workspace {folder}: {error}") from error


@contextmanager
def _new_content(folder: Path) -> Iterator[Path]:
    """A draft folder, whose content becomes `folder`'s if the block succeeds."""
    if not folder.exists():
        with atomic_path(folder.resolve()) as draft:
            yield draft
        return
    if not folder.is_dir() or any(folder.iterdir()):
        raise QgError(
            f"{folder} exists and is not an empty folder. "
            "Name a new one, or refresh a workspace with `qg init --upgrade DIR`."
        )
    # Replacing the folder itself would strand a shell that is in it, and fail on a mount point.
    with TemporaryDirectory(".partial", ".", folder) as scratch:
        yield Path(scratch)
        for entry in list(Path(scratch).iterdir()):
            entry.rename(folder / entry.name)


def _copy(source: Path, target: Path) -> None:
    """Content only: a read-only installation must not give a read-only workspace."""
    if source.is_dir():
        for entry in source.iterdir():
            is_template = entry == _INSTALLATION / "qgcore/workspace/template"
            if not (is_template or entry.name == "__pycache__" or entry.name.startswith(".")):
                _copy(entry, target / entry.name)
    else:
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, target)


def _copy_code(target: Path) -> None:
    for package in _PACKAGES:
        _copy(_INSTALLATION / package, target / package)
    _copy(_template_folder() / _PIPELINE_FILE, target / _PIPELINE_FILE)


def _keep_only_the_sample(params: Params) -> None:
    names = [row.name for row in enabled_rows(params)]
    disable(params, [name for name in names if not name.startswith("sample-")])


def _git(folder: Path, *arguments: str, check: bool = True) -> str:
    # Inside a git hook these would point every command at the hook's repository.
    elsewhere = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")
    environment = {name: value for name, value in os.environ.items() if name not in elsewhere}
    if not shutil.which("git"):
        raise QgError("A workspace needs git, which is not on PATH.")
    command = ["git", "-C", str(folder), *arguments]
    done = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    if check and done.returncode:
        raise QgError(f"`git {' '.join(arguments)}` failed in {folder}: {done.stderr.strip()}")
    return done.stdout.rstrip()


def _commit_everything(folder: Path) -> None:
    _git(folder, "init", "--quiet")
    # The user's global ignore rules must not leave out part of the code.
    _git(folder, "add", "--force", ".")
    options = ["-c", "commit.gpgsign=false"]
    for key, stand_in in (("user.name", "qg init"), ("user.email", "qg@localhost")):
        if not _git(folder, "config", key, check=False):
            options += ["-c", f"{key}={stand_in}"]
    _git(folder, *options, "commit", "--quiet", "--no-verify", "-m", "Start a qgcore workspace")


def _missing_params(params: Params) -> dict[str, Any]:
    missing: dict[str, Any] = {}

    def compare(wanted: Any, present: Any, place: str) -> None:
        if isinstance(wanted, dict) and isinstance(present, dict):
            for key, value in wanted.items():
                if key not in present:
                    missing[f"{place}.{key}"] = value
                elif key not in ("files", "itemset"):  # their keys are the user's data
                    compare(value, present[key], f"{place}.{key}")

    for section, wanted in Params(_template_folder() / PARAMS_FILE).values.items():
        present = params.values.get(section)
        if section in ("runs", "evaluations", "catalog"):
            continue
        if section not in params.values:
            missing[section] = wanted
        elif section not in _OPEN_SECTIONS:
            compare(wanted, present, section)
        elif wanted and isinstance(present, dict):
            first = next(iter(wanted.values()))
            for name, entry in present.items():
                compare(wanted.get(name, first), entry, f"{section}.{name}")
    return missing
