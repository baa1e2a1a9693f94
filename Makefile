PYTHON ?= python$(shell cat .python-version)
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

bench: .venv/.has-bench .venv/presidio/.ready .venv/opusfilter/.ready
	PEERS_PYTHON=.venv/presidio/bin/python OPUSFILTER_PYTHON=.venv/opusfilter/bin/python \
		$(BIN)/python benchmarks/run.py $(ONLY)

# These peers need other versions of the product's libraries, so each has an environment of its own.
.venv/%/.ready: benchmarks/peers/%.txt
	$(PYTHON) -m venv $(@D)
	$(@D)/bin/python -m pip install --quiet -r $<
	touch $@

# Each target installs only the extra that it needs: the demo does without torch.
.venv/.has-%: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet -c constraints.txt -e ".$(if $(filter product,$*),,[$*])"
	touch $@
