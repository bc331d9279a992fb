"""The incremental dataset, with a stand-in that makes one pair from each passage."""

from types import SimpleNamespace

import pandas as pd
import pytest

from flows.summaries import dataset_summary
from qgcore.config.compute import Compute
from qgcore.documents.pairs import Pair
from qgcore.errors import QgError
from qgcore.generation import incremental, ledger
from qgcore.generation.checked import Checked

TEXT = "The keeper of the lighthouse climbed {} steps each night, and he lit the lamp at dusk."
COMPUTE = Compute(device="cpu", workers=1, scheduler=None, train_processes=1, checkpoint_seconds=1)


def one_pair_each(model, shards, *_):
    for shard in shards:
        yield Checked([Pair(p.source, "", p.text, "Who?", "The", 0, (), 1.0) for p in shard])


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setattr(incremental, "check_shards", one_pair_each)
    monkeypatch.setattr(ledger, "DOCUMENTS_PER_PART", 2)
    (tmp_path / "in").mkdir()
    for number, name in enumerate("abcd"):
        (tmp_path / f"in/{name}.txt").write_text(TEXT.format(number + 10))
    return tmp_path / "in"


def update(folder, model="one", log=print):
    return incremental.update_dataset(
        folder,
        folder.parent / "out",
        SimpleNamespace(fingerprint=model),
        variants=1,
        keep_versions=2,
        compute=COMPUTE,
        log=log,
    )


def sources(folder):
    return sorted(name[0] for name in pd.read_parquet(folder.parent / "out/current").source)


def test_only_what_changed_is_processed_and_rewritten(folder):
    first = update(folder)
    (folder / "a.txt").touch()
    again = update(folder)
    assert (first.processed, again.processed, again.version) == (4, 0, first.version)

    (folder / "b.txt").write_text(TEXT.format(99))
    (folder / "d.txt").rename(folder / "e.txt")
    last = update(folder)
    changes = {change: listing.first for change, listing in last.changes.items()}
    assert changes == {"added": ["e.txt"], "changed": ["b.txt"], "redone": [], "removed": ["d.txt"]}
    assert sources(folder) == list("abce")
    assert (last.version / "part-000000.parquet").samefile(first.version / "part-000000.parquet")

    assert update(folder, model="two").changes["redone"].count == 4
    assert not first.version.exists()


def test_an_interrupted_update_is_invisible_and_then_finished(folder):
    def interrupt(_):
        raise KeyboardInterrupt

    version = update(folder).version
    with pytest.raises(KeyboardInterrupt):
        update(folder, model="two", log=interrupt)
    assert (folder.parent / "out/current").samefile(version)
    resumed = update(folder, model="two")
    assert (resumed.processed, resumed.changes["redone"].count) == (3, 4)
    assert sources(folder) == list("abcd")


def test_a_file_that_became_unusable_keeps_its_pairs_and_is_reported(folder):
    update(folder)
    (folder / "a.txt").write_text("")
    (folder / "b.txt").unlink()
    (folder / "b.txt").symlink_to("nowhere")
    (folder / "x\n# <img src=y>.txt").write_text("")
    for _ in range(2):
        result = update(folder)
        assert (result.kept.count, result.skipped.count) == (2, 1)
        assert sources(folder) == list("abcd")
    (line,) = [line for line in dataset_summary(result).splitlines() if "<img" in line]
    assert line.startswith("    ")


def test_a_missing_or_empty_folder_removes_nothing(folder):
    update(folder)
    folder.rename(folder.with_name("away"))
    with pytest.raises(QgError, match="cannot be read"):
        update(folder)
    folder.mkdir()
    with pytest.raises(QgError, match="holds no document"):
        update(folder)
    assert sources(folder) == list("abcd")
