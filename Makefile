PYTHON ?= python3.11
export PATH := $(CURDIR)/.venv/bin:$(PATH)
INSTALLED := .venv/installed

.PHONY: install run test bench bench-quick bench-interfaces docs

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

# Builds what it needs first: the features and, for `bench`, the CQG model.
bench: $(INSTALLED)
	.venv/bin/dvc repro featurize@policyqa predict@squad-cqg2-l
	.venv/bin/python -m benchmarks

bench-quick: $(INSTALLED)
	.venv/bin/dvc repro featurize@squad
	.venv/bin/python -m benchmarks --quick

bench-interfaces: $(INSTALLED)
	.venv/bin/dvc repro featurize@squad
	.venv/bin/python -m benchmarks.interfaces
	.venv/bin/python -m benchmarks.serve_latency
	.venv/bin/python -m benchmarks.large_corpus --reuse-parse

# The manual's generated tables and plot, from the report on every row.
docs: $(INSTALLED)
	.venv/bin/python -m benchmarks.publish
