PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt

.PHONY: demo test test-agents test-models lint wheel screenshots bench

demo: .venv/.app
	$(BIN)/memcurator demo

test: .venv/.dev
	$(BIN)/pytest -q -n auto

# Not in CI: it installs the real agents with npm, and runs them cut off from the network.
test-agents: .venv/.app
	$(BIN)/python -m scripts.real_agents $(AGENTS)

# Not in CI: it needs `ollama` and `llama-server` on PATH, and downloads a model of 270 MB.
test-models: .venv/.app
	$(INSTALL) huggingface-hub
	$(BIN)/python -m scripts.real_models $(SERVERS)

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

wheel: .venv/.dev
	$(BIN)/python -m scripts.check_install wheel

screenshots: .venv/.dev
	$(BIN)/python -m scripts.screenshots

bench: .venv/.dev
	$(BIN)/python -m benchmarks

.venv/.app: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "memcurator needs Python 3.11 or later: try make PYTHON=python3.11")'
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(INSTALL) --editable .
	@touch $@

.venv/.dev: .venv/.app
	$(INSTALL) --editable '.[dev]'
	@touch $@
