PYTHON ?= python3
DEMO := .venv-demo
DEV := .venv

.PHONY: demo test lint

demo: $(DEMO)/installed
	$(DEMO)/bin/srsts spot examples/signs.jpg --draw out
	@echo "The drawing is out/signs.spotted.jpg"

# With these, glibc keeps its memory, and the tests spend less time on page faults.
test: export MALLOC_ARENA_MAX = 1
test: export MALLOC_MMAP_MAX_ = 0
test: export MALLOC_TRIM_THRESHOLD_ = 4000000000
test: export GLIBC_TUNABLES = glibc.malloc.hugetlb=1
test: $(DEV)/installed
	$(DEV)/bin/pytest --numprocesses 2 --dist loadfile --no-loadscope-reorder

lint: $(DEV)/installed
	$(DEV)/bin/ruff check .
	$(DEV)/bin/ruff format --check .
	$(DEV)/bin/mypy

$(DEMO)/installed: pyproject.toml requirements.txt
	$(PYTHON) -m venv --clear $(DEMO)
	$(DEMO)/bin/pip install --quiet --constraint requirements.txt --editable .
	touch $@

$(DEV)/installed: pyproject.toml requirements.txt
	$(PYTHON) -m venv --clear $(DEV)
	$(DEV)/bin/pip install --quiet --constraint requirements.txt --editable ".[train,dev]"
	touch $@
