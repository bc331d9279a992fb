"""Mine itemsets and rules from the train passages, and choose C3's itemset."""

import logging

from qgcore import layout, tables
from qgcore.config.data import Corpus, Mining
from qgcore.files import write_json
from qgcore.mining.choice import choose_itemset
from qgcore.mining.itemsets import mine
from qgcore.prepared import read_split
from qgcore.stages.runner import Stage, run_stage

log = logging.getLogger("qgcore")


def main(stage: Stage) -> None:
    domain = stage.params.load(Corpus, "corpora", stage.name).domain
    mining = stage.params.load(Mining, "mining", domain)
    passages, questions = [], []
    for passage, rows in read_split(stage.reads(layout.FEATURES / stage.name), "train"):
        words = enumerate(passage.words)
        passages.append({word.lower() for token, word in words if passage.is_content(token)})
        for row in rows:
            tokens = [word.lower() for word in row["words"]]
            # A question with "personal information" also holds "information".
            questions.append({*tokens, *" ".join(tokens).split()})

    # In a small corpus one passage would reach the support, and all its words be frequent.
    support = max(mining.support, mining.min_passages / max(len(passages), mining.min_passages))
    mined = mine(passages, support, mining.confidence, mining.max_length, mining.memory_mb)
    itemset = choose_itemset(mined, questions, mining.itemset)
    log.info("%d itemsets, %d rules; C3 rewards %s", len(mined.itemsets), len(mined.rules), itemset)
    folder = layout.MINED / stage.name
    tables.write_rows(
        folder / "itemsets.parquet", tables.ITEMSETS, mined.itemsets.to_dict("records")
    )
    tables.write_rows(folder / "rules.parquet", tables.RULES, mined.rules.to_dict("records"))
    write_json(folder / "itemset.json", itemset)


if __name__ == "__main__":
    run_stage(main)
