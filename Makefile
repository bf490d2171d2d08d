# Tests that hold outside answers run when FITCHECK_DATA and FITCHECK_WORKLOADS name their folders.

FUZZTIME ?= 1m
TOOLS := $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/fitcheck
INSTALL := sh internal/qa/peers/install.sh
GOLANGCI_LINT := $(TOOLS)/lint/bin/golangci-lint
PEERS := $(TOOLS)/python/bin
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64
PYTHON_FILES = $(shell git ls-files '*.py')
PYTHON_SOURCE = $(shell git ls-files '*.py' ':!docs' ':!internal/qa' ':!*/tests/*' ':!*/testdata/*')

.PHONY: test race lint lint-adapters faults fuzz steering peers go-peers install-peers bench dist test-package

test:
	go test $(FLAGS) ./...

# Without GORACE every process sleeps a second as it ends, and the tests start hundreds.
race:
	GORACE=atexit_sleep_ms=0 FITCHECK_PYTHON= go test -race -short $(FLAGS) ./...

lint:
	$(INSTALL) lint
	go mod tidy -diff
	$(GOLANGCI_LINT) run
	cd internal/qa/peers/golibs && $(GOLANGCI_LINT) run

lint-adapters: install-peers
	$(PEERS)/ruff check $(PYTHON_FILES)
	$(PEERS)/ruff format --check $(PYTHON_FILES)
	$(PEERS)/mypy $(PYTHON_SOURCE)
	Rscript -e 'lints <- lintr::lint_dir(); print(lints); quit(status = length(lints) > 0)'

# FLAGS='-only lda -v' narrows the run and prints the findings.
faults:
	go run ./internal/qa/faults/score $(FLAGS)

fuzz:
	@set -e; for package in $$(go list ./...); do \
		for target in $$(go test -list '^Fuzz' $$package | grep '^Fuzz'); do \
			echo "$$package $$target"; \
			go test -run '^$$' -fuzz "^$$target\$$" -fuzztime $(FUZZTIME) $$package; \
		done; \
	done

# Shows that coverage steers the fuzzer. Each FuzzNeedle target has a rare fault, which must be found within FUZZTIME.
steering:
	@set -e; cd "$$(mktemp -d)"; go -C $(CURDIR) test -c -fuzz . -o "$$PWD/test" ./fuzz; \
	for target in $$(./test -test.list '^FuzzNeedle'); do \
		FITCHECK_STEERING=1 ./test -test.run '^$$' -test.fuzz "$$target" -test.fuzztime $(FUZZTIME) \
			-test.fuzzcachedir cache 2>&1 | grep -m1 '^--- FAIL'; \
	done; rm -r "$$PWD"

install-peers:
	$(INSTALL) python r

# With FITCHECK_PYTHON set, the tests that need Python or R run too.
peers: install-peers go-peers
	FITCHECK_PYTHON=$(PEERS)/python $(MAKE) test FLAGS='-count=1 -timeout 30m'

go-peers:
	cd internal/qa/peers/golibs && go test -count=1 .

bench: install-peers
	FITCHECK_PYTHON=$(PEERS)/python go run ./internal/qa/bench $(FLAGS)

# Writes a wheel with the command inside to dist/, for each of PLATFORMS.
dist:
	$(INSTALL) build
	rm -f dist/fitcheck-*.whl
	cd adapters/python && for platform in $(PLATFORMS); do \
		GOOS=$${platform%/*} GOARCH=$${platform#*/} $(TOOLS)/build/bin/hatchling build -t wheel -d ../../dist || exit; \
	done

# Installs a wheel, and the last commit by its git URL, and tests the package as installed.
test-package: dist
	$(INSTALL) python oldest
	sh adapters/python/tests/install.sh $(TOOLS)/python/bin/python $(TOOLS)/oldest/bin/python
