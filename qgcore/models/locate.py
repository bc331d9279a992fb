"""From a model's name to its folder."""

from pathlib import Path

from qgcore import layout
from qgcore.errors import QgError
from qgcore.models.stored import DESCRIPTION_FILE

SHIPPED = "shipped"
_SHIPPED_FOLDER = Path(__file__).resolve().parents[1] / "shipped"


def _holds_model(folder: Path) -> bool:
    return (folder / "weights" / DESCRIPTION_FILE).is_file()


def available_models() -> list[str]:
    """The shipped model, then this workspace's trained and promoted ones."""
    folders = sorted(layout.MODELS.glob("[!.]*"))
    return [SHIPPED, *(folder.name for folder in folders if _holds_model(folder))]


def model_folder(name: str | Path) -> Path:
    """`name` is 'shipped', a model in this workspace's models/, or a model folder."""
    if name == SHIPPED:
        return _SHIPPED_FOLDER
    for folder in (layout.MODELS / name, Path(name)):
        if _holds_model(folder):
            # A promoted name is a link; following it once keeps a load on one version.
            return folder.resolve()
    known = ", ".join(available_models())
    raise QgError(f"There is no model '{name}'. Give a model folder or one of: {known}.")
