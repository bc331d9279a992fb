"""Parse a corpus with spaCy and label its auxiliary words."""

import logging

from qgcore import layout
from qgcore.config.data import Corpus, Features
from qgcore.domain import Language, read_cleanup, read_entities
from qgcore.features.extract import extract_features
from qgcore.files import read_json, write_json
from qgcore.stages.runner import Stage, run_stage

log = logging.getLogger("qgcore")


def main(stage: Stage) -> None:
    corpus = stage.params.load(Corpus, "corpora", stage.name)
    domain = stage.reads(layout.DOMAINS / corpus.domain)
    language = Language(
        pipeline=stage.params.load(Features, "features").pipeline,
        entities=read_entities(domain),
        cleanup=read_cleanup(domain),
    )
    ingested, folder = stage.reads(layout.INGESTED / stage.name), layout.FEATURES / stage.name
    statistics = extract_features(
        ingested / "corpus.parquet", folder, language, corpus.aux_required, stage.compute
    )
    for split, figures in statistics.items():
        log.info("%s %s: %s", stage.name, split, figures)
    origin = read_json(ingested / "origin.json")
    write_json(folder / "language.json", language.model_dump())
    write_json(folder / "origin.json", origin)
    write_json(
        layout.CORPUS_REPORTS / f"{stage.name}.json", statistics | {"dropped": origin["dropped"]}
    )


if __name__ == "__main__":
    run_stage(main)
