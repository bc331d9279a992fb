"""Score a model on the dev examples that a run was scored on, with the same auxiliary words."""

import sys
from pathlib import Path
from typing import Any

from qgcore import layout
from qgcore.batching.buckets import sorted_batches
from qgcore.config.compute import Compute
from qgcore.config.params import Params, validate
from qgcore.decoding.generator import DECODE_FILE, load_generator
from qgcore.decoding.settings import decode_schema
from qgcore.errors import QgError
from qgcore.files import read_json, write_json
from qgcore.models.stored import read_description
from qgcore.prepared import read_split, spread
from qgcore.scoring.metrics import score_questions
from qgcore.selection.auxiliary import auxiliary_from

_CHUNK = 512


def dev_scores(model: Path, run: str) -> dict[str, Any]:
    signature = read_json(layout.METRICS / f"{run}.json")["signature"]
    features = layout.FEATURES / signature["tested_on"]["corpus"]
    found = [(p, row) for p, rows in read_split(features, "dev") for row in rows if row["scored"]]
    description = read_description(model / "weights")
    sources, references = [], []
    for passage, row in spread(found, signature["examples"]["dev"]):
        answer = (row["answer_start"], row["answer_end"])
        aux = auxiliary_from(signature["aux"], passage, answer, row["aux"])
        sources.append(passage.source(description.view, answer, aux))
        references.append(row["question"])

    path, device = model / DECODE_FILE, Params().load(Compute, "compute").device
    decode = validate(decode_schema(description.family), read_json(path), f"{path}: top")
    generator = load_generator(model / "weights", description, decode, device)
    questions = [""] * len(sources)
    for batch in sorted_batches([len(source.text) for source in sources], _CHUNK):
        for n, best in zip(batch, generator.propose([sources[n] for n in batch], 1), strict=True):
            questions[n] = best[0].text
    return score_questions(questions, references, meteor=False)


if __name__ == "__main__":
    model_folder, run_name, result_file = sys.argv[1:]
    try:
        write_json(Path(result_file), dev_scores(Path(model_folder), run_name))
    except QgError as error:
        sys.exit(f"Error: {error}")
