"""The fast recurrent model against a literal reading of Cao et al.'s equations."""

import pytest
import torch

from qgcore.models.recurrent.sampled import sampled_log_probability
from qgcore.models.recurrent.settings import Model
from qgcore.models.recurrent.vocabulary import START, UNKNOWN, control_tags
from tests.builders import EXAMPLES, recurrent_learner


def cell_step(kind, projected, state, recurrent):
    """torch's own cell; the identity matrix passes the projected input through."""
    weights = (torch.eye(len(projected), dtype=projected.dtype), recurrent.T)
    if kind == "gru":
        return (torch.gru_cell(projected[None], state[0][None], *weights)[0],)
    return tuple(x[0] for x in torch.lstm_cell(projected[None], [s[None] for s in state], *weights))


def embed(net, ids):
    return net.words(torch.tensor([i if i < net.words.num_embeddings else UNKNOWN for i in ids]))


def first_state(kind, hidden):
    return (hidden,) if kind == "gru" else (hidden, torch.zeros_like(hidden))


def literal_encoding(net, item):
    """Equations 2 to 5, for one source."""
    kind, encoder = net.settings.cell, net.encoder
    tags = [table(torch.tensor(row)) for table, row in zip(net.tags, item.tags, strict=True)]
    v = torch.cat([embed(net, item.source), *tags], 1)
    directions, lasts = [], []
    for direction, recurrent in enumerate(encoder.recurrent):
        matrix = torch.cat([part[direction] for part in encoder.input])
        state, states = first_state(kind, v.new_zeros(len(recurrent))), []
        for v_t in v.flip(0) if direction else v:
            state = cell_step(kind, v_t @ matrix + encoder.bias[direction, 0], state, recurrent)
            states.append(state[0])
        directions.append(torch.stack(states[::-1] if direction else states))
        lasts.append(state[0])
    return torch.cat(directions, 1), net.bridge(torch.cat(lasts)).tanh()


def literal_loss(learner, item, target):
    """Equations 6 to 13, a word at a time, with P_f over the whole dynamic vocabulary."""
    net, settings = learner.network, learner.settings
    e, d_0 = literal_encoding(net, item)
    state, loss = first_state(settings.cell, d_0), 0
    c = e.new_zeros(e.shape[1] if settings.attention_size else 0)
    for previous, gold in zip([START, *target], target, strict=False):
        v = embed(net, [previous])[0]
        projected = net.from_word(v) + (c @ net.from_context if settings.attention_size else 0)
        state = cell_step(settings.cell, projected, state, net.from_hidden)
        d = state[0]
        if settings.attention_size:
            s = torch.stack([net.energy @ torch.tanh(d @ net.query + net.key(e_i)) for e_i in e])
            a = s.exp() / s.exp().sum()
            c = sum(a_i * e_i for a_i, e_i in zip(a, e, strict=True))
        p_final = dict(enumerate(net.output(net.readout(torch.cat([c, d, v]))).softmax(0)))
        if settings.copy_gate:
            g = net.gate(torch.cat([c, d])).sigmoid()[0]
            p_final = {word: (1 - g) * p for word, p in p_final.items()}
            for word, a_i in zip(item.source, a, strict=True):
                p_final[word] = p_final.get(word, 0) + g * a_i
        loss = loss - p_final.get(gold, p_final[UNKNOWN]).log()
    return loss


@pytest.mark.parametrize(
    "changes",
    [
        {"output_words": 5, "vocabulary": 12},
        {"output_words": None, "strategy": 1, "features": []},
        {"cell": "lstm", "copy_gate": False, "controls": [], "features": []},
        {"attention_size": None, "copy_gate": False, "bidirectional": False, "output_words": 6},
    ],
    ids=["cqg2-l", "cqg1", "nqg", "seq2seq"],
)
def test_loss_and_gradients_equal_the_literal_equations(changes):
    learner = recurrent_learner(**changes)
    items, weights = [learner.prepare(one) for one in EXAMPLES], list(learner.parameters())
    fast = learner(items, False).loss
    literal = sum(literal_loss(learner, item, target) for item in items for target in item.targets)
    torch.testing.assert_close(fast, literal)
    pairs = zip(
        torch.autograd.grad(fast, weights), torch.autograd.grad(literal, weights), strict=True
    )
    for ours, expected in pairs:
        torch.testing.assert_close(ours, expected, atol=2e-5, rtol=1e-4)


def test_the_sampled_softmax_has_the_whole_ones_denominator_on_average():
    torch.manual_seed(0)
    output, states, gold = torch.nn.Linear(4, 60), torch.randn(3, 4), torch.tensor([2, 41, 41])
    exact = output(states).log_softmax(1)[range(3), gold]
    torch.testing.assert_close(sampled_log_probability(states, output, gold, 120), exact)
    draws = torch.stack([sampled_log_probability(states, output, gold, 16) for _ in range(1500)])
    assert draws.std(0).min() > 0.02
    torch.testing.assert_close((-draws).exp().mean(0), (-exact).exp(), rtol=0.02, atol=0)


def test_a_shortlist_serves_training_only():
    plain, short = recurrent_learner(), recurrent_learner(shortlist=4)
    items = [plain.prepare(one) for one in EXAMPLES[2:]]
    expected = plain(items, False).loss.item()
    assert short.eval()(items, False).loss.item() == expected
    assert short.train()(items, False).loss.item() == pytest.approx(expected, rel=0.1)


def test_the_distribution_sums_to_one_at_each_real_step():
    learner = recurrent_learner(output_words=5, vocabulary=12)
    items = [learner.prepare(one) for one in EXAMPLES]
    totals = learner(items, True).distribution.probabilities.sum((1, 2))
    lengths = [len(target) for item in items for target in item.targets]
    assert totals.tolist() == pytest.approx(lengths, abs=1e-4)


def test_strategies_tag_the_controls_in_one_row_or_two():
    source = EXAMPLES[0].source  # Ada built the red mill in 1850 .
    assert control_tags(source, recurrent_learner(strategy=1).settings) == [
        [1, 0, 0, 0, 2, 0, 0, 0]
    ]
    assert control_tags(source, recurrent_learner(strategy=2).settings) == [
        [1, 0, 0, 0, 0, 0, 0, 0],
        [0, 0, 0, 0, 1, 0, 0, 0],
    ]


@pytest.mark.parametrize("cell", ["gru", "lstm"])
def test_mixed_precision_gives_nearly_the_same_loss_and_finite_gradients(cell):
    learner = recurrent_learner(cell=cell)
    items = [learner.prepare(one) for one in EXAMPLES]
    with torch.autocast("cpu", torch.bfloat16):
        loss = learner(items, True).loss
    loss.backward()
    assert loss.item() == pytest.approx(learner(items, False).loss.item(), rel=0.02)
    assert all(weight.grad.isfinite().all() for weight in learner.parameters())


def test_settings_stored_without_a_shortlist_open():
    stored = recurrent_learner().settings.model_dump(exclude={"shortlist"})
    assert Model.model_validate(stored).shortlist is None
