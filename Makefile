PYTHON ?= python3
BIN := .venv/bin
FOLDERS := instances simulation formulations solvers learners experiments cli
SOURCES := $(shell find api $(FOLDERS) -name '*.py')

.PHONY: demo test lint types

demo: .venv/installed .cache/kernels
	$(BIN)/schedgap demo

test: .venv/installed .cache/kernels lint types
	$(BIN)/pytest

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .

# mypy cannot follow the folder mapping in pyproject.toml, so it reads the package through links.
types: .venv/installed
	@mkdir -p .cache/typing/schedgap
	@for path in api/*.py $(FOLDERS); do ln -sfn ../../../$$path .cache/typing/schedgap/; done
	$(BIN)/mypy -p schedgap

.venv/installed: pyproject.toml constraints.txt
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet -c constraints.txt -e '.[dev]'
	@touch $@

# Numba's cache misses an edit to a kernel that is called from another file.
.cache/kernels: $(SOURCES)
	@mkdir -p .cache
	@find .cache api $(FOLDERS) -name '*.nb[ic]' -delete
	@touch $@
