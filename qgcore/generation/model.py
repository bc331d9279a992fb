"""A trained model, loaded and ready to ask."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from hashlib import file_digest
from pathlib import Path
from threading import Lock

from qgcore.config.params import validate
from qgcore.decoding.generator import DECODE_FILE, Candidate, Generator, load_generator
from qgcore.decoding.settings import decode_schema
from qgcore.domain import Span
from qgcore.errors import QgError
from qgcore.examples import Parsed, Source
from qgcore.files import read_json
from qgcore.generation.names import invents_a_name
from qgcore.generation.spans import check_passage, find_answer, find_auxiliary
from qgcore.models.locate import SHIPPED, model_folder
from qgcore.models.stored import DESCRIPTION_FILE, TENSORS_FILE, read_description

log = logging.getLogger(__name__)
# A spaCy pipeline adds to its string store as it runs, and models share pipelines.
_PARSING = Lock()
_ASK_CANDIDATES = 8


@dataclass(frozen=True)
class Request:
    """One question to ask about a parsed passage. `aux` are token numbers."""

    passage: Parsed
    answer: Span | None = None
    aux: Sequence[int] = ()


class Model:
    """`name` is 'shipped', a run in this workspace, or a model folder. Safe across threads."""

    def __init__(self, name: str | Path = SHIPPED, device: str = "auto") -> None:
        self.folder, self.device = model_folder(name), device
        self.description = read_description(self.folder / "weights")
        self.view = self.description.view
        schema, path = decode_schema(self.description.family), self.folder / DECODE_FILE
        self.decode = validate(schema, read_json(path), f"{path}: top")

    @cached_property
    def generator(self) -> Generator:
        return load_generator(self.folder / "weights", self.description, self.decode, self.device)

    @cached_property
    def fingerprint(self) -> str:
        """Changes whenever the weights or the decoding settings do."""
        digests = []
        for name in (f"weights/{DESCRIPTION_FILE}", f"weights/{TENSORS_FILE}", DECODE_FILE):
            with (self.folder / name).open("rb") as file:
                digests.append(file_digest(file, "sha256").hexdigest()[:12])
        return "".join(digests)

    def parse(self, texts: Sequence[str]) -> list[Parsed]:
        from qgcore.features.parser import shared_parser

        with _PARSING:
            return list(shared_parser(self.description.language).parse(texts))

    def _sources(self, requests: Sequence[Request]) -> list[Source]:
        """The inputs, cleaned as the model's training data was."""
        cleanup = self.description.language.cleanup
        texts = {request.passage.text for request in requests}
        cleaned = sorted(new for text in texts if (new := cleanup.apply(text)[0]) != text)
        parsed = dict(zip(cleaned, self.parse(cleaned), strict=True))
        sources = []
        for request in requests:
            passage, answer, aux = request.passage, request.answer, request.aux
            spans = [answer or (0, 0), *((passage.starts[t], passage.ends[t]) for t in aux)]
            text, (moved, *aux_spans) = cleanup.apply(passage.text, spans)
            if text != passage.text:
                passage, answer = parsed[text], moved if answer else None
                aux = [token for span in aux_spans for token in passage.covering(span)]
            sources.append(passage.source(self.view, answer, aux))
        return sources

    def propose(self, requests: Sequence[Request], count: int = 1) -> list[list[Candidate]]:
        """For each request up to `count` unchecked questions, best first."""
        return self.generator.propose(self._sources(requests), count) if requests else []

    def ask_spans(self, passage: str, answer: Span | None, aux: Sequence[Span] = ()) -> Candidate:
        """The question for controls given as (start, end) character offsets."""
        check_passage(passage)
        for start, end in [*aux, *([answer] if answer else [])]:
            if not (0 <= start < end <= len(passage) and passage[start:end].strip()):
                raise QgError(f"Characters {start} to {end} hold no word of the passage.")
        if answer is None and not self.view.passage_only:
            raise QgError("This model needs an answer to ask about.")
        for control, given in (("answer", answer), ("aux", aux)):
            if given and control not in self.view.controls:
                log.warning("This model was trained without the %s control.", control)
        (parsed,) = self.parse([passage])
        inside = parsed.covering(answer) if answer else range(0)
        tokens = [token for span in aux for token in parsed.covering(span) if token not in inside]
        count = 1 if self.view.passage_only else _ASK_CANDIDATES
        (found,) = self.propose([Request(parsed, answer, tokens)], count)
        return min(found, key=lambda candidate: invents_a_name(candidate.text, passage))

    def ask(
        self,
        passage: str,
        answer: str | None = None,
        aux: Sequence[str] = (),
        answer_start: int | None = None,
    ) -> str:
        """The question whose answer is `answer`, built around the auxiliary words."""
        check_passage(passage)
        span = None if answer is None else find_answer(passage, answer, answer_start)
        phrases = [aux] if isinstance(aux, str) else aux
        aux_spans = [find_auxiliary(passage, words, span or (0, 0)) for words in phrases]
        return self.ask_spans(passage, span, aux_spans).text
