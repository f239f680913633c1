PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
LIBEXECDIR ?= $(PREFIX)/libexec
MANDIR ?= $(PREFIX)/share/man

GO ?= go
VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo devel)
FLAGS = -trimpath -buildvcs=false -ldflags '-s -w -X termlings/lib/libexec.version=$(VERSION)'
BUILD = CGO_ENABLED=0 $(GO) build $(FLAGS)
TOOLS = $(notdir $(wildcard cmd/*))

.PHONY: build standins vet lint test race interop bench demo install clean

# build/ has the layout of an installation.
build:
	@mkdir -p build/bin build/libexec/termlings
	$(BUILD) -o build/libexec/termlings/ ./cmd/...
	@ln -sf ../libexec/termlings/termlings build/bin/termlings

standins:
	@mkdir -p build/standin
	CGO_ENABLED=0 $(GO) build -trimpath -buildvcs=false -o build/standin/ ./testscripts/standin/...

vet:
	GOOS=linux $(GO) vet ./...
	GOOS=darwin GOARCH=arm64 $(GO) vet ./...

lint:
	@unformatted=$$(gofmt -l cmd lib testscripts); test -z "$$unformatted" || { echo "not gofmt-clean: $$unformatted"; exit 1; }
	staticcheck ./...
	GOOS=darwin GOARCH=arm64 staticcheck ./...
	shellcheck -x -P SCRIPTDIR .ci/run $$(find testscripts -name '*.sh')
	mandoc -Tlint -Wwarning man/*.[1-9]

test: build standins
	$(GO) test -count=1 -timeout 20m ./...

# The race detector, which needs a C compiler, on the packages that share memory
# and on the scripts of the tools that run for long. A race ends the process.
RACY = acp attach console sandbox-exec scheduler spawn supervise
race: export GORACE = halt_on_error=1 atexit_sleep_ms=0
race: build standins
	$(GO) test -race -trimpath -timeout 20m -skip FiveHundredTurns $$($(GO) list -f '{{.ImportPath}} {{.Imports}}' ./cmd/... ./lib/... | awk '/[[ ](sync|context)[] ]/ { print $$1 }')
	rm -rf build/race && mkdir build/race && cp -RP build/bin build/libexec build/race
	$(GO) build -race $(FLAGS) -o build/race/libexec/termlings/ $(addprefix ./cmd/,$(RACY))
	TERMLINGS_TEST_BIN='$(CURDIR)/build/race/bin' $(GO) test -count=1 -timeout 20m ./testscripts \
		-run 'TestScripts/^(attach|builtin|console|delivery|lsp|mail|mcp-session|presence|respawn|sandbox-process|scheduler|spawn|wall)'

interop: build standins
	sh testscripts/interop/install.sh
	TERMLINGS_INTEROP=1 FIXTURES='$(abspath $(FIXTURES))' $(GO) test -count=1 -timeout 60m -v -run 'TestInterop/$(ONLY)' ./testscripts

bench: build standins
	$(BUILD) -o build/bench/ ./testscripts/bench/...
	build/bench/bench build $(ONLY)
	$(if $(ONLY),,KILLS=1000 $(GO) test -count=1 -timeout 30m -v ./testscripts/faults)

demo: build
	@sh testscripts/demo/run.sh

install: build
	install -d '$(DESTDIR)$(BINDIR)' '$(DESTDIR)$(LIBEXECDIR)/termlings'
	install -m 755 $(addprefix build/libexec/termlings/,$(TOOLS)) '$(DESTDIR)$(LIBEXECDIR)/termlings'
	ln -sf '$(if $(filter $(dir $(BINDIR)),$(dir $(LIBEXECDIR))),../$(notdir $(LIBEXECDIR)),$(LIBEXECDIR))/termlings/termlings' '$(DESTDIR)$(BINDIR)/termlings'
	for section in 1 5 7; do \
		install -d '$(DESTDIR)$(MANDIR)'/man$$section && \
		install -m 644 man/*.$$section '$(DESTDIR)$(MANDIR)'/man$$section || exit 1; \
	done

clean:
	rm -rf build
