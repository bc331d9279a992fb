import gzip
import os
import shutil

import pytest
from pycocoevalcap.meteor.meteor import Meteor

from qgcore.errors import QgError
from qgcore.overlap import tokenize
from qgcore.scoring import meteor, paraphrases
from qgcore.scoring.metrics import score_questions

PAIRS = [
    ("Who built the old mill?", "Who built the old mill?"),
    *[("How many people live in the town?", "What is the number of inhabitants?")] * 3,
    ("Why didn't the U.S. firm buy cars?", "Why did the company not purchase an automobile?"),
    ("Is third-party data kept in order to sell it?", "Are third parties' data retained for sale?"),
    ("What ||| was\nbuilt\r\nhere?", "What was ||| constructed\nhere?"),
    ("Where is the “Café Zoë”?", "Where's the café — Zoë?"),
    ("", "When did it open?"),
    ("When did it close?", ""),
    ("", ""),
]


@pytest.mark.skipif(not shutil.which("java"), reason="METEOR needs Java")
def test_meteor_agrees_with_coco_caption(monkeypatch):
    predictions, references = zip(*PAIRS, strict=True)
    # The first two share a sentence, which gives one prediction with two references.
    scores = score_questions(predictions, references, sentences=[*map(str, [1, *range(1, 11)])])

    # coco-caption leaves the encoding of its pipes to the locale.
    monkeypatch.setenv("JAVA_TOOL_OPTIONS", "-Dfile.encoding=UTF-8 -XX:+UseSerialGC")
    gold, found = (
        {i: [" ".join(tokenize(text))] for i, text in enumerate(texts)}
        for texts in (references, predictions)
    )
    gold[0] += gold.pop(1)
    del found[1]
    expected, _ = Meteor().compute_score(gold, found)
    assert scores["meteor"] == pytest.approx(100 * expected, abs=0.01)


def test_without_java_meteor_is_left_out_with_one_warning(monkeypatch, tmp_path, caplog):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert "meteor" not in score_questions(["Why?"], ["Why?"], meteor=False)
    assert not caplog.records
    assert "meteor" not in score_questions(["Why?"], ["Why?"])
    assert len(caplog.records) == 1
    assert "Java" in caplog.text


@pytest.fixture
def fake_java(monkeypatch, tmp_path):
    def install(script):
        (tmp_path / "java").write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / "java").chmod(0o755)

    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    monkeypatch.setattr(meteor, "usable_paraphrases", lambda table, text: b"")
    return install


def test_a_failing_java_is_quoted(fake_java):
    fake_java("echo no room for the heap >&2; exit 1")
    with pytest.raises(QgError, match="no room for the heap"):
        score_questions(["Why?"], ["Why?"])


def test_a_stuck_java_is_ended(fake_java, monkeypatch, tmp_path):
    fake_java(f"echo $$ > '{tmp_path}/pid'; exec sleep 60")
    monkeypatch.setattr(meteor, "_START_SECONDS", 1)
    with pytest.raises(QgError, match="no answer"):
        score_questions(["Why?"], ["Why?"])
    with pytest.raises(ProcessLookupError):
        os.kill(int((tmp_path / "pid").read_text()), 0)


@pytest.mark.parametrize("block_bytes", [1, 7, 1000])
def test_only_paraphrases_that_can_match_are_kept(tmp_path, monkeypatch, block_bytes):
    monkeypatch.setattr(paraphrases, "_BLOCK_BYTES", block_bytes)
    entries = [b"0.1\nmill\nfactory\n", b"0.2\nold mill\nmill 's\n", b"0.3\nmill old\nmill\n"]
    table = tmp_path / "table.gz"
    table.write_bytes(gzip.compress(b"".join(entries * 2)))
    assert paraphrases.usable_paraphrases(table, b"the old-mill's wheel") == entries[1] * 2
