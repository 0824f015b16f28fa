PYTHON ?= python3
DEMO := .venv-demo
DEV := .venv

.PHONY: demo test lint

demo: $(DEMO)/installed
	$(DEMO)/bin/srsts spot examples/signs.jpg --draw out
	@echo "The drawing is out/signs.spotted.jpg"

test: $(DEV)/installed
	$(DEV)/bin/pytest --numprocesses 2 --dist loadfile --no-loadscope-reorder

lint: $(DEV)/installed
	$(DEV)/bin/ruff check .
	$(DEV)/bin/ruff format --check .
	$(DEV)/bin/mypy

$(DEMO)/installed: pyproject.toml requirements.txt
	$(PYTHON) -m venv $(DEMO)
	$(DEMO)/bin/pip install --quiet --constraint requirements.txt --editable .
	touch $@

$(DEV)/installed: pyproject.toml requirements.txt
	$(PYTHON) -m venv $(DEV)
	$(DEV)/bin/pip install --quiet --constraint requirements.txt --editable ".[train,dev]"
	touch $@
