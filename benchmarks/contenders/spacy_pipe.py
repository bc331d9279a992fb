"""spaCy's whole pipeline over the distinct passages, in one process."""

import spacy

from benchmarks.worker import Job, Round


def features(job: Job) -> Round:
    """Its model is loaded before the clock starts. An eighth of the job takes it long enough."""
    nlp = spacy.load(job["pipeline"])
    passages = list(dict.fromkeys(row["passage"] for row in job["rows"]))[::8]
    nlp(passages[0])
    return lambda: sum(1 for _ in nlp.pipe(passages))
