"""Tells other languages from English, and gives English the benefit of any doubt."""

import re
from functools import cache
from typing import Any

# Frequent in English and rare as words elsewhere, so no "a", "in", "is", "to", "we" or "was".
_ENGLISH_MARKER = re.compile(
    r"\b(?:the|and|that|with|this|these|from|which|you|your|our|their|they|are|were|have|has|been"
    r"|not|its|it|or|by|when|what|who|should|would|must|each|other|than|into|about|his|she)\b",
    re.IGNORECASE,
)
# Below this many bytes, names and jargon look like any language.
_MIN_BYTES = 24
_NO_LANGUAGE = "zxx"


def is_foreign(text: str) -> bool:
    sample = text[:1000]
    if len(sample.encode()) < _MIN_BYTES:
        return False
    # Nearly all English passes here, so an English document seldom waits for the model.
    if len(_ENGLISH_MARKER.findall(sample)) >= len(sample) / 150:
        return False
    ranking = _identifier().rank(sample)
    (likeliest, probability), english = ranking[0], dict(ranking)["en"]
    # Close relatives, such as Spanish and Galician, share out the probability between them.
    certain = english < 1e-5 or (english < 0.02 and probability > 0.9)
    return certain and likeliest != _NO_LANGUAGE


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
