PYTHON ?= python3
PORT ?= 8000
BIN := .venv/bin

.PHONY: run test lint lock

run: .venv/run-ready
	@exec $(BIN)/python manage.py serve --port $(PORT)

test: .venv/dev-ready
	$(BIN)/python -m pytest $(TESTS)

lint: .venv/dev-ready
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# Needs uv.
LOCK := uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate
lock:
	$(LOCK) pyproject.toml -o requirements.txt
	$(LOCK) --group dev -c requirements.txt -o requirements-dev.txt

.venv/run-ready: requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet -r requirements.txt
	$(BIN)/python -m pip install --quiet --no-deps --editable .
	@touch $@

.venv/dev-ready: .venv/run-ready requirements-dev.txt
	$(BIN)/python -m pip install --quiet -r requirements-dev.txt
	@touch $@
