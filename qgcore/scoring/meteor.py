"""METEOR 1.5 (Denkowski and Lavie 2014), from the jar that coco-caption ships."""

import gzip
import subprocess
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from pycocoevalcap.meteor import meteor as coco_meteor

from qgcore.errors import QgError
from qgcore.scoring.paraphrases import usable_paraphrases

_JAR = Path(coco_meteor.__file__).with_name(coco_meteor.METEOR_JAR)
_PARAPHRASES = _JAR.parent / "data" / "paraphrase-en.gz"
_COCO_FLAGS = ("-", "-", "-stdio", "-l", "en", "-norm")
# A run is too short to repay the optimising compiler or a parallel collector.
_JVM_FLAGS = ("-Xmx2G", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-Dfile.encoding=UTF-8")
_START_SECONDS = 120.0
_BYTES_PER_SECOND = 2000  # far below the jar's pace, so that a busy machine is not cut off
_ADVICE = "Check that `java -version` works, or switch METEOR off."


def corpus_meteor(
    hypotheses: Sequence[Sequence[str]], references: Sequence[Sequence[Sequence[str]]]
) -> float:
    """METEOR in 0..1 of the summed statistics of all hypotheses, each with its references."""
    requests = [
        " ||| ".join(["SCORE", *map(" ".join, [*group, hypothesis])]).encode(errors="replace")
        for hypothesis, group in zip(hypotheses, references, strict=True)
    ]
    distinct = list(dict.fromkeys(requests))
    paraphrases = usable_paraphrases(_PARAPHRASES, b" ".join(distinct))
    statistics = dict(zip(distinct, _ask_jar(distinct, paraphrases, len(distinct)), strict=True))

    # A second start takes 0.3 s, and spares a dialogue over pipes, which could deadlock.
    evaluation = b" ||| ".join([b"EVAL", *(statistics[request] for request in requests)])
    *_, corpus_score = _ask_jar([evaluation], b"", len(requests) + 1)
    return float(corpus_score)


def _ask_jar(requests: Sequence[bytes], paraphrases: bytes, expected_lines: int) -> list[bytes]:
    stdin = b"\n".join(requests) + b"\n"
    with TemporaryDirectory() as folder:
        table = Path(folder) / _PARAPHRASES.name
        table.write_bytes(gzip.compress(paraphrases, compresslevel=1))
        try:
            finished = subprocess.run(
                ["java", *_JVM_FLAGS, "-jar", str(_JAR), *_COCO_FLAGS, "-a", str(table)],
                input=stdin,
                capture_output=True,
                timeout=_START_SECONDS + len(stdin) / _BYTES_PER_SECOND,
            )
        except subprocess.TimeoutExpired as error:
            raise QgError(f"METEOR gave no answer in {error.timeout:.0f} s. {_ADVICE}") from error
    answers = finished.stdout.splitlines()
    if finished.returncode or len(answers) != expected_lines:
        output = (finished.stderr or finished.stdout).decode(errors="replace").strip()
        raise QgError(f"METEOR failed: {output[:500]}\n{_ADVICE}")
    return answers
