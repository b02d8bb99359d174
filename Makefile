include tools/versions.mk

TOOLS    := $(CURDIR)/.tools
VALIDATE := $(TOOLS)/proto/buf/validate/validate.proto
SCRIPTS   = $(shell git ls-files '*.py')

export CGO_ENABLED ?= 0
export PATH := $(TOOLS):$(PATH)

.DELETE_ON_ERROR:
.PHONY: build test lint lint-go lint-proto lint-python generate generate-proto

# Without gRPC's tracing pages the programs are a quarter smaller, and start sooner.
build:
	go build -tags grpcnotrace -o bin/hastings ./cmd/client
	go build -tags grpcnotrace -o bin/hastings-server ./cmd/server

test:
	go test ./...

lint: lint-go lint-proto lint-python

lint-go: $(TOOLS)/golangci-lint
	$(TOOLS)/golangci-lint run

lint-proto: $(TOOLS)/buf $(VALIDATE)
	$(TOOLS)/buf lint proto
	$(TOOLS)/buf format --diff --exit-code proto

lint-python: $(TOOLS)/python/installed
	$(TOOLS)/python/bin/ruff check $(SCRIPTS)
	for script in $(SCRIPTS); do $(TOOLS)/python/bin/mypy --config-file tools/mypy.ini $$script || exit; done

generate: generate-proto
	go generate ./...

generate-proto: $(TOOLS)/buf $(TOOLS)/protoc-gen-go $(TOOLS)/protoc-gen-go-grpc $(VALIDATE)
	$(TOOLS)/buf generate

$(addprefix $(TOOLS)/,buf golangci-lint protoc-gen-go protoc-gen-go-grpc): tools/versions.mk
	GOBIN=$(TOOLS) go install $($(@F))
	@touch $@

$(VALIDATE): tools/go.mod tools/validateproto/main.go
	mkdir -p $(@D)
	go run -C tools ./validateproto > $@

$(TOOLS)/python/installed: tools/requirements.txt
	python3 -m venv $(@D)
	$(@D)/bin/pip install --quiet --disable-pip-version-check -r $<
	touch $@
