"""Train a run's model from prepared Parquet."""

import shutil
from importlib import import_module
from pathlib import Path

import torch
from safetensors.torch import save

from qgcore import layout, tables
from qgcore.config.runs import Run, Train, resolve
from qgcore.errors import QgError
from qgcore.files import atomic_path, read_json, write_json, write_text
from qgcore.models import stored
from qgcore.models.base import Learner, Resources
from qgcore.objectives.objective import Objective
from qgcore.prepared import read_examples, read_language, spread
from qgcore.stages.runner import Stage, run_stage
from qgcore.training.devices import placed, run_under_torchrun
from qgcore.training.loop import Checkpointing, Trainer

_CURVE_COLUMNS = ("step", "epoch", "train_loss", "dev_loss", "dev_objective")


def read_vectors(path: Path) -> dict[str, torch.Tensor]:
    table = tables.open_table(path).read()
    if not table.num_rows:
        return {}
    matrix = torch.tensor(table["vector"].combine_chunks().flatten().to_numpy())
    return dict(zip(table["word"].to_pylist(), matrix.view(table.num_rows, -1), strict=True))


def main(stage: Stage) -> None:
    keys, compute = ("runs", stage.name), stage.compute
    run = stage.params.load(Run, *keys)
    model = resolve(stage.params, stored.settings_schema(run.family), run, "model", keys)
    settings = resolve(stage.params, Train, run, "train", keys)
    if compute.train_processes > 1 and not torch.distributed.is_torchelastic_launched():
        run_under_torchrun(["-m", "qgcore.stages.train", stage.name], compute.train_processes)
        return

    features = stage.reads(layout.FEATURES / run.corpus)
    vectors = stage.reads(layout.VECTORS / f"{run.corpus}.parquet")
    itemset = read_json(stage.reads(layout.MINED / run.corpus / "itemset.json"))
    language = read_language(features)
    objective = Objective(settings.constraints, language.entities.phrases, itemset)
    train, dev = (
        read_examples(features, split, model, settings.drop_without_aux)
        for split in ("train", "dev")
    )
    if not (train and dev):
        raise QgError(
            f"{stage.params.place('corpora', run.corpus)} gives {len(train)} train and {len(dev)} "
            "dev examples, and training needs both. `split: by-passage` divides a single file."
        )

    torch.manual_seed(settings.seed)
    build = import_module(f"qgcore.models.{run.family}.learner").build
    learner: Learner = build(model, Resources(train, lambda: read_vectors(vectors)))
    scratch, curve = layout.CHECKPOINTS / stage.name, []
    with placed(compute.device, compute.mixed_precision) as placement:
        # Baselines have nothing to fit.
        if any(weight.requires_grad for weight in learner.parameters()):
            curve = Trainer(learner, objective, settings, placement).fit(
                [learner.prepare(example) for example in train],
                [learner.prepare(example) for example in spread(dev, settings.dev_limit)],
                Checkpointing(
                    scratch / f"{stage.fingerprint()}.safetensors", compute.checkpoint_seconds
                ),
            )
    if placement.rank:
        return

    tensors, details = learner.cpu().stored()
    description = stored.Description(
        format=stored.FORMAT,
        family=run.family,
        model=model.model_dump(),
        language=language,
        trained_on={
            "corpus": run.corpus,
            "questions": sum(len(example.questions) for example in train),
            "official": read_json(features / "origin.json")["official"],
        },
        details=details,
    )
    weights = layout.MODELS / stage.name / "weights"
    with atomic_path(weights) as partial:
        write_json(partial / stored.DESCRIPTION_FILE, description.model_dump())
        (partial / stored.TENSORS_FILE).write_bytes(save(tensors))
        shutil.rmtree(weights, ignore_errors=True)
    rows = [_CURVE_COLUMNS, *([str(point[name]) for name in _CURVE_COLUMNS] for point in curve)]
    write_text(layout.CURVES / f"{stage.name}.csv", "".join(",".join(row) + "\n" for row in rows))
    shutil.rmtree(scratch, ignore_errors=True)


if __name__ == "__main__":
    run_stage(main)
