"""One thin module for each DVC stage: `python -m qgcore.stages.STAGE NAME`."""
