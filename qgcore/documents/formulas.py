"""Keeps a spreadsheet from running a CSV cell as a formula, in a way that can be undone."""

import re

# Leading apostrophes count too, or a guarded "=1" and a literal "'=1" would look alike.
_NEEDS_GUARD = re.compile(r"'*(?:[\t\r]|\s*[=+\-@＝＋－＠])")


def guard_formula(cell: str) -> str:
    return "'" + cell if _NEEDS_GUARD.match(cell) else cell


def unguard_formula(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _NEEDS_GUARD.match(cell, 1) else cell
