"""Look up pretrained vectors for the train split's words, so that training needs no spaCy."""

from collections import Counter

from qgcore import layout, tables
from qgcore.config.data import Corpus
from qgcore.features.vectors import word_vectors
from qgcore.prepared import read_split
from qgcore.stages.runner import Stage, run_stage


def main(stage: Stage) -> None:
    source = stage.params.load(Corpus, "corpora", stage.name).vectors
    vectors = {}
    if source:
        spellings: Counter[str] = Counter()
        for passage, rows in read_split(stage.reads(layout.FEATURES / stage.name), "train"):
            spellings.update(passage.words)
            spellings.update(word for row in rows for word in row["words"])
        vectors = word_vectors(source, spellings)
    rows = [{"word": word, "vector": vector} for word, vector in vectors.items()]
    tables.write_rows(layout.VECTORS / f"{stage.name}.parquet", tables.VECTORS, rows)


if __name__ == "__main__":
    run_stage(main)
