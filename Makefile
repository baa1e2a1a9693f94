PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.installed

.PHONY: demo ui test lint bench
demo: $(READY)
	$(BIN)/corpus-audit demo

ui: $(READY)
	$(BIN)/corpus-audit ui

test: $(READY)
	$(BIN)/pytest -q -n 2

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: $(READY)
	$(BIN)/python benchmarks/run.py $(ONLY)

$(READY): pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet -c constraints.txt -e ".[dev]"
	touch $@
