"""Two runs, paired on the same questions."""

from qgcore.reporting.runs import ScoredRun, check_paired
from qgcore.reporting.table import Table, figure, probability, signed
from qgcore.scoring.metrics import TITLES
from qgcore.scoring.significance import RESAMPLES


def comparison(first: ScoredRun, second: ScoredRun) -> Table:
    check_paired(first, second)
    rows = []
    for metric, one in first.estimates.items():
        other = second.estimates[metric]
        figures, difference = map(figure, (one.value, other.value)), one - other
        rows.append([TITLES[metric], *figures, signed(difference), probability(difference.p_value)])
    passages = len({question["passage_id"] for question in first.questions})
    title = f"{len(first.questions):,} questions on {passages:,} passages of {first.corpus}"
    note = (
        f"Paired bootstrap, {RESAMPLES:,} resamples of whole passages. "
        "It does not cover the luck of a training seed."
    )
    aux = [run.origin["aux"] for run in (first, second)]
    if aux[0] != aux[1]:
        note += f"\nAuxiliary words differ: {aux[0]} against {aux[1]}."
    return Table(title, note, ["", first.name, second.name, "Difference [95%]", "p"], rows)
