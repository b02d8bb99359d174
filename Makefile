include tools/versions.mk

TOOLS    := $(CURDIR)/.tools
VALIDATE := $(TOOLS)/proto/buf/validate/validate.proto
SCRIPTS   = $(shell git ls-files '*.py' ':!python')
PACKAGE  := $(TOOLS)/python-package

export CGO_ENABLED ?= 0
export PATH := $(TOOLS):$(PATH)

.DELETE_ON_ERROR:
.PHONY: build test bench lint lint-go lint-proto lint-python generate generate-proto dist stubs test-python

# Without gRPC's tracing pages the programs are a quarter smaller, and start sooner.
build:
	go build -tags grpcnotrace -o bin/hastings ./cmd/client
	go build -tags grpcnotrace -o bin/hastings-server ./cmd/server

test:
	go test ./...

# Installing the package again compiles its server again.
test-python: $(PACKAGE)/installed
	$(PACKAGE)/bin/pip install --quiet --disable-pip-version-check --editable ./python
	cd python && $(PACKAGE)/bin/pytest

# Times Hastings beside its peers, less any that will not install. See bench/README.md.
bench: build $(TOOLS)/bench/installed
	$(if $(DATA),,$(error name the folder of posteriordb's data: make bench DATA=folder))
	-xargs -n 1 $(TOOLS)/bench/bin/pip install --quiet --disable-pip-version-check < bench/peers.txt
	$(TOOLS)/bench/bin/python bench/race/run.py --data '$(DATA)' $(ARGS)

# Archives of the two programs, and Python wheels, in out/dist.
PLATFORMS = $(foreach system,linux darwin windows,$(system)/amd64 $(system)/arm64)
dist: $(TOOLS)/python/installed
	tools/dist.sh $(PLATFORMS)

# Stubs for another language. A plugin is one of protoc's own, or NAME for a protoc-gen-NAME on PATH.
PLUGINS = es
OPTIONS =
OUT     = out/stubs
stubs: $(TOOLS)/buf $(VALIDATE) $(if $(filter es,$(PLUGINS)),$(TOOLS)/protoc-gen-es)
	for plugin in $(PLUGINS); do \
	  $(TOOLS)/buf generate proto --exclude-type buf.validate --output '$(OUT)' --template \
	    '{"version": "v1", "plugins": [{"plugin": "'$$plugin'", "out": ".", "opt": "$(OPTIONS)"}]}' || exit; \
	done

lint: lint-go lint-proto lint-python

lint-go: $(TOOLS)/golangci-lint
	$(TOOLS)/golangci-lint run

lint-proto: $(TOOLS)/buf $(VALIDATE)
	$(TOOLS)/buf lint proto
	$(TOOLS)/buf format --diff --exit-code proto

lint-python: $(TOOLS)/python/installed $(PACKAGE)/installed
	cd python && $(TOOLS)/python/bin/ruff check && $(TOOLS)/python/bin/ruff format --check
	cd python && $(TOOLS)/python/bin/mypy --python-executable $(PACKAGE)/bin/python
	$(TOOLS)/python/bin/ruff check $(SCRIPTS)
	for script in $(SCRIPTS); do $(TOOLS)/python/bin/mypy --config-file tools/mypy.ini $$script || exit; done

generate: generate-proto
	go generate ./...

generate-proto: $(TOOLS)/buf $(TOOLS)/protoc-gen-go $(TOOLS)/protoc-gen-go-grpc $(TOOLS)/python/installed $(VALIDATE)
	$(TOOLS)/buf generate
	rm -f python/src/hastings/v1/*_pb2.py*
	$(TOOLS)/buf generate --template python/buf.gen.yaml
	$(TOOLS)/buf build proto --as-file-descriptor-set -o - | go run -C tools ./rschema > r/inst/proto/hastings.proto

$(addprefix $(TOOLS)/,buf golangci-lint protoc-gen-go protoc-gen-go-grpc): tools/versions.mk
	GOBIN=$(TOOLS) go install $($(@F))
	@touch $@

$(VALIDATE): tools/go.mod tools/validateproto/main.go
	mkdir -p $(@D)
	go run -C tools ./validateproto > $@

$(TOOLS)/protoc-gen-es: tools/versions.mk
	npm install --silent --prefix $(TOOLS)/node $($(@F))
	ln -sf node/node_modules/.bin/$(@F) $@
	@touch $@

$(TOOLS)/python/installed: tools/requirements.txt
$(TOOLS)/bench/installed: bench/requirements.txt
$(PACKAGE)/installed: python/requirements-dev.txt
$(TOOLS)/python/installed $(TOOLS)/bench/installed $(PACKAGE)/installed:
	python3 -m venv $(@D)
	$(@D)/bin/pip install --quiet --disable-pip-version-check -r $<
	touch $@
