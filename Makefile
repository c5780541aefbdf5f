GOLANGCI_VERSION := v2.15.0
GOLANGCI := .tools/golangci-lint-$(GOLANGCI_VERSION)/golangci-lint

# To narrow a run: make test PKGS=./internal/auth TESTFLAGS=-race
PKGS ?= ./...
TESTFLAGS ?=

.PHONY: build test lint

build:
	go build ./cmd/cairn

test:
	@scripts/install-packages || echo "Carrying on without them." >&2
	@scripts/test $(TESTFLAGS) $(PKGS)

lint: $(GOLANGCI)
	@unformatted=$$(gofmt -l $$(go list -f '{{.Dir}}' $(PKGS))) || exit; \
	if [ -n "$$unformatted" ]; then printf 'Run gofmt -w on:\n%s\n' "$$unformatted" >&2; exit 1; fi
	go vet $(PKGS)
	$(GOLANGCI) run $(PKGS)

# The version is in the path, so that changing it installs afresh.
$(GOLANGCI):
	GOBIN="$(CURDIR)/$(@D)" go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(GOLANGCI_VERSION)
