import subprocess
import sys

import psutil
import pytest

from qgcore.workspace.capacity import Capacity
from qgcore.workspace.processes import CommandFailed, Processes

# Like torchrun, it starts a worker outside its own process group.
STAGE = """
import subprocess, time
subprocess.Popen(["sleep", "600"], start_new_session=True)
print("started")
time.sleep(600)
"""
FLOW = """
from qgcore.workspace.processes import Processes
Processes().run("stage", ["stage"], lambda line: print(line, flush=True))
"""


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_nothing_outlives_a_parent_that_is_killed(tmp_path):
    (tmp_path / "stage.py").write_text(STAGE)
    with subprocess.Popen([sys.executable, "-c", FLOW], cwd=tmp_path, stdout=-1) as flow:
        assert flow.stdout.readline() == b"started\n"
        below = psutil.Process(flow.pid).children(recursive=True)
        flow.kill()
    assert len(below) == 3
    for _ in range(120):
        if all(map(has_ended, psutil.wait_procs(below, 0.5)[1])):
            break
    assert all(map(has_ended, below))


def test_a_failure_quotes_the_last_output():
    with Processes() as processes, pytest.raises(CommandFailed, match="No module named absent"):
        processes.run("stage", ["absent"], print)


def test_rivals_share_cores_and_gpus():
    capacity = Capacity(8, ["a", "b"], None)
    with capacity.share(2, 1) as one, capacity.share(2, 1) as other:
        assert one == {"OMP_NUM_THREADS": "4", "CUDA_VISIBLE_DEVICES": "a"}
        assert other == {"OMP_NUM_THREADS": "4", "CUDA_VISIBLE_DEVICES": "b"}
    with capacity.share(1, 0) as alone:
        assert alone == {"OMP_NUM_THREADS": "8"}
