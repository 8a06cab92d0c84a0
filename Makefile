PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check -c constraints.txt
# OpenCV links libGL, which slim systems lack. Its headless build does the same work without.
FIX_OPENCV := $(BIN)/python -c 'import cv2' 2>/dev/null || $(INSTALL) --force-reinstall --no-deps opencv-contrib-python-headless

export ORT_DISABLE_TELEMETRY := 1
export OPENVINO_TELEMETRY_OPTOUT := 1

.PHONY: demo test lint

demo: .venv/.installed
	@$(BIN)/python -m tools.demo

test: .venv/.installed-dev .test-models/.complete
	$(BIN)/python -m pytest -n 2 -q

lint: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) -e .
	@$(FIX_OPENCV)
	@touch $@

.venv/.installed-dev: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) -e '.[dev,paddle,openvino,formula,serve,ray,vlm]'
	@$(FIX_OPENCV)
	@touch $@ .venv/.installed

.venv/.installed-training: constraints.txt | .venv/.installed-dev
	$(INSTALL) -e '.[training]'
	@touch $@

.test-models/.complete: $(wildcard tools/test_models/*.py) | .venv/.installed-dev
	$(BIN)/python -m tools.test_models .test-models
	@touch $@
