import pytest

from benchmarks.race import Contender, race
from qgcore.features.pipelines import pipeline_folder
from tests.builders import FIGURE_1, ROOT, language


def test_a_contender_reports_its_rounds_and_a_broken_one_its_error(monkeypatch):
    monkeypatch.chdir(ROOT)
    job = {"pipeline": str(pipeline_folder(language().pipeline)), "rows": [{"passage": FIGURE_1}]}
    (result,) = race([Contender("spaCy", "spacy_pipe.features")], job, rounds=3)
    assert 0 < result["lowest"] <= result["rate"] <= result["highest"]
    assert result["peak_mb"] > 50
    with pytest.raises(SystemExit, match=r"(?s)absent failed.*No module named"):
        race([Contender("absent", "absent.features")], job, rounds=1)
