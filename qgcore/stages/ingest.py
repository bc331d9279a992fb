"""Bring a corpus into the one Parquet schema."""

import logging
from pathlib import Path

from qgcore import layout, tables
from qgcore.config.data import Corpus, Download
from qgcore.corpora.download import is_official
from qgcore.corpora.ingest import ingest
from qgcore.domain import read_cleanup
from qgcore.files import write_json
from qgcore.stages.runner import Stage, run_stage

log = logging.getLogger("qgcore")


def main(stage: Stage) -> None:
    corpus = stage.params.load(Corpus, "corpora", stage.name)
    folder = stage.reads(Path(corpus.path))
    stage.reads(layout.DOMAINS / corpus.domain / "cleanup.yaml")
    cleanup = read_cleanup(layout.DOMAINS / corpus.domain)
    rows, dropped = ingest(corpus, cleanup)
    log.info("%s: %d questions; dropped: %s", stage.name, len(rows), dropped or "none")

    official = {}
    if folder.parent == layout.RAW and folder.name in stage.params.get("downloads"):
        official = stage.params.load(Download, "downloads", folder.name).files
    report = {
        "split": corpus.split,
        "cleaned": bool(cleanup.replacements),
        "dropped": dropped,
        "official": {
            role: name in official and is_official(folder / name, official[name].checksum)
            for role, name in corpus.files.items()
        },
    }
    tables.write_rows(layout.INGESTED / stage.name / "corpus.parquet", tables.CORPUS, rows)
    write_json(layout.INGESTED / stage.name / "origin.json", report)


if __name__ == "__main__":
    run_stage(main)
