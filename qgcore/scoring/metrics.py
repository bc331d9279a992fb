"""All reference-based scores of a set of questions, under one protocol."""

import logging
import shutil
from collections.abc import Sequence
from statistics import fmean

from qgcore.errors import QgError
from qgcore.overlap import tokenize
from qgcore.scoring.bleu import bleu_by_order
from qgcore.scoring.meteor import corpus_meteor
from qgcore.scoring.rouge import rouge_l

logger = logging.getLogger(__name__)

PROTOCOL = (
    "one reference a question; lower-cased 13a tokens on both sides; "
    "sacreBLEU corpus BLEU (exp smoothing); coco-caption METEOR 1.5 (-l en -norm) "
    "and ROUGE-L (beta 1.2)"
)


def score_questions(
    predictions: Sequence[str], references: Sequence[str], *, meteor: bool = True
) -> dict[str, float | int]:
    """`bleu1` to `bleu4`, `meteor` and `rouge_l` in 0..100, and `distinct_questions`.

    `meteor` is left out when it is switched off or there is no Java. Predictions that differ
    only in case or spacing count as one question.
    """
    if len(predictions) != len(references):
        raise QgError(
            f"There are {len(predictions)} predictions but {len(references)} references. "
            "Give one reference for each prediction."
        )
    if len(predictions) == 0:
        raise QgError("There are no questions to score.")
    predicted = [tokenize(text) for text in predictions]
    expected = [tokenize(text) for text in references]

    scores = {f"bleu{order}": bleu for order, bleu in bleu_by_order(predicted, expected).items()}
    if meteor and shutil.which("java"):
        scores["meteor"] = 100 * corpus_meteor(predicted, expected)
    elif meteor:
        logger.warning("METEOR is left out: it needs Java, and there is no `java` on PATH.")
    scores["rouge_l"] = 100 * fmean(map(rouge_l, predicted, expected))
    return {name: round(score, 2) for name, score in scores.items()} | {
        "distinct_questions": len({tuple(tokens) for tokens in predicted})
    }
