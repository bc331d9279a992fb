"""qgcore beside its peers. Writes reports/benchmarks.json, and prints its table."""

import platform
import re
from argparse import ArgumentParser
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks import jobs
from benchmarks.race import Contender, race
from benchmarks.worker import Job
from qgcore.errors import QgError
from qgcore.files import read_json, write_json
from qgcore.shards import usable_cores

RESULTS = Path("reports/benchmarks.json")
_PRODUCTS = Contender("matrix products", "ours.product_rate")
_TRAINER = Contender("Seq2SeqTrainer", "hugging_face.training", 4, "peft")


@dataclass(frozen=True)
class Work:
    name: str
    unit: str
    job: Callable[[int], Job]
    size: int
    ours: str
    peers: list[Contender]


WORKS = {
    "cqg-training": Work(
        *("CQG training", "examples", jobs.cqg_training, 18, "ours.cqg_training"),
        [
            Contender("Joey NMT", "joey.training", 2, "joeynmt"),
            Contender("the textbook loop", "textbook.training", 8),
        ],
    ),
    "cqg-search": Work(
        *("CQG beam search", "inputs", jobs.cqg_search, 384, "ours.generation"),
        [Contender("Joey NMT", "joey.beam_search", 2, "joeynmt")],
    ),
    "t5-training": Work(
        *("T5 training on PolicyQA", "questions", partial(jobs.t5_training, "policyqa-t5-ner")),
        *(3, "ours.t5_training", [_TRAINER]),
    ),
    "t5-lora": Work(
        *("T5 LoRA training on SQuAD", "examples"),
        *(partial(jobs.t5_training, "squad-t5-controlled"), 4, "ours.t5_training"),
        [Contender("Seq2SeqTrainer with peft", _TRAINER.function, 2, "peft")],
    ),
    "t5-generation": Work(
        *("T5 generation", "inputs", jobs.t5_generation, 384, "ours.generation"),
        [
            Contender("transformers generate", "hugging_face.generation", 10),
            Contender("CTranslate2 int8", "ct2.generation", 1.5),
            Contender("lmqg generate_q", "lmqg.generation", 50, "lmqg"),
        ],
    ),
    "features": Work(
        *("spaCy features", "passages", jobs.features, 3072, "ours.features"),
        [Contender("nlp.pipe", "spacy_pipe.features", 2.5)],
    ),
}


def _machine() -> str:
    names = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return f"{usable_cores()} cores of {names[0] if names else platform.machine()}"


def measure(work: Work, quick: bool, rounds: int) -> list[dict[str, Any]]:
    peers = [peer for peer in work.peers if not (quick and peer.environment)]
    if not peers:
        return []
    products = [_PRODUCTS] if work.ours.endswith("training") else []
    field = [Contender("qgcore", work.ours), *peers, *products]
    ours, *others = race(field, work.job(work.size // 3 if quick else work.size), rounds)
    if products:
        peak = others.pop()["rate"]
        ours["product_share"] = round(ours["rate"] * ours.pop("operations_per_item") / peak, 2)
        ours["machine_gflops"] = round(peak / 1e9)
    return [
        {
            "work": work.name,
            "peer": peer.name,
            "ratio": round(ours["rate"] / theirs["rate"], 2),
            "target": peer.target,
            "unit": f"{work.unit} a second",
            "qgcore": ours,
            "theirs": theirs,
            "rounds": rounds,
            "machine": _machine(),
        }
        for peer, theirs in zip(peers, others, strict=True)
    ]


def table(results: list[dict[str, Any]]) -> str:
    def rate(side: dict[str, float]) -> str:
        return "{rate:.3g} ({lowest:.3g} to {highest:.3g})".format(**side)

    rows = [["Work", "Peer", "qgcore", "Peer", "Ratio", "Target", "Peak GB", "Product share"]]
    rows.append(["---"] * len(rows[0]))
    for one in results:
        sides, share = (one["qgcore"], one["theirs"]), one["qgcore"].get("product_share")
        rows.append(
            [
                *(f"{one['work']}, {one['unit']}", one["peer"], *map(rate, sides)),
                *(f"**{one['ratio']:.1f}**", f"{one['target']:g}"),
                " / ".join(f"{side['peak_mb'] / 1024:.1f}" for side in sides),
                f"{share:.0%}" if share else "",
            ]
        )
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def main() -> None:
    parser = ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument(
        "--quick", action="store_true", help="small jobs, no peer to install, no file"
    )
    parser.add_argument("--only", nargs="+", choices=WORKS, default=list(WORKS))
    parser.add_argument("--rounds", type=int, help="default: 3, or 2 when quick")
    arguments = parser.parse_args()
    rounds = arguments.rounds or (2 if arguments.quick else 3)
    results = []
    for key in arguments.only:
        results += measure(WORKS[key], arguments.quick, rounds)
    print(table(results))
    if not arguments.quick:
        earlier = read_json(RESULTS) if RESULTS.exists() else []
        latest = {(one["work"], one["peer"]): one for one in [*earlier, *results]}
        write_json(RESULTS, list(latest.values()))


if __name__ == "__main__":
    try:
        main()
    except QgError as error:
        raise SystemExit(f"Error: {error}") from error
