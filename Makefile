PYTHON ?= python3
BIN := .venv/bin
READY := .venv/ready

$(READY): pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable ".[dev]"
	touch $@
