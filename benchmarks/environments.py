"""A virtual environment for each outside peer.

Each sees the project's own packages behind its own, so that both sides use the same PyTorch.
"""

import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

from qgcore.files import cache_folder

# The peer, whose declared needs include linters and cloud clients, then what it really imports.
PEERS = {
    "joeynmt": (
        "joeynmt==2.3.0",
        ["importlib-metadata", "plotly", "sentencepiece", "subword-nmt", "tensorboard"],
    ),
    "peft": ("peft==0.22.0", ["accelerate==1.16.0"]),
    "lmqg": (
        "lmqg==0.1.1",
        ["transformers==4.57.1", "datasets", "nltk", "pyemd", "sentencepiece", "protobuf"],
    ),
}


def python_of(peer: str | None) -> str:
    """The interpreter that has the peer, which is installed on first use."""
    if peer is None:
        return sys.executable
    folder, (package, needs) = cache_folder() / "peers" / peer, PEERS[peer]
    python, record = str(folder / "bin/python"), folder / "installed"
    wanted = " ".join([sys.prefix, package, *needs])
    if not (record.exists() and record.read_text() == wanted):
        print(f"Installing {package} in {folder}", file=sys.stderr)
        venv.create(folder, clear=True, symlinks=True)
        own = sysconfig.get_path("purelib", "venv", {"base": str(folder)})
        Path(own, "project.pth").write_text(sysconfig.get_path("purelib"))
        install = [python, "-m", "pip", "install", "--quiet", "--no-warn-conflicts"]
        subprocess.run([*install, *needs], check=True)
        subprocess.run([*install, "--no-deps", package], check=True)
        record.write_text(wanted)
    return python
