PYTHON ?= python3
PORT ?= 8000
BIN := .venv/bin
# The live tests start servers and take long, so they run only with ALL=1.
TESTS ?= --numprocesses auto --dist loadfile $(if $(ALL),,--quick)

.PHONY: run test lint lock

run: .venv/run-ready
	@exec $(BIN)/python manage.py serve --port $(PORT)

test: .venv/dev-ready
	$(BIN)/python -m pytest $(TESTS)

lint: .venv/dev-ready
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports
	$(BIN)/mypy

# Needs uv.
LOCK := uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate
lock:
	$(LOCK) pyproject.toml -o requirements.txt
	$(LOCK) --group dev -c requirements.txt -o requirements-dev.txt

TOO_OLD := AnnoBoard needs Python 3.11 or later, and this is %s. Name another: make run PYTHON=python3.11
$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("$(TOO_OLD)" % sys.version.split()[0])'
	$(PYTHON) -m venv .venv

.venv/run-ready: requirements.txt pyproject.toml | $(BIN)/pip
	$(BIN)/python -m pip install --quiet -r requirements.txt
	$(BIN)/python -m pip install --quiet --no-deps --editable .
	@touch $@

.venv/dev-ready: .venv/run-ready requirements-dev.txt
	$(BIN)/python -m pip install --quiet -r requirements-dev.txt
	@touch $@
