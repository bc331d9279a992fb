PYTHON ?= python3.11
export PATH := $(CURDIR)/.venv/bin:$(PATH)
INSTALLED := .venv/installed

.PHONY: install run test bench

install: $(INSTALLED)

$(INSTALLED): pyproject.toml constraints.txt
	test -x .venv/bin/python || $(PYTHON) -m venv .venv
	.venv/bin/python -m pip install --quiet --constraint constraints.txt --editable '.[dev]'
	touch $@

# The whole pipeline on the model-written sample, then the shipped model on a sample document.
run: $(INSTALLED)
	test -e .git || git init --quiet
	.venv/bin/dvc repro --glob 'score@sample-*'
	.venv/bin/qg show sample-cqg sample-constrained
	.venv/bin/qg generate data/sample/documents --count 10

test: $(INSTALLED)
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy
	.venv/bin/lint-imports
	OMP_NUM_THREADS=1 .venv/bin/pytest --numprocesses 2 --dist loadfile

# Needs the SQuAD features: `dvc repro embed@squad`.
bench: $(INSTALLED)
	.venv/bin/python -m benchmarks.training
	.venv/bin/python -m benchmarks.serve_latency
