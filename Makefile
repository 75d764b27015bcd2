# Every goal sets up what it needs. See README.md.

PYTHON ?= python3

# Two installations: the sources as they are, and a copy that mypyc compiles if there is a C compiler.
PURE := .venv
COMPILED := build/compiled
SOURCES := setup.py pyproject.toml $(shell find src/targetsmith -type f ! -name '*.pyc')
PIP := -m pip --quiet --disable-pip-version-check install

.PHONY: demo test test-compiled prove lint record bench compiled clean

demo: compiled
	@PATH="$(abspath $(COMPILED))/bin:$$PATH" sh examples/demo.sh

test: $(PURE)/installed
	$(PURE)/bin/python -m pytest -q -n auto --durations=8

test-compiled: compiled
	$(COMPILED)/bin/python -m pytest -q -n auto --durations=8

prove: compiled
	EVERY_PROOF=1 $(COMPILED)/bin/python -m pytest -q -n auto --durations=8 \
	    tests/workbench/test_proofs.py tests/workbench/test_rewrite_proofs.py

lint: $(PURE)/installed
	$(PURE)/bin/ruff check
	$(PURE)/bin/ruff format --check
	$(PURE)/bin/mypy

record: $(PURE)/installed
	PYTHONPATH=tests $(PURE)/bin/python -m interface.record $(ARGS)

bench: compiled
	$(COMPILED)/bin/python benchmarks/table.py $(PROGRAMS)

compiled: $(COMPILED)/installed

%/required: requirements.txt
	$(PYTHON) -m venv $*
	$*/bin/python $(PIP) -r requirements.txt
	touch $@

$(PURE)/installed: $(PURE)/required pyproject.toml
	$(PURE)/bin/python $(PIP) --no-build-isolation --no-deps --editable .
	touch $@

$(COMPILED)/installed: $(COMPILED)/required $(SOURCES)
	@echo "Building Targetsmith. With a C compiler this takes a few minutes; TARGETSMITH_PURE=1 skips it."
	rm -rf build/lib* build/bdist*
	$(COMPILED)/bin/python $(PIP) --no-build-isolation --no-deps --force-reinstall .
	touch $@

.PRECIOUS: %/required

clean:
	rm -rf build dist $(PURE) src/*.egg-info
