from random import Random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from qgcore.scoring.diversity import diversity
from qgcore.scoring.metrics import score_questions
from qgcore.scoring.significance import Estimate, bootstrap, holm, mean_difference

RNG = Random(0)
REFERENCES = [" ".join(RNG.choices("abcdefghijklmnop", k=8)) for _ in range(120)]
PASSAGES = [str(number // 2) for number in range(120)]


def noisy(rate, seed):
    rng = Random(seed)
    return [" ".join("x" if rng.random() < rate else w for w in r.split()) for r in REFERENCES]


def test_the_point_estimates_are_the_scorers_and_lie_inside_their_intervals():
    predictions = noisy(0.3, 1)
    scores = score_questions(predictions, REFERENCES, meteor=False)
    for metric, estimate in bootstrap(predictions, REFERENCES, PASSAGES).items():
        assert round(estimate.value, 2) == scores[metric]
        assert estimate.interval[0] < estimate.value < estimate.interval[1]


def test_copies_of_a_passages_questions_do_not_narrow_the_interval():
    predictions = noisy(0.3, 1)
    once = bootstrap(predictions, REFERENCES, PASSAGES)["bleu4"]
    repeated = bootstrap(predictions * 5, REFERENCES * 5, PASSAGES * 5)["bleu4"]
    assert repeated.interval == pytest.approx(once.interval)


def test_pairing_finds_a_small_steady_gain_that_separate_intervals_hide():
    worse = noisy(0.4, 1)
    better = [
        r if n % 12 == 0 else p for n, (p, r) in enumerate(zip(worse, REFERENCES, strict=True))
    ]
    first, second = (bootstrap(one, REFERENCES, PASSAGES)["rouge_l"] for one in (better, worse))
    assert first.interval[0] < second.interval[1]
    assert (first - second).p_value == (second - first).p_value < 0.01
    assert (first - first).p_value == 1


def test_equally_good_models_seldom_differ():
    runs = [bootstrap(noisy(0.3, seed), REFERENCES, PASSAGES)["bleu4"] for seed in range(14)]
    p_values = [(one - other).p_value for n, one in enumerate(runs) for other in runs[:n]]
    assert np.mean(np.array(p_values) < 0.05) < 0.15
    assert 0.3 < np.mean(p_values) < 0.7


def test_seeds_that_disagree_widen_the_interval():
    def seeds(*values):
        return [Estimate(value, np.full(2000, value)) for value in values]

    steady, shaky = (mean_difference(seeds(*v), seeds(0.0)) for v in ([1.0] * 3, [-2.0, 1.0, 4.0]))
    assert steady.value == shaky.value == 1
    assert steady.p_value < 0.001 < 0.2 < shaky.p_value


def test_holm_on_a_known_case():
    assert holm([0.01, 0.04, 0.03, 0.005]) == pytest.approx([0.03, 0.06, 0.06, 0.02])


@settings(derandomize=True)
@given(st.lists(st.floats(0, 1), max_size=8))
def test_holm_lies_between_no_correction_and_bonferronis(p_values):
    for p, corrected in zip(p_values, holm(p_values), strict=True):
        assert p <= corrected <= min(1, len(p_values) * p)


def test_question_words_and_collapse():
    asked = ["In what year?", "Do you know who?", "Who's there?", "To whom?", "Name it."]
    shares = {word: share for word, share in diversity(asked).question_words.items() if share}
    assert shares == {"what": 20, "yes/no": 20, "who": 40, "other": 20}
    varied, few = diversity(REFERENCES), diversity(asked * 20 + REFERENCES[:20])
    assert few.has_collapsed(varied)
    assert not varied.has_collapsed(varied) and not few.has_collapsed(few)
