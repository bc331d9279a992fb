"""Sharing the machine's cores and GPUs among stages that run side by side."""

import os
import re
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Condition


def visible_gpus() -> list[str]:
    """Names for CUDA_VISIBLE_DEVICES, found without the seconds that importing torch takes."""
    if (chosen := os.environ.get("CUDA_VISIBLE_DEVICES")) is not None:
        return [name for name in chosen.split(",") if name and not name.startswith("-")]
    try:
        listed = subprocess.run(["nvidia-smi", "-L"], capture_output=True, text=True, timeout=60)
    except (OSError, subprocess.TimeoutExpired):
        return []
    return re.findall(r"UUID: (GPU-[\w-]+)", listed.stdout)


class Capacity:
    def __init__(self, cores: int, gpus: list[str], stages_at_once: int | None) -> None:
        self._cores, self._gpus = cores, len(gpus)
        self._free_cores, self._free_gpus = cores, list(gpus)
        self._places = self._free_places = stages_at_once or cores
        self._changed = Condition()

    @contextmanager
    def share(self, rivals: int, gpus: int) -> Iterator[dict[str, str]]:
        """Waits for room, and yields the environment that confines a stage to it.

        `rivals` is how many stages could run now, this one included.
        """
        gpus = min(gpus, self._gpus)
        with self._changed:
            self._changed.wait_for(
                lambda: self._free_places and self._free_cores and len(self._free_gpus) >= gpus
            )
            cores = min(self._free_cores, max(1, self._cores // min(rivals, self._places)))
            devices, self._free_gpus = self._free_gpus[:gpus], self._free_gpus[gpus:]
            self._free_cores -= cores
            self._free_places -= 1
        environment = {"OMP_NUM_THREADS": str(cores)}
        if devices:
            environment["CUDA_VISIBLE_DEVICES"] = ",".join(devices)
        try:
            yield environment
        finally:
            with self._changed:
                self._free_gpus += devices
                self._free_cores += cores
                self._free_places += 1
                self._changed.notify_all()
