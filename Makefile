# `make help` lists the targets. Those that train install libtorch themselves.

COMMIT := $(shell test -e .git && git describe --always --dirty --exclude='*' 2>/dev/null)
# Only flags of the linker: a flag of the compiler, such as -trimpath, would compile gotch's C++ again.
STAMP := -X github.com/patience-rl/patience/internal/version.commit=$(COMMIT)

.DEFAULT_GOAL := build
include $(wildcard scripts/*.mk)

.PHONY: help onnxruntime build run test bench fuzz lint clean

help: ## List these targets
	@awk -F ':.*## ' '/^[a-z][a-z0-9-]*:.*## / { printf "  make %-14s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)

onnxruntime: ## Install onnxruntime, which plays .onnx files, in the user's cache
	@scripts/onnxruntime.sh >/dev/null

build: ## Build bin/patience; the first build takes a few minutes
	@scripts/onnxruntime.sh >/dev/null || echo "Going on without onnxruntime: this program will not play .onnx files." >&2
	$(TORCH_ENV) go build -tags torch -ldflags '$(STAMP)' -o bin/patience ./cmd/patience

KLONDIKE_TIME ?= 45s
METRO_TIME ?= 20s
EPISODES ?= 10000

run: build ## Train on both games, compare with the heuristic, export and report, in a new folder of out/
	@scripts/run.sh $(KLONDIKE_TIME) $(METRO_TIME) $(EPISODES)

# The commands' tests start the program hundreds of times, and libtorch is slow to
# load. So they run without it, and only those named for training run again with it.
test: onnxruntime ## Run the Go tests, training and the examples included
	CGO_ENABLED=0 go vet ./...
	CGO_ENABLED=0 go test ./cmd/patience
	$(TORCH_ENV) go test -tags torch -run Training ./cmd/patience
	$(TORCH_ENV) go test -tags torch $$($(TORCH_ENV) go list -tags torch ./... | grep -v '/cmd/patience$$')

bench: ## Run the Go benchmarks, on one core and on all
	$(TORCH_ENV) go test -tags torch -p 1 -run '^$$' -bench . -cpu "1,$$(getconf _NPROCESSORS_ONLN)" ./...

FUZZ_TIME ?= 5m

fuzz: ## Run each fuzz target for FUZZ_TIME
	scripts/fuzz.sh $(FUZZ_TIME)

lint: ## Run golangci-lint and shellcheck, installing them if need be
	$(TORCH_ENV) scripts/linter.sh golangci-lint run
	scripts/linter.sh shellcheck .ci/run scripts/*.sh scripts/patience-go

clean: ## Remove bin/ and dist/; results in out/ stay
	rm -rf bin dist
