PYTHON ?= python3
BIN := .venv/bin
export OPENBLAS_NUM_THREADS := 1

.PHONY: demo test lint soak calibrate benchmark pictures install-check

demo: .venv/installed
	$(BIN)/bayeslab demo

test: lint
	$(BIN)/pytest -n auto --maxprocesses 4 --dist loadgroup

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

soak: .venv/installed
	$(BIN)/pytest -m slow

calibrate: .venv/installed
	$(BIN)/bayeslab calibrate

benchmark: .venv/installed
	$(BIN)/python benchmarks/grading

pictures: .venv/installed
	$(BIN)/python docs/images/make_pictures.py

# Builds two environments from the package index, so it takes minutes.
install-check: .venv/installed
	$(BIN)/pytest tests/instructor/clean_install.py

.venv/installed: requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --requirement requirements.txt
	$(BIN)/pip install --quiet --no-deps --editable .
	touch $@
