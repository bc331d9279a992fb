"""CQG as a tutorial would write it: the stated baseline for training speed.

Random batches of 32, torch.nn layers, trained embeddings, and at every step the output layer
and the whole copy distribution, with the paper's sizes.
"""

from collections.abc import Sequence
from random import Random

import torch
from torch import Tensor, nn

from benchmarks.contenders.ours import example_of
from benchmarks.worker import Job, Round
from qgcore.batching.buckets import chunks
from qgcore.batching.padding import padded
from qgcore.models.recurrent.learner import RecurrentLearner, TaggedItem
from qgcore.models.recurrent.settings import Model
from qgcore.models.recurrent.vocabulary import PAD, START, UNKNOWN, Vocabulary

BATCH_SIZE = 32
_CPU = torch.device("cpu")


class Textbook(nn.Module):
    def __init__(self, settings: Model, vocabulary: Vocabulary) -> None:
        super().__init__()
        word, hidden, attention = settings.word_size, settings.hidden_size, settings.attention_size
        shapes = [(3, settings.control_size)] * len(settings.controls)
        shapes += [(len(tags) + 1, settings.feature_size) for tags in vocabulary.tags.values()]
        self.words = nn.Embedding(len(vocabulary.words), word)
        self.tags = nn.ModuleList(nn.Embedding(*shape) for shape in shapes)
        inputs = word + sum(size for _, size in shapes)
        self.encoder = nn.GRU(inputs, hidden, batch_first=True, bidirectional=True)
        self.bridge = nn.Linear(2 * hidden, hidden)
        self.cell = nn.GRUCell(word + 2 * hidden, hidden)
        self.key, self.query = nn.Linear(2 * hidden, attention), nn.Linear(hidden, attention)
        self.energy = nn.Linear(attention, 1)
        self.readout = nn.Linear(3 * hidden + word, hidden)
        self.output = nn.Linear(hidden, vocabulary.output_size)
        self.gate = nn.Linear(3 * hidden, 1)
        self.dropout = nn.Dropout(settings.dropout)
        self.optimizer = torch.optim.Adam(self.parameters(), 1e-3, (0.8, 0.999))

    def embed(self, ids: Tensor) -> Tensor:
        return self.dropout(self.words(ids.masked_fill(ids >= self.words.num_embeddings, UNKNOWN)))

    def loss(self, items: Sequence[TaggedItem]) -> Tensor:
        source = padded([item.source for item in items], _CPU)
        target = padded([[START, *item.targets[0]] for item in items], _CPU)
        tags = [
            table(padded([item.tags[row] for item in items], _CPU))
            for row, table in enumerate(self.tags)
        ]
        lengths = (source != PAD).sum(1)
        inputs = torch.cat([self.embed(source), *tags], 2)
        packed = nn.utils.rnn.pack_padded_sequence(inputs, lengths, True, enforce_sorted=False)
        memory, last = self.encoder(packed)
        memory, _ = nn.utils.rnn.pad_packed_sequence(memory, batch_first=True)
        keys, hidden = self.key(memory), self.bridge(torch.cat([*last], 1)).tanh()

        outputs = torch.arange(self.output.out_features)
        known = torch.cat([outputs, source.flatten(), target.flatten()]).unique()
        source_columns, target_columns = (torch.searchsorted(known, x) for x in (source, target))
        context, total = memory.new_zeros(len(items), memory.shape[2]), torch.zeros(())
        for step in range(target.shape[1] - 1):
            word = self.embed(target[:, step])
            hidden = self.cell(torch.cat([word, context], 1), hidden)
            scores = self.energy((keys + self.query(hidden)[:, None]).tanh())[:, :, 0]
            attention = scores.masked_fill(source == PAD, -torch.inf).softmax(1)
            context = (attention[:, None] @ memory)[:, 0]
            readout = self.dropout(self.readout(torch.cat([context, hidden, word], 1)))
            gate = self.gate(torch.cat([context, hidden], 1)).sigmoid()
            generated = (1 - gate) * self.output(readout).softmax(1)
            final = nn.functional.pad(generated, (0, len(known) - len(outputs)))
            final = final.scatter_add(1, source_columns, gate * attention)
            gold = target_columns[:, step + 1]
            total = total + nn.functional.nll_loss(
                (final + 1e-12).log(), gold, ignore_index=PAD, reduction="sum"
            )
        return total / (target[:, 1:] != PAD).sum()

    def step(self, items: Sequence[TaggedItem]) -> None:
        self.optimizer.zero_grad()
        self.loss(items).backward()
        nn.utils.clip_grad_norm_(self.parameters(), 5.0)
        self.optimizer.step()


def training(job: Job) -> Round:
    settings, vocabulary = Model(**job["model"]), Vocabulary(**job["whole_vocabulary"])
    prepare, model = RecurrentLearner(settings, vocabulary).prepare, Textbook(settings, vocabulary)
    items = [prepare(example_of(one)) for batch in job["batches"] for one in batch]
    # A quarter of the job takes it long enough.
    items = Random(0).sample(items, len(items) // 4)
    model.step(items[:2])

    def work() -> int:
        for batch in chunks(items, BATCH_SIZE):
            model.step(batch)
        return len(items)

    return work
