PYTHON ?= python3
# Passed on to `serve` or pytest, as in: make run ARGS="--port 9000"
ARGS ?=

BIN := .venv/bin
CATALOGUE := locale/zh_Hans/LC_MESSAGES/django
INSTALL := $(BIN)/pip install --quiet --disable-pip-version-check --constraint constraints.txt

.PHONY: run demo bench faults fuzz simulate quick test test-postgres sellers lint messages constraints

run: .venv/installed
	@exec $(BIN)/tavern-server serve $(ARGS)

# It keeps to a folder of its own, whatever database the environment names. Delete that to start anew.
demo: export TAVERN_DATA_DIR := data/demo
demo: export TAVERN_ALLOW_PRIVATE_ENDPOINTS := 1
demo: export DATABASE_URL :=
demo: export REDIS_URL :=
demo: export EMAIL_URL :=
demo: export TAVERN_FILES_URL :=
demo: .venv/installed
	@exec $(BIN)/tavern-server demo

# The ledger, the points market and the supplier market's billing, through the API, in-process.
QUICK := $(addprefix tests/,accounts core ledger market trade) \
	$(patsubst %,tests/relay/test_%.py,adjustments billing disputes grants onboarding rules)

quick: .venv/installed-dev
	$(BIN)/pytest --quiet --numprocesses auto -m "not slow" $(QUICK) $(ARGS)

test: .venv/installed-dev
	$(BIN)/pytest $(ARGS)

test-postgres: .venv/installed-dev
	scripts/with-postgres $(BIN)/pytest $(ARGS)

# Other people's A2A and MCP servers. Without them, the tests that sell their work are deselected.
sellers: .venv/a2a-0.3/bin/uvicorn tests/sellers/node_modules/.package-lock.json

.venv/a2a-0.3/bin/uvicorn: tests/sellers/constraints.txt | $(BIN)/pip
	$(BIN)/python -m venv .venv/a2a-0.3
	$(@D)/pip install --quiet --disable-pip-version-check --constraint $< 'a2a-sdk[http-server]' uvicorn
	@touch $@

tests/sellers/node_modules/.package-lock.json: tests/sellers/package-lock.json
	cd tests/sellers && npm ci

# These load the settings, which must not make or read the developer's own data.
lint: export TAVERN_DATA_DIR := .venv/lint-data
lint: export DATABASE_URL :=
lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/tavern-server makemigrations --check --dry-run
	$(BIN)/tavern-server spectacular --fail-on-warn --validate --file /dev/null

bench: .venv/installed-dev
	$(INSTALL) --no-build-isolation --editable '.[bench]'
	FSYNC=on scripts/with-postgres $(BIN)/python -m benchmarks $(ARGS)

faults: .venv/installed-dev
	$(BIN)/python -m tests.faults $(ARGS)

simulate: .venv/installed-dev
	$(BIN)/python -m tests.simulation $(ARGS)

fuzz: .venv/installed-dev .venv/fuzz/bin/schemathesis
	$(BIN)/python -m tests.fuzz .venv/fuzz/bin/schemathesis $(ARGS)

.venv/fuzz/bin/schemathesis: tests/fuzz/constraints.txt | $(BIN)/pip
	$(BIN)/python -m venv .venv/fuzz
	.venv/fuzz/bin/pip install --quiet --disable-pip-version-check --constraint $< schemathesis
	@touch $@

messages: export TAVERN_DATA_DIR := .venv/lint-data
messages: .venv/installed
	$(BIN)/tavern-server makemessages --locale zh_Hans --no-location --no-wrap --no-obsolete \
		$(addprefix --ignore=,benchmarks constraints.txt data examples sdk tests)
	msgfmt --check-format --output-file $(CATALOGUE).mo $(CATALOGUE).po

constraints: .venv/installed-dev
	{ head -n 1 constraints.txt && $(BIN)/pip freeze --all --exclude pip --exclude-editable; } > .venv/constraints.txt
	mv .venv/constraints.txt constraints.txt

# The JavaScript SDK. Packing needs Node and npm alone; the other two install its tools.
.PHONY: sdk-pack sdk-types sdk-lint

sdk-pack:
	mkdir -p dist
	npm pack --offline --silent --pack-destination dist ./sdk/shared ./sdk/client

sdk-types: sdk/node_modules/.cache/openapi.json
	cd sdk && npm run --silent generate

sdk-lint: sdk/node_modules/.cache/openapi.json
	cd sdk && npm run --silent lint

.PHONY: sdk/node_modules/.cache/openapi.json
sdk/node_modules/.cache/openapi.json: sdk/node_modules/.package-lock.json .venv/installed
	@mkdir -p $(@D)
	TAVERN_DATA_DIR=.venv/lint-data DATABASE_URL= $(BIN)/tavern-server spectacular --format openapi-json --file $@

sdk/node_modules/.package-lock.json: sdk/package-lock.json
	cd sdk && npm ci

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Python 3.11 or newer is needed, as in: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv

# The build backends are installed first because constraints do not reach an isolated build.
# setuptools is for the Alipay SDK, which is published as source.
.venv/installed: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) hatchling editables setuptools
	$(INSTALL) --no-build-isolation --editable .
	@touch $@

.venv/installed-dev: .venv/installed
	$(INSTALL) --no-build-isolation --editable '.[dev]'
	@touch $@
