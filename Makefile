PYTHON ?= python3
PHOTO ?= sample/sample.png
VIDEO ?= dance
OUT ?= out/demo.mp4
BIN := .venv/bin

.PHONY: setup demo test lint comfyui benchmark

setup: .venv/installed

.venv/installed: pyproject.toml requirements.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	touch $@

demo: setup
	$(BIN)/motionformer animate "$(PHOTO)" "$(VIDEO)" -o "$(OUT)"
	@echo "Wrote $(OUT)"

# A ComfyUI for the tests and the benchmark. COMFYUI_DIR names another checkout to use instead.
comfyui: .venv/comfyui-installed

.venv/comfyui-installed: .venv/installed tests/comfyui_server.py
	$(BIN)/python tests/comfyui_server.py
	$(BIN)/python -m pip install --quiet --requirement .comfyui/requirements.txt
	touch $@

test: comfyui
	OMP_NUM_THREADS=1 $(BIN)/python -m pytest --numprocesses 2 --dist loadfile

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

benchmark: comfyui
	$(BIN)/python -m benchmarks $(ARGS)
