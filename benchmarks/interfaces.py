"""Every way of calling qgcore, on small and large inputs, in a new workspace."""

import re
import socket
import subprocess
import time
from argparse import ArgumentParser
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks.commands import PYTHON, QG, report, timed
from qgcore import layout
from qgcore.documents.prose import is_prose
from qgcore.documents.squad import read_squad
from qgcore.files import read_bytes
from qgcore.generation import Model, generate
from qgcore.prepared import read_split, spread

_DOCUMENT = Path("data/sample/documents/lighthouse.md").resolve()
_FLOWS = (*PYTHON, "flows")


def _sentences(count: int) -> list[str]:
    """The first sentences of SQuAD's dev passages. A fragment would be skipped as no prose."""
    passages = (passage for passage, _ in read_split(layout.FEATURES / "squad", "dev"))
    firsts = (passage.phrase(passage.sentences()[0]) for passage in passages)
    return spread([text for text in firsts if is_prose(text)], count)


def _documents(folder: Path, count: int) -> Path:
    folder.mkdir()
    for number, text in enumerate(_sentences(count)):
        (folder / f"{number}.txt").write_text(text)
    return folder


def _set(workspace: Path, key: str, value: object) -> None:
    params = workspace / "params.yaml"
    params.write_text(re.sub(rf"(?m)^( +{key}:) \S+", rf"\1 {value}", params.read_text()))


@contextmanager
def _prefect_server(workspace: Path) -> Iterator[None]:
    with socket.create_server(("127.0.0.1", 0)) as free:
        _set(workspace, "port", free.getsockname()[1])
    with subprocess.Popen([*_FLOWS, "serve"], cwd=workspace, stdout=subprocess.PIPE) as server:
        try:
            next(line for line in server.stdout if line.startswith(b"Stop with"))
            yield
        finally:
            server.terminate()


def commands(scratch: Path) -> None:
    data = read_bytes(layout.RAW / "squad/dev-v1.1.json")
    examples = spread(read_squad(data, "dev").questions, 40)
    ask = ["ask", "--passage", "Ada Verne built the Wend mill in 1850.", "--answer", "1850"]
    timed([*QG, "generate", _DOCUMENT, "-n", "1"], scratch)  # downloads and converts the models
    report("`qg --help`", [*QG, "--help"], scratch, 5)
    report("`qg ask`, cold", [*QG, *ask], scratch, 5)
    model, times = Model(), []
    for one in examples:
        start = time.perf_counter()
        model.ask(one.passage, one.answer, answer_start=one.answer_start)
        times.append(time.perf_counter() - start)
    print(f"| `Model.ask`, warm, on SQuAD paragraphs | {median(times[1:]):.3f} s | |")
    sentence = _documents(scratch / "one", 1)
    generate(sentence, model=model)
    for title, path in (("one sentence", sentence), ("one document", _DOCUMENT)):
        report(f"`qg generate`, {title}", [*QG, "generate", path], scratch)
        start = time.perf_counter()
        generate(path, model=model)
        print(f"| `generate()`, warm, {title} | {time.perf_counter() - start:.2g} s | |")


def documents(scratch: Path) -> None:
    for count in (200, 2000):
        command = [*QG, "generate", _documents(scratch / str(count), count), "-o", "pairs.parquet"]
        report(f"`qg generate`, {count:,} one-sentence documents", command, scratch)


def _workspace(scratch: Path, name: str) -> Path:
    timed([*QG, "init", name], scratch)
    return scratch / name


def pipeline(scratch: Path) -> None:
    workspace = _workspace(scratch, "pipeline")
    with _prefect_server(workspace):
        report("`reproduce` flow, building the sample", [*_FLOWS, "run", "reproduce"], workspace)
        report("`reproduce` flow, no-op", [*_FLOWS, "run", "reproduce"], workspace, 3)
        report("`dvc repro`, no-op, sample", [*PYTHON, "dvc", "repro"], workspace, 3)
        compare = [*QG, "compare", "sample-cqg", "sample-cqg"]
        report("`qg compare`, sample", compare, workspace)


def dataset(scratch: Path) -> None:
    workspace, run = _workspace(scratch, "dataset"), [*_FLOWS, "run", "generate"]
    with _prefect_server(workspace):
        report("`generate` flow, one document", run, workspace)
        _set(workspace, "documents", _documents(scratch / "many", 2000))
        report("`generate` flow, 2,000 one-sentence documents", run, workspace)
        report("`generate` flow, the same again", run, workspace)


def main() -> None:
    parts = {part.__name__: part for part in (commands, documents, pipeline, dataset)}
    parser = ArgumentParser(prog="python -m benchmarks.interfaces", description=__doc__)
    parser.add_argument("--only", nargs="+", choices=parts, default=list(parts))
    with TemporaryDirectory() as scratch:
        for name in parser.parse_args().only:
            parts[name](Path(scratch))


if __name__ == "__main__":
    main()
