"""The dataset with the real model: killed midway, and on Dask with a worker killed midway."""

import os
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pandas as pd
import pytest
from distributed import LocalCluster

from qgcore.config.compute import Compute
from qgcore.generation import Model
from qgcore.generation.incremental import update_dataset
from tests.builders import PARAMS, ROOT
from tests.flows.helpers import wait_for

DOCUMENTS = 10


def update(documents, dataset, scheduler=None, log=print):
    compute = Compute(**PARAMS.get("compute") | {"workers": 1, "scheduler": scheduler})
    options = {"variants": 1, "keep_versions": 2, "compute": compute, "log": log}
    return update_dataset(Path(documents), Path(dataset), Model(), **options)


def rows(dataset):
    frame = pd.read_parquet(dataset / "current")
    return sorted(frame.assign(aux=frame.aux.map(tuple)).itertuples(index=False))


@pytest.fixture(scope="module")
def documents(tmp_path_factory):
    folder = tmp_path_factory.mktemp("documents")
    for n in range(DOCUMENTS):
        (folder / f"{n}.txt").write_text(f"Ada Verne built the Wend mill in {1850 + n}.")
    return folder


@pytest.fixture(scope="module")
def expected(documents, tmp_path_factory):
    dataset = tmp_path_factory.mktemp("local") / "dataset"
    assert update(documents, dataset).pairs >= DOCUMENTS
    return rows(dataset)


def test_generation_killed_midway_is_finished_by_the_next_run(documents, expected, tmp_path):
    script = (
        "import os, sys; from tests.flows.test_cluster import update; "
        "update(*sys.argv[1:], log=lambda line: os.kill(os.getpid(), 9))"
    )
    command = [sys.executable, "-c", script, documents, tmp_path / "dataset"]
    assert subprocess.run(command, cwd=ROOT, check=False).returncode == -9
    assert not (tmp_path / "dataset/current").exists()
    assert update(documents, tmp_path / "dataset").processed == DOCUMENTS - 1
    assert rows(tmp_path / "dataset") == expected


def test_two_dask_workers_give_the_same_rows_when_one_is_killed(documents, expected, tmp_path):
    loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=2, threads_per_worker=1, **loopback) as cluster:
        victim = cluster.workers[0].pid

        def kill_a_worker(_line):
            with suppress(ProcessLookupError):
                os.kill(victim, signal.SIGKILL)

        update(documents, tmp_path / "dataset", cluster.scheduler_address, kill_a_worker)
        wait_for(lambda: cluster.workers[0].pid != victim)
    assert rows(tmp_path / "dataset") == expected
