# Each target first installs what it lacks: system packages, then the project in .venv.
PYTHON ?= python3
BIN := .venv/bin
NEED := PYTHON="$(PYTHON)" sh scripts/system-packages

.PHONY: report test lint gallery samples benchmarks

report: .venv/examples.installed
	@$(NEED) pdf
	$(BIN)/python examples/train.py
	$(BIN)/explain report model.pkl --data train.csv --test test.csv --config examples/credit.toml -o report.pdf

test: .venv/test.installed
	@$(NEED) pdf korean poppler graphviz chromium openmp
	$(BIN)/pytest $(ARGS)

lint: .venv/lint.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

gallery: .venv/examples.installed
	@$(NEED) pdf korean
	$(BIN)/python examples/gallery.py $(ARGS)

samples: .venv/examples.installed
	@$(NEED) pdf korean poppler
	$(BIN)/python examples/samples.py

benchmarks: .venv/benchmarks.installed
	@$(NEED) pdf graphviz
	$(BIN)/python benchmarks/run.py $(ARGS)

.venv/%.installed: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable ".[$*]"
	@touch $@

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(0 if sys.version_info >= (3, 11) else "Explainer needs Python 3.11 or later. Name one, as in: make PYTHON=python3.12")'
	@$(NEED) venv
	$(PYTHON) -m venv .venv
