import math

import pytest
import torch

from qgcore.decoding.recurrent.beam import beam_search
from qgcore.decoding.recurrent.generator import CopyStepper, RecurrentGenerator
from qgcore.decoding.recurrent.surface import readable
from qgcore.models.recurrent.learner import TaggedItem
from qgcore.models.recurrent.vocabulary import END, START
from tests.builders import EXAMPLES, example, recurrent_learner, search, source, train


@pytest.fixture(scope="module")
def learner():
    return train(recurrent_learner(output_words=8, vocabulary=14), EXAMPLES, steps=25, rate=0.02)


def one_at_a_time(learner, item, settings):
    """Beam search on lists, with each prefix scored afresh by teacher forcing."""

    def next_words(prefix):
        asked = TaggedItem(item.example, item.source, [[*prefix, END]], item.tags)
        output = learner([asked], True).distribution
        pairs = zip(output.ids.tolist(), output.probabilities[0, -1].tolist(), strict=True)
        return [(word, math.log(chance)) for word, chance in pairs if word >= END and chance]

    def repeats(words):
        size = settings.block_repeats
        grams = [tuple(words[i : i + size]) for i in range(len(words) - size + 1)]
        return size and len(set(grams)) < len(grams)

    beam, finished = [(0.0, [])], []
    for length in range(settings.max_tokens + 1):
        grown = [(total + p, [*words, w]) for total, words in beam for w, p in next_words(words)]
        grown = sorted((one for one in grown if not repeats(one[1])), reverse=True)
        inside = grown if length == settings.max_tokens else grown[: settings.beam]
        finished += [(total, words) for total, words in inside if words[-1] == END and length]
        beam = [one for one in grown if one[1][-1] != END][: settings.beam]
        if len(finished) >= settings.beam * settings.patience:
            break
    return sorted(finished, key=lambda one: -settings.score(one[0], len(one[1])))


@pytest.mark.parametrize(
    "changes",
    [
        {"beam": 1, "patience": 1, "block_repeats": 0, "max_tokens": 12},
        {"beam": 3, "patience": 2, "block_repeats": 2, "max_tokens": 10, "length_penalty": 1.5},
        {"beam": 4, "patience": 1, "block_repeats": 0, "max_tokens": 3},
    ],
)
@torch.no_grad()
def test_batched_search_equals_one_at_a_time_search(learner, changes):
    settings, items = search(**changes), [learner.prepare(one) for one in EXAMPLES]
    encoded = learner.network.encode([i.source for i in items], [i.tags for i in items])
    stepper = CopyStepper(learner.network, encoded)
    word_ids = stepper.word_ids
    found = beam_search(stepper, torch.full((len(items),), START), END, settings)
    for item, ids, hypotheses in zip(items, word_ids, found, strict=True):
        expected = one_at_a_time(learner, item, settings)
        assert [ids[h.tokens].tolist() for h in hypotheses] == [w[:-1] for _, w in expected]
        totals = [total for total, _ in expected]
        assert [h.log_probability for h in hypotheses] == pytest.approx(totals, abs=1e-3)


def test_unseen_words_are_copied_and_no_special_token_shows():
    examples = [
        example(
            f"Ada built the red {thing} in 1850.",
            f"Who built the {thing}?",
            answer="Ada",
            aux=[thing],
        )
        for thing in ("mill", "barn", "dam", "pier")
    ]
    learner = train(recurrent_learner(examples, output_words=2, vocabulary=9), examples, 50, 0.02)
    generator = RecurrentGenerator(learner.network, learner.vocabulary, search())
    new = source("Ada built the red Žižkov in 1850.", "Ada", ["Žižkov"])
    (candidates,) = generator.propose([new], 5)
    assert candidates[0].text == "Who built the Žižkov?"
    assert not any("<" in candidate.text for candidate in candidates)


@pytest.mark.parametrize(
    ("words", "text", "expected"),
    [
        ("when did the mill open ?", "The mill opened.", "When did the mill open?"),
        ("what is disney 's film ?", "A film of Disney's.", "What is Disney's film?"),
        ("who paid $ 5 ( once ) ?", "He paid.", "Who paid $5 (once)?"),
        ('what does " tor " mean ?', "See Tor.", 'What does "Tor" mean?'),
        ("is it well - known ?", "It is well-known.", "Is it well-known?"),
        ("can i leave ? if so , how ?", "Leave.", "Can I leave? If so, how?"),
    ],
)
def test_output_is_cased_and_spaced(words, text, expected):
    assert readable(words.split(), source(text), {"i": "I"}) == expected
