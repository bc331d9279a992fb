"""Write the report on every enabled run and evaluation."""

import logging
import shutil

from qgcore import layout
from qgcore.errors import QgError
from qgcore.files import atomic_path, write_text
from qgcore.reporting.report import read_sections, report_files
from qgcore.stages.runner import Stage, run_stage

log = logging.getLogger("qgcore")


def main(stage: Stage) -> None:
    rows = (stage.params.get("runs") or {}) | (stage.params.get("evaluations") or {})
    if not rows:
        raise QgError("No run is enabled, so there is nothing to report. `qg enable` lists them.")
    for folder in (layout.FEATURES, layout.PREDICTIONS, layout.METRICS, layout.CURVES):
        stage.reads(folder)
    files = report_files(read_sections(rows))
    with atomic_path(layout.REPORT) as partial:
        for name, text in files.items():
            write_text(partial / name, text)
        shutil.rmtree(layout.REPORT, ignore_errors=True)
    log.info("Wrote %s", layout.REPORT / "index.html")


if __name__ == "__main__":
    run_stage(main, named=False)
