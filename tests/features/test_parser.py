"""The tuned parser against spaCy as it comes."""

import spacy

from qgcore.documents.reading import read_file
from qgcore.features.parser import _as_data, shared_parser
from qgcore.features.pipelines import pipeline_folder
from tests.builders import ROOT, language


def test_the_parse_equals_the_whole_pipelines_one_text_at_a_time():
    document = read_file(ROOT / "data/sample/documents/lighthouse.md")
    texts = [passage.text for passage in document.passages] * 3
    plain = spacy.load(pipeline_folder(language().pipeline))
    assert list(shared_parser(language()).parse(texts)) == [_as_data(plain(t)) for t in texts]
