"""Each stage up to the first training step, on many copies of the workspace's SQuAD."""

import json
import shutil
from argparse import ArgumentParser
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory

import pyarrow as pa

from benchmarks.commands import PYTHON, report
from qgcore import layout, tables
from qgcore.files import read_json, read_text, write_text


def _copy_raw(source: Path, target: Path, copies: int) -> None:
    """Spaces at its end make each copy of a passage distinct, and move no answer."""
    articles = [
        article
        | {"paragraphs": [p | {"context": p["context"] + " " * n} for p in article["paragraphs"]]}
        for data in [read_json(source)["data"]]
        for n in range(copies)
        for article in data
    ]
    write_text(target, json.dumps({"data": articles}))


def _copy_features(source: Path, target: Path, copies: int) -> None:
    shutil.copytree(source, target)
    for name, schema in (("passages", tables.PASSAGES), ("questions", tables.QUESTIONS)):
        table = tables.open_table(source / f"{name}.parquet").read()
        place, ids = schema.get_field_index("passage_id"), table["passage_id"].to_pylist()
        with tables.table_writer(target / f"{name}.parquet", schema) as writer:
            for n in range(copies):
                own = pa.array(sha256(f"{one} {n}".encode()).hexdigest()[:16] for one in ids)
                writer.write_table(table.set_column(place, "passage_id", own))


def main() -> None:
    parser = ArgumentParser(prog="python -m benchmarks.large_corpus", description=__doc__)
    parser.add_argument("--copies", type=int, default=10)
    parser.add_argument("--reuse-parse", action="store_true", help="copy features; skip spaCy")
    arguments = parser.parse_args()
    with TemporaryDirectory() as name:
        scratch, features = Path(name), layout.FEATURES / "squad"
        shutil.copytree(layout.DOMAINS, scratch / layout.DOMAINS)
        params = read_text(Path("params.yaml")).replace("max_steps: null", "max_steps: 1")
        write_text(scratch / "params.yaml", params)
        for file in (layout.RAW / "squad").iterdir():
            _copy_raw(file, scratch / file, arguments.copies)
        stages = ["ingest", "featurize", "embed", "mine", "train"]
        if arguments.reuse_parse:
            _copy_features(features, scratch / features, arguments.copies)
            stages.remove("featurize")
        for stage in stages:
            row = "squad-cqg2-l" if stage == "train" else "squad"
            report(f"`{stage}`", [*PYTHON, f"qgcore.stages.{stage}", row], scratch)


if __name__ == "__main__":
    main()
