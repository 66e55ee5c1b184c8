# Each target first sets up .venv. Choose its Python with `make test PYTHON=python3.13`.
PYTHON ?= python3
BIN := .venv/bin
PYTEST := $(BIN)/python -m pytest -q -n auto --dist loadfile
export PATH := $(CURDIR)/$(BIN):$(PATH)

.PHONY: help demo test test-external test-all test-floors lint bench

help:
	@echo "make demo      write the example documents to examples/output/"
	@echo "make test      run the tests that need only Python and Pango"
	@echo "make test-all  also run those that need a server, a browser, Java or the reference data"
	@echo "make test-floors  run the first kind again, on the oldest numerical libraries allowed"
	@echo "make lint      run ruff, mypy, import-linter and the examples in docstrings"
	@echo "make bench     run the benchmarks"

# An example is a folder with a make.py, which writes its documents under examples/output/.
demo: .venv/has-core
	@mkdir -p examples/output
	@set -e; for script in examples/*/make.py; do echo "== $$script"; $(BIN)/python "$$script"; done
	@echo "The documents are in examples/output/."

test: .venv/has-test
	$(PYTEST) -m "not external"

test-external: .venv/has-all
	$(PYTEST) -m external -ra

test-all: test test-external

test-floors: .venv/has-all
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python .venv/floors
	$(BIN)/python scripts/floors.py > .venv/floors/floors.txt
	$(BIN)/uv pip install --quiet --python .venv/floors --editable ".[test]" --override .venv/floors/floors.txt
	PATH="$(CURDIR)/.venv/floors/bin:$$PATH" python -m pytest -q -n auto --dist loadfile -m "not external"

lint: .venv/has-all
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/python -m pytest -q --doctest-modules reportgen

bench: .venv/has-all
	$(BIN)/python -m benchmarks

.venv/has-%: pyproject.toml
	$(PYTHON) scripts/prepare.py $*
	@touch $@
