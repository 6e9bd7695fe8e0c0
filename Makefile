PYTHON ?= python3
BIN := .venv/bin

.PHONY: run install test lint bench pins

run: install
	$(BIN)/gradepath demo

install: .venv/installed

.venv/installed: pyproject.toml requirements.txt
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint requirements.txt --editable ".[dev]"
	touch $@

test: install
	$(BIN)/pytest -n auto

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: install
	$(BIN)/python -m pip install --quiet --constraint requirements.txt --editable ".[bench]"
	$(BIN)/python -m benchmarks $(ARGS)

pins:
	uv pip compile pyproject.toml --universal --python-version 3.11 --no-header --no-annotate -q -o requirements.txt
