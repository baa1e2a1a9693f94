PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo ui test test-system lint bench
demo: .venv/.has-product
	$(BIN)/corpus-audit demo

ui: .venv/.has-product
	$(BIN)/corpus-audit ui

test: .venv/.has-dev
	$(BIN)/pytest -q -n 2 --dist worksteal -m "not system"

test-system: .venv/.has-dev
	$(BIN)/pytest -q -n 2 --dist worksteal -m system

lint: .venv/.has-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/.has-bench
	$(BIN)/python benchmarks/run.py $(ONLY)

# Each target installs only the extra that it needs: the demo does without torch.
.venv/.has-%: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet -c constraints.txt -e ".$(if $(filter product,$*),,[$*])"
	touch $@
