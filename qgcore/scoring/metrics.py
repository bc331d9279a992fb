"""All reference-based scores of a set of questions."""

import logging
import shutil
import unicodedata
from collections.abc import Sequence
from statistics import fmean

from qgcore.errors import QgError
from qgcore.overlap import tokenize
from qgcore.scoring.bleu import ORDERS, bleu, bleu_counts
from qgcore.scoring.meteor import corpus_meteor
from qgcore.scoring.rouge import rouge_l

logger = logging.getLogger(__name__)

_METRICS = (
    "lower-cased 13a tokens on both sides; "
    "sacreBLEU corpus BLEU (exp smoothing); coco-caption METEOR 1.5 (-l en -norm) "
    "and ROUGE-L (beta 1.2)"
)
PROTOCOL = f"one reference a question; {_METRICS}"
QG_BENCH_PROTOCOL = (
    f"QG-Bench: each sentence's first prediction against all its references; {_METRICS}"
)
TITLES = {f"bleu{n}": f"BLEU-{n}" for n in ORDERS} | {"meteor": "METEOR", "rouge_l": "ROUGE-L"}


def _sentence_key(sentence: str) -> tuple[str, ...]:
    """Copies of a sentence may differ in case, spacing or Unicode form."""
    return tuple(unicodedata.normalize("NFC", sentence).lower().split())


def score_questions(
    predictions: Sequence[str],
    references: Sequence[str],
    *,
    meteor: bool = True,
    sentences: Sequence[str] | None = None,
) -> dict[str, float | int]:
    """`bleu1` to `bleu4`, `meteor` and `rouge_l` in 0..100, and `distinct_questions`.

    `meteor` is left out when it is switched off or there is no Java. Predictions that differ
    only in case or spacing count as one question. Giving each question's source sentence
    selects QG-Bench's protocol.
    """
    for name, given in (("reference", references), ("sentence", sentences)):
        if given is not None and len(given) != len(predictions):
            raise QgError(
                f"There are {len(predictions)} predictions but {len(given)} {name}s. "
                f"Give one {name} for each prediction."
            )
    if len(predictions) == 0:
        raise QgError("There are no questions to score.")
    keys = range(len(predictions)) if sentences is None else map(_sentence_key, sentences)
    groups: dict[object, list[int]] = {}
    for number, key in enumerate(keys):
        groups.setdefault(key, []).append(number)
    predicted = [tokenize(predictions[group[0]]) for group in groups.values()]
    expected = [[tokenize(references[number]) for number in group] for group in groups.values()]

    counts = [sum(column) for column in zip(*map(bleu_counts, predicted, expected), strict=True)]
    scores = {f"bleu{order}": bleu(counts, order) for order in ORDERS}
    if meteor and shutil.which("java"):
        scores["meteor"] = 100 * corpus_meteor(predicted, expected)
    elif meteor:
        logger.warning("METEOR is left out: it needs Java, and there is no `java` on PATH.")
    scores["rouge_l"] = 100 * fmean(map(rouge_l, predicted, expected))
    return {name: round(score, 2) for name, score in scores.items()} | {
        "distinct_questions": len({tuple(tokens) for tokens in predicted})
    }
