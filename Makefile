PYTHON ?= python3
BIN := .venv/bin
WINDOWS ?= /var/tmp/pagelift-windows

.PHONY: demo test test-quick test-models install-dev install-training lint test-windows

demo test test-quick install-dev install-training:
	@$(PYTHON) -m tools.dev $@

test-models: install-dev
	@$(PYTHON) -m tools.dev $@

lint: install-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

# Wine takes less than half the time when it and its server share one core.
test-windows: test-models
	tools/windows.sh $(WINDOWS) set-up
	taskset -c 0 tools/windows.sh $(WINDOWS) python -m pytest -q -rs
