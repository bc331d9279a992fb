"""Copy the latest report and benchmark tables into the manual, between its markers."""

import re
from pathlib import Path

from benchmarks.__main__ import RESULTS, table
from qgcore import layout
from qgcore.files import read_json, read_text, write_text

_BLOCK = re.compile(r"(<!-- generated: (.+?) -->\n).*?(<!-- end -->)", re.DOTALL)


def _report_tables() -> dict[str, str]:
    """Each table with its note, by 'corpus, title'."""
    found = {}
    for section in f"\n{read_text(layout.REPORT / 'tables.md')}".split("\n## ")[1:]:
        corpus, *parts = section.split("\n### ")
        for title, _, body in (part.partition("\n") for part in parts):
            found[f"{corpus.strip()}, {title}"] = body.strip()
    return found


def main() -> None:
    tables = _report_tables() | {"benchmarks": table(read_json(RESULTS))}
    pages = {path: read_text(path) for path in Path("docs").glob("*.md")}
    wanted = [block[2] for text in pages.values() for block in _BLOCK.finditer(text)]
    if missing := [name for name in wanted if name not in tables]:
        raise SystemExit(f"The report lacks '{missing[0]}'. Run `qg enable --all` and `dvc repro`.")
    for path, text in pages.items():
        write_text(
            path, _BLOCK.sub(lambda block: f"{block[1]}{tables[block[2]]}\n{block[3]}", text)
        )
    write_text(Path("docs/images/scores.svg"), read_text(layout.REPORT / "scores.svg"))


if __name__ == "__main__":
    main()
