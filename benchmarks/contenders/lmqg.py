"""lmqg's `generate_q`, from whole paragraphs and their answers."""

import spacy
from lmqg import TransformersQG, language_model

from benchmarks.worker import Job, Round

_INPUTS = 4


def generation(job: Job) -> Round:
    # lmqg would test its connection on google.com, and load a spaCy model that this never uses.
    language_model.internet_connection = lambda: False
    spacy.load = lambda _: spacy.blank("en")
    decode = job["decode"]
    model = TransformersQG(
        job["merged"],
        max_length_output=decode["max_tokens"],
        model_ae="ner",
        add_prefix=True,
        is_qg=True,
        skip_overflow_error=True,
    )
    # It pads every input to 512 pieces, so a few inputs cost what any others would.
    step = len(job["answers"]) // _INPUTS
    paragraphs, answers = job["paragraphs"][::step], job["answers"][::step]
    model.generate_q(paragraphs[:1], answers[:1], num_beams=1)
    return lambda: len(model.generate_q(paragraphs, answers, num_beams=decode["beam"]))
