# Where to install. The lower-case names of the GNU standards work too.
prefix ?= /usr/local
PREFIX ?= $(prefix)
exec_prefix ?= $(PREFIX)
bindir ?= $(exec_prefix)/bin
libexecdir ?= $(exec_prefix)/libexec
datarootdir ?= $(PREFIX)/share
datadir ?= $(datarootdir)
BINDIR ?= $(bindir)
LIBEXECDIR ?= $(libexecdir)
DATADIR ?= $(datadir)
mandir ?= $(DATADIR)/man
MANDIR ?= $(mandir)
BASHCOMPDIR ?= $(DATADIR)/bash-completion/completions
ZSHCOMPDIR ?= $(DATADIR)/zsh/site-functions
FISHCOMPDIR ?= $(DATADIR)/fish/vendor_completions.d

# These give a folder as one word of the shell. zsh and dash leave the tilde in
# PREFIX=~/.local for us to expand.
quote = '$(subst ','\'',$(1))'
home = $(if $(filter ~/%,$(firstword $(1))),$(subst ^~/,$(HOME)/,^$(1)),$(1))
staged = $(call quote,$(call home,$(DESTDIR))$(call home,$(1)))

# An archive has its version in .version, which wins over any repository that a
# packager keeps it in.
described = $(shell grep -m1 '^[0-9A-Za-z]' .version || { test -e .git && git describe --tags --match 'v[0-9]*' --always $(1); } 2>/dev/null)
VERSION ?= $(or $(call described,--dirty),devel)
GO ?= go
FUZZTIME ?= 20s
GO_LDFLAGS ?= -s -w
LINK = $(GO_LDFLAGS) -X termlings/lib/sys/libexec.version=$(VERSION)
# Every service that the tools call speaks HTTP/1.1, and a dozen would each carry HTTP/2.
FLAGS = -tags nethttpomithttp2 -trimpath -buildvcs=false -ldflags '$(LINK)'
BUILD = CGO_ENABLED=0 $(GO) build $(FLAGS)
TOOLS = $(notdir $(wildcard cmd/*))

.PHONY: build standins vet lint test race fuzz interop bench demo install uninstall release-dry-run release-check clean
# Go builds in parallel by itself, and "make -j build install" must not build twice at once.
.NOTPARALLEL:

# build/ has the layout of an installation.
build:
	@mkdir -p build/bin build/libexec/termlings build/share/man
	@$(BUILD) -o build/libexec/termlings/ $(addprefix ./cmd/,$(TOOLS))
	@ln -sf ../libexec/termlings/termlings build/bin/termlings
	@for section in 1 5 7; do ln -sfn ../../../man build/share/man/man$$section; done
	@printf '%s\n' 'version=$(VERSION)' 'source=$(call described)' >build/built

# So that "make && sudo make install" does not compile as root.
build/built: Makefile .version go.mod $(shell find cmd lib)
	@$(MAKE) build

# The line that build/built must hold for install to take the build as it is: the
# VERSION given, or else the source's own. It is empty if git will not say, as it
# may not to root. --dirty is left out because it writes git's index.
wanted = $(if $(filter file,$(origin VERSION)),$(addprefix source=,$(call described)),version=$(VERSION))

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
	shellcheck -x -P SCRIPTDIR .ci/run .ci/release cmd/complete/scripts/termlings.bash $$(find testscripts -name '*.sh')
	mandoc -Tlint -Wwarning man/*.[1-9]

test: build standins
	$(GO) test -count=1 -timeout 20m -parallel 4 ./...

# The race detector, which needs a C compiler, on the packages that share memory
# and on the scripts of the tools that run for long. A race ends the process.
RACY = acp attach console remote sandbox-exec scheduler spawn supervise
race: export GORACE = halt_on_error=1 atexit_sleep_ms=0
race: build standins
	$(GO) test -race -trimpath -timeout 20m -skip FiveHundredTurns $$($(GO) list -f '{{.ImportPath}} {{.Imports}}' ./cmd/... ./lib/... | awk '/[[ ](sync|context)[] ]/ { print $$1 }')
	rm -rf build/race && mkdir build/race && cp -RP build/bin build/libexec build/race
	$(GO) build -race $(FLAGS) -o build/race/libexec/termlings/ $(addprefix ./cmd/,$(RACY))
	TERMLINGS_TEST_BIN='$(CURDIR)/build/race/bin' $(GO) test -count=1 -timeout 20m ./testscripts \
		-run 'TestScripts/^(attach|builtin|console|delivery|lsp|machines|mail|mcp-session|presence|respawn|sandbox-beside|sandbox-history|sandbox-links|sandbox-process|sandbox-settings|sandbox-slow-git|scheduler|spawn|wall)'

# make test runs only the seeds. ONLY narrows by a target's path or name.
fuzz:
	@failed=; for target in $$(grep -r --include='*_test.go' '^func Fuzz' cmd lib | sed 's|/[^/]*:func |:|; s|(.*||' | grep -e '$(or $(ONLY),.)'); do \
		echo "$$target"; \
		$(GO) test -run '^$$' -fuzz "^$${target#*:}\$$" -fuzztime $(FUZZTIME) $(FUZZFLAGS) "./$${target%:*}" || failed="$$failed $$target"; \
	done; test -z "$$failed" || { echo "failed:$$failed"; exit 1; }

interop: build standins
	sh testscripts/interop/install.sh
	TERMLINGS_INTEROP=1 FIXTURES='$(abspath $(FIXTURES))' $(GO) test -count=1 -timeout 60m -v -p 1 -run 'TestInterop/$(ONLY)' ./testscripts ./testscripts/manual

bench: build standins
	$(BUILD) -o build/bench/ ./testscripts/bench/...
	build/bench/bench build $(ONLY); missed=$$?; \
		$(if $(ONLY),,KILLS=1000 $(GO) test -count=1 -timeout 30m -v ./testscripts/faults &&) exit $$missed

demo: build
	@sh testscripts/demo/run.sh

# The link in bin is relative where that leads to the tools, so that the tree can move.
install: build/built
	@wanted='$(wanted)'; test -z "$$wanted" || grep -qxF "$$wanted" build/built || $(MAKE) build
	install -d $(call staged,$(BINDIR)) $(call staged,$(LIBEXECDIR))/termlings
	@for tool in $(TOOLS); do install -m 755 build/libexec/termlings/$$tool $(call staged,$(LIBEXECDIR))/termlings || exit 1; done
	bin=$(call quote,$(call home,$(BINDIR))) door=$(call quote,$(call home,$(LIBEXECDIR)))/termlings/termlings link=$(call staged,$(BINDIR))/termlings; \
		ln -sf "../$${door#"$${bin%/?*}"/}" "$$link"; \
		test "$$link" -ef $(call staged,$(LIBEXECDIR))/termlings/termlings || ln -sf "$$door" "$$link"
	for section in 1 5 7; do \
		install -d $(call staged,$(MANDIR))/man$$section && \
		install -m 644 man/*.$$section $(call staged,$(MANDIR))/man$$section || exit 1; \
	done
	install -d $(call staged,$(BASHCOMPDIR)) $(call staged,$(ZSHCOMPDIR)) $(call staged,$(FISHCOMPDIR))
	install -m 644 cmd/complete/scripts/termlings.bash $(call staged,$(BASHCOMPDIR))/termlings
	install -m 644 cmd/complete/scripts/termlings.zsh $(call staged,$(ZSHCOMPDIR))/_termlings
	install -m 644 cmd/complete/scripts/termlings.fish $(call staged,$(FISHCOMPDIR))/termlings.fish

uninstall:
	rm -f $(call staged,$(BINDIR))/termlings $(call staged,$(BASHCOMPDIR))/termlings $(call staged,$(ZSHCOMPDIR))/_termlings $(call staged,$(FISHCOMPDIR))/termlings.fish
	@for page in $(notdir $(wildcard man/*)); do rm -f $(call staged,$(MANDIR))/man$${page##*.}/$$page; done
	@for tool in $(TOOLS); do rm -f $(call staged,$(LIBEXECDIR))/termlings/$$tool; done
	test ! -d $(call staged,$(LIBEXECDIR))/termlings || rmdir $(call staged,$(LIBEXECDIR))/termlings

release-dry-run:
	.ci/release dist $(PLATFORMS)

release-check: standins
	sh testscripts/release/check.sh '$(ONLY)'

clean:
	rm -rf build dist
