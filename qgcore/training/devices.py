"""The device, and this process's place among those that torchrun started."""

import os
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import torch
import torch.distributed as dist
from torch import Tensor

from qgcore.errors import QgError

_RENDEZVOUS = "QG_RENDEZVOUS"
# oneDNN keeps a kernel for each shape. Batches seldom repeat one, so its default caches only
# fill gigabytes.
_KERNEL_CACHES = {"LRU_CACHE_CAPACITY": "64", "ONEDNN_PRIMITIVE_CACHE_CAPACITY": "256"}


@dataclass(frozen=True)
class Placement:
    device: torch.device
    rank: int = 0
    processes: int = 1
    bfloat16: bool = False

    def mixed_precision(self, large_products: bool) -> torch.autocast:
        """bfloat16 has float32's range, so it needs no loss scaling and T5 cannot overflow."""
        enabled = self.bfloat16 and (large_products or self.device.type == "cuda")
        return torch.autocast(self.device.type, torch.bfloat16, enabled=enabled)

    def add_across_processes(self, tensors: Sequence[Tensor]) -> None:
        if self.processes > 1:
            for pending in [dist.all_reduce(tensor, async_op=True) for tensor in tensors]:
                pending.wait()


def has_bfloat16(device: torch.device) -> bool:
    """Whether the hardware multiplies in bfloat16. Emulation is slower than float32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(False)
    return bool(torch.cpu.get_capabilities().get("avx512_bf16"))


@contextmanager
def placed(device: str, mixed_precision: bool) -> Iterator[Placement]:
    if device == "cuda" and not torch.cuda.is_available():
        raise QgError("params.yaml: compute.device is cuda, but PyTorch finds no CUDA device.")
    chosen = torch.device("cpu")
    if device != "cpu" and torch.cuda.is_available():
        chosen = torch.device("cuda", int(os.environ.get("LOCAL_RANK", 0)))
        torch.cuda.set_device(chosen)
    bfloat16 = mixed_precision and has_bfloat16(chosen)
    os.environ.update(_KERNEL_CACHES | os.environ)
    if not dist.is_torchelastic_launched():
        yield Placement(chosen, bfloat16=bfloat16)
        return
    rank, processes = int(os.environ["RANK"]), int(os.environ["WORLD_SIZE"])
    backend = "nccl" if chosen.type == "cuda" else "gloo"
    dist.init_process_group(backend, os.environ.get(_RENDEZVOUS), world_size=processes, rank=rank)
    try:
        yield Placement(chosen, rank, processes, bfloat16)
    finally:
        dist.destroy_process_group()


def run_under_torchrun(arguments: Sequence[str], processes: int) -> None:
    """Run Python with these arguments in several processes on this machine.

    They meet through files and talk over loopback; torchrun's own store listens everywhere.
    """
    loopback = "lo0" if sys.platform == "darwin" else "lo"
    with TemporaryDirectory() as scratch:
        environment = os.environ | {
            _RENDEZVOUS: Path(scratch, "workers").as_uri(),
            "TORCH_DISABLE_SHARE_RDZV_TCP_STORE": "1",
            "GLOO_SOCKET_IFNAME": loopback,
            "NCCL_SOCKET_IFNAME": loopback,
            "OMP_NUM_THREADS": str(max(1, torch.get_num_threads() // processes)),
        }
        command = [sys.executable, "-m", "torch.distributed.run", f"--nproc-per-node={processes}"]
        command += ["--rdzv-backend=c10d", "--rdzv-conf=store_type=file", "--local-addr=127.0.0.1"]
        command += [f"--rdzv-endpoint={Path(scratch, 'agent')}", *arguments]
        if subprocess.run(command, env=environment, check=False).returncode:
            raise QgError("Training under torchrun failed; its output is above.")
