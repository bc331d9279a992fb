"""spaCy's analysis of a text, as plain data."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import accumulate
from typing import Any

import spacy
from spacy.matcher import PhraseMatcher
from spacy.pipeline import AttributeRuler
from spacy.tokens import Doc, Span
from spacy.util import filter_spans, minibatch
from thinc.api import use_ops
from threadpoolctl import ThreadpoolController

from qgcore.domain import Language
from qgcore.examples import Parsed
from qgcore.features.pipelines import pipeline_folder

# Small batches keep the networks' activations in the processor's cache.
_BATCH_SIZE = 16


def _drop_unread_rules(nlp: spacy.Language) -> None:
    """Rules that set only lemmas and morphology take time at every token, and none is read."""
    for _, ruler in nlp.pipeline:
        if isinstance(ruler, AttributeRuler):
            rules: list[Any] = ruler.patterns
            kept = [rule for rule in rules if set(rule["attrs"]) - {"LEMMA", "MORPH"}]
            ruler.clear()
            ruler.add_patterns(kept)


class Parser:
    def __init__(self, language: Language) -> None:
        unused = ["lemmatizer", "senter", *([] if language.entities.statistical else ["ner"])]
        # NumPy's matrix products are faster than those of the BLIS build that thinc brings.
        with use_ops("numpy", use_blis=False):
            self._nlp = spacy.load(pipeline_folder(language.pipeline), exclude=unused)
        _drop_unread_rules(self._nlp)
        self._threads = ThreadpoolController()
        self._matcher = PhraseMatcher(self._nlp.vocab, attr="LOWER")
        for label, phrases in language.entities.patterns.items():
            self._matcher.add(label, [self._nlp.make_doc(phrase) for phrase in phrases])

    def _merge_domain_entities(self, doc: Doc) -> Doc:
        """Each match of the domain's patterns becomes an entity of one token."""
        if not len(self._matcher):
            return doc
        found = [Span(doc, start, end, label) for label, start, end in self._matcher(doc)]
        matches = filter_spans(found)
        taken = {token.i for match in matches for token in match}
        others = [span for span in doc.ents if taken.isdisjoint(range(span.start, span.end))]
        doc.set_ents([*matches, *others])
        with doc.retokenize() as retokenizer:
            for match in matches:
                if len(match) > 1:
                    retokenizer.merge(match)
        return doc

    def parse(self, texts: Iterable[str]) -> Iterator[Parsed]:
        for batch in minibatch(texts, _BATCH_SIZE):
            # The products are too small to share out, and idle threads would spin on other cores.
            with self._threads.limit(limits=1, user_api="blas"):
                docs = list(self._nlp.pipe(batch))
            yield from (_as_data(self._merge_domain_entities(doc)) for doc in docs)

    def tokenize(self, text: str) -> Parsed:
        """Tokens and domain entities alone, which is all that questions need."""
        return _as_data(self._merge_domain_entities(self._nlp.make_doc(text)))


def _as_data(doc: Doc) -> Parsed:
    kept = [not token.is_space for token in doc]
    # For each spaCy token, how many kept tokens come before it.
    number = list(accumulate(kept, initial=0))
    tokens = [token for token in doc if kept[token.i]]
    entities = [""] * len(tokens)
    for entity in doc.ents:
        for place in range(number[entity.start], number[entity.end]):
            entities[place] = f"{'B' if place == number[entity.start] else 'I'}-{entity.label_}"
    firsts = {number[token.i] for token in doc if token.is_sent_start}
    return Parsed(
        text=doc.text,
        starts=[token.idx for token in tokens],
        ends=[token.idx + len(token) for token in tokens],
        tags=[token.tag_ for token in tokens],
        entities=entities,
        pos=[token.pos_ for token in tokens],
        heads=[number[token.head.i if kept[token.head.i] else token.i] for token in tokens],
        relations=[token.dep_ for token in tokens],
        sentence_starts=sorted(firsts - {len(tokens)}),
    )


@lru_cache(maxsize=4)
def _cached_parser(language_json: str) -> Parser:
    return Parser(Language.model_validate_json(language_json))


def shared_parser(language: Language) -> Parser:
    """One parser for each language in a process, since loading takes about a second."""
    return _cached_parser(language.model_dump_json())
