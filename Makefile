PYTHON ?= python3
PORT ?= 8000
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt

# The shell reads it from the environment, so that a path may hold spaces and quotes.
export CORPUS
# Or each command that a test starts would compile the source again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run test test-compose lint browser constraints

run: .venv/base-installed
ifdef CORPUS
	@test -e "$$CORPUS" || { echo "There is no file or folder at $$CORPUS." >&2; exit 1; }
	@# A bad file is reported, and the others are still served.
	-$(BIN)/symptomrank index "$$CORPUS"
	$(BIN)/symptomrank serve --port $(PORT)
else
	$(BIN)/symptomrank demo --port $(PORT)
endif

# The browser installs beside the packages. Two test processes fill two cores, so each gets one thread.
test:
	@$(MAKE) --no-print-directory --jobs 2 lint browser
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist loadfile

# Needs a Docker engine and Compose 2. It builds the images, and takes some minutes.
test-compose: .venv/dev-installed
	SYMPTOMRANK_TEST_COMPOSE=1 $(BIN)/pytest tests/containers

lint: .venv/dev-installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

browser:
	@command -v chromium >/dev/null || command -v google-chrome >/dev/null \
	|| { [ "$$(id -u)" = 0 ] && apt-get update -qq && apt-get install -qq --no-install-recommends chromium >/dev/null; } \
	|| { $(MAKE) --no-print-directory .venv/dev-installed && $(BIN)/playwright install chromium; }

# Pins what is in .venv.
constraints:
	$(BIN)/python -m pip freeze --exclude-editable | sed 's/+cpu$$//' > constraints.txt

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/base-installed: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) --editable .
	touch $@

.venv/dev-installed: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) --editable '.[dev]'
	touch $@ .venv/base-installed
