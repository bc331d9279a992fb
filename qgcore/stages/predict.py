"""Decode the dev and test splits for a run or an evaluation."""

from typing import Any

from tqdm import tqdm

from qgcore import layout, tables
from qgcore.batching.buckets import chunks
from qgcore.config.runs import AuxSource, Evaluation, Run, View, resolve
from qgcore.decoding.generator import DECODE_FILE, load_generator
from qgcore.decoding.settings import decode_schema
from qgcore.errors import QgError
from qgcore.examples import Parsed, Source
from qgcore.files import read_json, write_json
from qgcore.models.stored import read_description
from qgcore.prepared import read_split, spread
from qgcore.selection.auxiliary import auxiliary_from
from qgcore.stages.runner import Stage, run_stage

_CHUNK = 512


def _source(passage: Parsed, row: dict[str, Any], view: View, aux: AuxSource) -> Source:
    answer = (row["answer_start"], row["answer_end"])
    return passage.source(view, answer, auxiliary_from(aux, passage, answer, row["aux"]))


def main(stage: Stage) -> None:
    is_run = stage.name in (stage.params.values.get("runs") or {})
    keys = ("runs" if is_run else "evaluations", stage.name)
    row = stage.params.load(Run, *keys) if is_run else stage.params.load(Evaluation, *keys)
    decode = resolve(stage.params, decode_schema(row.family), row, "decode", keys)
    weights = stage.reads(layout.MODELS / getattr(row, "run", stage.name) / "weights")
    features = stage.reads(layout.FEATURES / row.corpus)
    description = read_description(weights)
    if description.family != row.family:
        raise QgError(f"{stage.params.place(*keys, 'family')} must be {description.family}.")
    view = description.view

    rows: list[tuple[Parsed, dict[str, Any]]] = []
    for split, limit in (("dev", decode.dev_limit), ("test", None)):
        found = [(p, r) for p, group in read_split(features, split) for r in group if r["scored"]]
        rows += spread(found, limit)
    # A passage-only model gives one question for a passage, however many references it has.
    inputs = [r["passage_id"] if view.passage_only else n for n, (_, r) in enumerate(rows)]
    distinct = dict(zip(inputs, rows, strict=True))
    sources = {key: _source(*pair, view, decode.aux) for key, pair in distinct.items()}

    generator = load_generator(weights, description, decode, stage.compute.device)
    questions = {}
    by_length = sorted(sources, key=lambda key: len(sources[key].text))
    with tqdm(total=len(sources), desc="predict", unit=" inputs") as progress:
        for chunk in chunks(by_length, _CHUNK):
            proposed = generator.propose([sources[key] for key in chunk], 1)
            questions.update({key: best[0].text for key, best in zip(chunk, proposed, strict=True)})
            progress.update(len(chunk))

    predictions = [
        r
        | {
            "prediction": questions[key],
            "reference": r["question"],
            "entities": sources[key].mentions(),
        }
        for key, (_, r) in zip(inputs, rows, strict=True)
    ]
    folder = layout.PREDICTIONS / stage.name
    tables.write_rows(folder / "predictions.parquet", tables.PREDICTIONS, predictions)
    origin = {
        "aux": decode.aux if "aux" in view.controls else "none",
        "trained_on": description.trained_on,
        "tested_on": {"corpus": row.corpus, **read_json(features / "origin.json")},
    }
    write_json(folder / "origin.json", origin)
    if is_run:
        write_json(weights.parent / DECODE_FILE, decode.model_dump())


if __name__ == "__main__":
    run_stage(main)
