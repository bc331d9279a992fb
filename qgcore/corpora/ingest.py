"""A corpus's files as cleaned rows of the one schema."""

from collections import Counter, defaultdict
from hashlib import sha256
from pathlib import Path
from typing import Any

from qgcore.config.data import Corpus
from qgcore.corpora.splits import Rows, assign_splits
from qgcore.documents.pairs import read_pairs
from qgcore.documents.squad import SquadQuestion, read_squad
from qgcore.domain import Cleanup
from qgcore.errors import QgError
from qgcore.examples import MAX_PASSAGE_CHARACTERS
from qgcore.files import read_bytes


def read_questions(path: Path) -> tuple[list[SquadQuestion], dict[str, int]]:
    """A file's questions, and how many were dropped for each reason."""
    data = read_bytes(path)
    if path.suffix.lower() == ".json":
        squad = read_squad(data, str(path))
        questions, dropped = squad.questions, squad.dropped
    else:
        file = read_pairs(data, str(path))
        dropped = file.dropped
        questions = [
            SquadQuestion(
                id=f"{path.name}-{number}",
                title=pair.source,
                passage=pair.passage,
                question=pair.question,
                answer_start=pair.answer_start,
                answer_end=pair.answer_start + len(pair.answer),
                type="",
                extra={},
            )
            for number, pair in enumerate(file.pairs, 1)
        ]
    if not questions:
        raise QgError(f"{path} holds no answerable question.")
    for question in questions:
        if len(question.passage) > MAX_PASSAGE_CHARACTERS:
            raise QgError(
                f"{path}: the passage of question {question.id} is over the limit of "
                f"{MAX_PASSAGE_CHARACTERS:,} characters. Split it into paragraphs."
            )
    return questions, dropped


def ingest(corpus: Corpus, cleanup: Cleanup) -> tuple[Rows, dict[str, int]]:
    """The rows, with those of a passage adjacent, and the counts of dropped questions."""
    by_passage: dict[str, list[tuple[str, SquadQuestion]]] = defaultdict(list)
    dropped: Counter[str] = Counter()
    for split, name in corpus.files.items():
        questions, left_out = read_questions(Path(corpus.path) / name)
        dropped.update(left_out)
        for question in questions:
            by_passage[question.passage].append((split, question))

    rows: list[dict[str, Any]] = []
    for passage, group in by_passage.items():
        spans = [(question.answer_start, question.answer_end) for _, question in group]
        cleaned, spans = cleanup.apply(passage, spans)
        passage_id = sha256(passage.encode()).hexdigest()[:16]
        rows += [
            {
                "id": question.id,
                "split": split,
                "passage_id": passage_id,
                "question": " ".join(cleanup.apply(question.question)[0].split()),
                "answer_start": start,
                "answer_end": end,
                "type": question.type,
                "title": question.title,
                "passage": cleaned,
            }
            for (split, question), (start, end) in zip(group, spans, strict=True)
        ]
    assign_splits(rows, corpus.split)
    return rows, dict(dropped)
