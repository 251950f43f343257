# Each target sets up what it needs in .venv. It takes Python 3.11 or later and a C compiler.
PYTHON ?= python3
VENV ?= .venv
BIN := $(abspath $(VENV))/bin
PIP := $(BIN)/python -m pip --quiet --disable-pip-version-check
SOURCES := pyproject.toml meson.build $(sort $(shell find pbsc datasets -name __pycache__ -prune -o -type f -print))
TESTS ?= tests
KERNEL_TESTS ?= tests/similarity tests/solvers tests/rvm tests/io/test_delimited.py

.PHONY: demo test lint docs check-install check-lowest check-compilers benchmarks clean FORCE

demo: $(VENV)/.installed
	$(BIN)/python examples/demo.py

test: $(VENV)/.installed $(VENV)/.group-dev
	PATH="$(BIN):$$PATH" $(BIN)/pytest -q -n auto --maxprocesses 4 --dist loadfile $(TESTS)

lint: $(VENV)/.installed $(VENV)/.group-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

docs: $(VENV)/.installed $(VENV)/.group-docs
	$(BIN)/mkdocs build --strict

check-install: $(VENV)/.installed $(VENV)/.group-dev
	.ci/check-install $(BIN)/python

# Each >= in pyproject.toml becomes ==, for the build too.
check-lowest:
	mkdir -p build
	grep -oE '"[][A-Za-z0-9_-]+>=[0-9.]+' pyproject.toml | sed -E 's/"|\[.*\]//g; s/>=/==/' | sort -u >build/lowest.txt
	PIP_CONSTRAINT="$(abspath build/lowest.txt)" $(MAKE) test VENV=$(VENV)-lowest

check-compilers:
	CFLAGS=-DPBSC_PLAIN_C $(MAKE) test VENV=$(VENV)-plain TESTS="$(KERNEL_TESTS)"
	CC=clang $(MAKE) test VENV=$(VENV)-clang TESTS="$(KERNEL_TESTS)"

benchmarks: $(VENV)/.installed $(VENV)/.group-dev
	env -u OPENBLAS_CORETYPE -u OPENBLAS_L2_SIZE $(BIN)/python benchmarks/performance.py

clean:
	rm -rf $(VENV) $(VENV)-lowest $(VENV)-plain $(VENV)-clang build dist

$(VENV)/.created:
	$(PYTHON) -m venv $(VENV)
	$(PIP) install "pip>=25.1"
	touch $@

# Times alone miss a file that was removed, or that came with an old date.
$(VENV)/.sources: $(VENV)/.created FORCE
	@echo $(SOURCES) | cmp -s - $@ || echo $(SOURCES) >$@

# The build folder is kept, so that only changed kernels are compiled again.
$(VENV)/.installed: $(VENV)/.group-build $(VENV)/.sources $(SOURCES)
	PATH="$(BIN):$$PATH" $(PIP) install --no-build-isolation -Cbuild-dir=$(VENV)/build .
	touch $@

$(VENV)/.group-%: $(VENV)/.created pyproject.toml
	$(PIP) install --group $*
	touch $@
