PYTHON ?= python3
SECONDS ?= 3600
VENV ?= .venv
# Many tests wait for a process of their own, so there are more workers than cores.
JOBS ?= $(shell $(BIN)/python -c "import os; print(min(os.cpu_count() + 1, 12))")
BIN := $(VENV)/bin
INSTALL = @.ci/install "$(PYTHON)" $(VENV)
PYTEST = $(BIN)/pytest -n $(JOBS) --dist worksteal
KERNELS := $(shell find core -name '*.pyx' -o -name '*.pxd' -o -name '*.[ch]' -o -name '*_build.py')
PAGE_TOOLS := build/page-tools

.PHONY: play test test-all dev sanitize cross soak fuzz lint lint-page bench docs clean

play: $(VENV)/.built
	$(BIN)/cardc play $(or $(GAME),holdem)

test: $(VENV)/.test
	$(PYTEST) -m "not slow" $(TESTS)

test-all: $(VENV)/.test
	$(PYTEST) $(TESTS)

dev:
	$(INSTALL) '.[lint,test]'
	@touch $(VENV)/.built $(VENV)/.lint $(VENV)/.test

sanitize: $(VENV)/.test
	.ci/sanitize $(BIN)/python

cross: $(VENV)/.cross
	.ci/cross $(BIN) $(ONLY)

soak: $(VENV)/.test
	SOAK=1 $(BIN)/pytest tests/soak --timeout 3600 --capture no

fuzz: $(VENV)/.fuzz
	PYTHONPATH=tests $(BIN)/python -m fuzz $(SECONDS)

lint: $(VENV)/.lint
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

lint-page: $(PAGE_TOOLS)/.installed
	node tests/web/lint.mjs $(PAGE_TOOLS)

bench: $(VENV)/.bench
	$(BIN)/python -m bench $(ONLY)

docs: $(VENV)/.built
	$(BIN)/python docs/generate.py

clean:
	rm -rf $(VENV) build dist *.egg-info
	find core -name '*.so' -delete

$(PAGE_TOOLS)/.installed: Makefile
	mkdir -p $(PAGE_TOOLS)
	npm install --prefix $(PAGE_TOOLS) --no-save --no-package-lock --no-audit --no-fund \
		--ignore-scripts typescript@5.9 eslint@9 @eslint/js@9
	@touch $@

$(VENV)/.built: pyproject.toml setup.py $(KERNELS)
	$(INSTALL) .
	@touch $@

$(addprefix $(VENV)/.,test lint bench fuzz cross): $(VENV)/.%: pyproject.toml setup.py $(KERNELS)
	$(INSTALL) '.[$*]'
	@touch $@ $(VENV)/.built
