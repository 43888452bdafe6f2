PYTHON ?= python3
SECONDS ?= 3600
BIN := .venv/bin
KERNELS := $(wildcard core/*.pyx core/*.pxd core/*.c core/*.h)
PAGE_TOOLS := build/page-tools

.PHONY: play test soak fuzz lint lint-page bench docs clean

play: .venv/.built
	$(BIN)/cardc play $(or $(GAME),holdem)

test: .venv/.test
	$(BIN)/pytest -n auto

soak: .venv/.test
	SOAK=1 $(BIN)/pytest tests/soak --timeout 3600 --capture no

fuzz: .venv/.fuzz
	$(BIN)/python -m fuzz $(SECONDS)

lint: .venv/.lint
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

lint-page: $(PAGE_TOOLS)/.installed
	node tests/web/lint.mjs client/web/index.html $(PAGE_TOOLS)

bench: .venv/.bench
	$(BIN)/python -m bench $(ONLY)

docs: .venv/.built
	$(BIN)/python docs/generate.py

clean:
	rm -rf .venv build dist *.egg-info core/*.so

$(PAGE_TOOLS)/.installed: Makefile
	mkdir -p $(PAGE_TOOLS)
	npm install --prefix $(PAGE_TOOLS) --no-save --no-package-lock --no-audit --no-fund \
		--ignore-scripts typescript@5.9 eslint@9 @eslint/js@9
	@touch $@

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.built: pyproject.toml setup.py $(KERNELS) | $(BIN)/python
	$(BIN)/pip install --quiet --editable .
	@touch $@

.venv/.test .venv/.lint .venv/.bench .venv/.fuzz: .venv/.%: pyproject.toml setup.py $(KERNELS) | $(BIN)/python
	$(BIN)/pip install --quiet --editable '.[$*]'
	@touch $@ .venv/.built
