"""One corpus's part of the report."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from qgcore.reporting.claims import METRIC, Finding, Seeds, weigh_claims
from qgcore.reporting.papers import Paper, Published
from qgcore.reporting.runs import ScoredRun
from qgcore.reporting.table import Table, figure, probability, signed, with_interval
from qgcore.scoring.diversity import (
    COLLAPSED_SHARE,
    COMMONEST,
    QUESTION_WORDS,
    Diversity,
    diversity,
)
from qgcore.scoring.metrics import TITLES
from qgcore.scoring.significance import LEVEL, mean_difference

_SHOWN = ("bleu4", "bleu1", "meteor", "rouge_l")
_CONSTRAINTS = ("c1", "c2", "c3")


def _ours(run: ScoredRun, metric: str) -> str:
    if metric in run.estimates:
        return with_interval(run.estimates[metric])
    return figure(run.metrics.get(metric))


@dataclass(frozen=True)
class Section:
    corpus: str
    groups: Sequence[Seeds]
    paper: Paper | None

    @cached_property
    def rows(self) -> list[tuple[ScoredRun | None, Published | None]]:
        """The paper's rows in its order, then our other runs."""
        runs = {run.name: run for group in self.groups for run in group.runs}
        published = self.paper.rows if self.paper else []
        shared = [(runs.pop(row.run or "", None), row) for row in published]
        return [*shared, *((runs[name], None) for name in sorted(runs))]

    @cached_property
    def runs(self) -> list[ScoredRun]:
        return [run for run, _ in self.rows if run]

    @cached_property
    def findings(self) -> list[Finding]:
        return weigh_claims(self.paper, self.groups) if self.paper else []

    @cached_property
    def references(self) -> Diversity:
        return diversity([question["question"] for question in self.runs[0].questions])

    def scores(self) -> Table:
        sides = ("", "Paper") if self.paper else ("",)
        header = ["Run", *(["In the paper"] if self.paper else []), "Aux words", "Epochs"]
        header += [side or TITLES[metric] for metric in _SHOWN for side in sides]
        rows = []
        for run, published in self.rows:
            row = [run.name if run else "published only"]
            row += [published.name if published else ""] if self.paper else []
            row += [run.origin["aux"] if run else ""]
            row += [f"{run.curve[-1]['epoch']:g}" if run and run.curve else ""]
            for metric in _SHOWN:
                theirs = figure(published.score(metric) if published else None)
                row += [_ours(run, metric) if run else "", theirs][: len(sides)]
            rows.append(row)
        questions = self.runs[0].questions
        note = (
            f"{len(questions):,} test questions on {len({q['passage_id'] for q in questions}):,} "
            "passages. Brackets hold 95% intervals from resampling whole passages."
        )
        source = f" Published figures: {self.paper.paper}." if self.paper else ""
        return Table("Scores", note + source, header, rows)

    def claims(self) -> Table:
        rows = [
            [
                found.claim,
                f"{len(found.higher.runs)}, {len(found.lower.runs)}",
                f"{found.published:+.2f}",
                signed(found.difference),
                probability(found.difference.p_value),
                probability(found.corrected_p),
                signed(
                    mean_difference(*(g.estimates("rouge_l") for g in (found.higher, found.lower)))
                ),
                found.verdict,
            ]
            for found in self.findings
        ]
        header = [
            "Claim",
            "Seeds",
            "Paper",
            "BLEU-4 gain",
            "p",
            "Holm p",
            "ROUGE-L gain",
            "Verdict",
        ]
        note = (
            f"Paired bootstrap. A claim holds if its BLEU-4 gain has a Holm-corrected p below "
            f"{LEVEL}, and is wider than any gap between two seeds of one model in its family."
        )
        return Table("Claims", note, header, rows)

    def seeds(self) -> Table:
        rows = [
            [
                ", ".join(run.name for run in group.runs),
                ", ".join(figure(estimate.value) for estimate in group.estimates()),
                figure(group.gap),
            ]
            for group in self.groups
            if len(group.runs) > 1
        ]
        note = "Runs that differ only in their seed."
        return Table("Seeds", note, ["Runs", TITLES[METRIC], "Widest gap"], rows)

    def behaviour(self) -> Table:
        def cells(found: Diversity) -> list[str]:
            counts = [f"{found.distinct:,}", f"{found.distinct_bigrams:,}"]
            return [*counts, f"{found.commonest_share:.0f}", f"{found.mean_tokens:.1f}"]

        rows = [["references", *cells(self.references), *[""] * len(_CONSTRAINTS), ""]]
        for run in self.runs:
            rates = [figure(run.metrics["constraints"].get(key)) for key in _CONSTRAINTS]
            flag = "collapsed" if run.diversity.has_collapsed(self.references) else ""
            rows.append([run.name, *cells(run.diversity), *rates, flag])
        header = ["Run", "Distinct", "Bigrams", f"Top {COMMONEST} %", "Tokens"]
        note = (
            f"A run has collapsed if its {COMMONEST} commonest outputs make up {COLLAPSED_SHARE}% "
            "of all. C1 and C2 are the percentages that name an entity and that repeat no word; "
            "C3 is the mean itemset reward."
        )
        header += [*map(str.upper, _CONSTRAINTS), "Flag"]
        return Table("Diversity and constraints", note, header, rows)

    def question_words(self) -> Table:
        named = {"references": self.references} | {run.name: run.diversity for run in self.runs}
        rows = [
            [name, *(f"{share:.0f}" for share in found.question_words.values())]
            for name, found in named.items()
        ]
        return Table("Question words", "Percent of test questions.", ["Run", *QUESTION_WORDS], rows)

    def tables(self) -> list[Table]:
        made = (self.claims(), self.scores(), self.seeds(), self.behaviour(), self.question_words())
        return [table for table in made if table.rows]
