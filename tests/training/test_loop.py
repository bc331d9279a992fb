from random import Random

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from qgcore.batching.buckets import shuffled_batches, without_outliers
from qgcore.errors import QgError
from qgcore.training.loop import Checkpointing, learning_rate
from tests.builders import EXAMPLES, example, recurrent_learner, trainer


def fit(tmp_path, **changes):
    learner = recurrent_learner()
    loop = trainer(learner, batch_size=2, learning_rate=0.05, **changes)
    items = [learner.prepare(one) for one in EXAMPLES]
    curve = loop.fit(items[:3], items[3:], Checkpointing(tmp_path / "checkpoint", 1000))
    return curve, loop.dev_losses(items[3:])[0]


def test_training_stops_early_and_keeps_the_best_weights(tmp_path):
    curve, final = fit(tmp_path, epochs=200, patience=3)
    losses = [point["dev_loss"] for point in curve]
    assert len(curve) == losses.index(min(losses)) + 4 < 200
    assert final == pytest.approx(min(losses), abs=1e-4)


def test_a_step_budget_replaces_the_epochs(tmp_path):
    curve, _ = fit(tmp_path, epochs=1, max_steps=7, evaluate_every=3, patience=None)
    assert [point["step"] for point in curve] == [3, 6, 7]


def test_the_rate_warms_up_and_then_falls():
    loop = trainer(recurrent_learner(), learning_rate=1.0, warmup=0.2, schedule="linear").settings
    rates = [learning_rate(loop, step, 10) for step in range(10)]
    assert rates == pytest.approx([0.5, 1, 1, 0.875, 0.75, 0.625, 0.5, 0.375, 0.25, 0.125])


def test_divergence_is_an_error_not_a_saved_model():
    learner = recurrent_learner()
    learner.network.output.bias.data[0] = float("nan")
    with pytest.raises(QgError, match="learning_rate"):
        trainer(learner).step([learner.prepare(EXAMPLES[0])], 0.1)


def test_a_batch_split_around_an_outlier_gives_the_whole_batchs_gradient():
    learner = recurrent_learner()
    long = example("The mill ground wheat . " * 40, "What did the mill grind?", answer="wheat")
    items = [learner.prepare(one) for one in [*EXAMPLES, long]]
    assert len(without_outliers([len(item.source) for item in items])) == 2
    (learner(items, False).loss / sum(item.tokens for item in items)).backward()
    whole = learner.network.from_hidden.grad.flatten().tolist()
    trainer(learner, clip_norm=1e9).step(items, 0.0)
    assert learner.network.from_hidden.grad.flatten().tolist() == pytest.approx(whole, abs=1e-6)


def gradient(learner, **changes):
    weights = {"c1": 0.5, "c2": 0.5, "c3": 0.5}
    loop = trainer(learner, ["mill"], {"what": 1.0}, weights, clip_norm=1e9, **changes)
    loop.step([learner.prepare(one) for one in EXAMPLES], 0.0)
    return torch.cat([weight.grad.flatten() for weight in loop.state.weights.values()])


def test_bfloat16_gives_nearly_float32s_gradient():
    learner = recurrent_learner(hidden_size=256)
    plain, mixed = gradient(learner), gradient(learner, bfloat16=True)
    assert 0 < (mixed - plain).norm() < 0.02 * plain.norm()


def test_a_small_model_trains_in_float32_on_any_cpu():
    learner = recurrent_learner()
    assert gradient(learner).equal(gradient(learner, bfloat16=True))


@settings(max_examples=50, deadline=None, derandomize=True, database=None)
@given(st.lists(st.tuples(st.integers(1, 900), st.integers(1, 30))), st.integers(1, 9))
def test_batches_hold_each_example_once(lengths, size):
    batches = shuffled_batches(lengths, size, Random(0))
    assert len(batches) == -(-len(lengths) // size)
    for groups in (batches, without_outliers([length for length, _ in lengths])):
        assert sorted(index for group in groups for index in group) == list(range(len(lengths)))
