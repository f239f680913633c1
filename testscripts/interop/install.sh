#!/bin/sh
# Installs the programs that the interop scripts run, at pinned versions, in a
# cache folder outside the checkout. lib.sh puts them on PATH.
set -eu

# One NAME@VERSION a line.
packages='
@anthropic-ai/claude-code@2.1.358
@openai/codex@0.177.3
@google/gemini-cli@0.72.0
opencode-ai@1.19.5
@earendil-works/pi-coding-agent@1.11.0
@anthropic-ai/sdk@1.25.0
@google/genai@3.6.1
openai@7.79.0
@agentclientprotocol/sdk@2.12.1
acpx@0.19.1
ajv@8.20.0
@modelcontextprotocol/server-everything@2026.8.31
@modelcontextprotocol/server-filesystem@2026.8.31
@modelcontextprotocol/server@2.6.0
@modelcontextprotocol/conformance@0.2.0-alpha.12
pyright@1.1.414
pnpm@12.31.0
ssh2@1.17.0
'
# acpx and pi need Node 22, whatever the system has.
packages="$packages node-linux-$(node -p process.arch)@22.23.3"
packages="$packages @jdxcode/mise-linux-$(node -p process.arch)@2026.9.15"

cache=${TERMLINGS_INTEROP_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/termlings-interop}
mkdir -p "$cache"
cd "$cache"
exec 9>lock
flock 9

missing=
for package in $packages; do
	grep -qsF "\"version\": \"${package##*@}\"" "node_modules/${package%@*}/package.json" || missing="$missing $package"
done
if [ -n "$missing" ] || [ ! -f complete ]; then
	rm -f complete
	# shellcheck disable=SC2086 # one package a word
	npm install --prefix . --save-exact --ignore-scripts --no-package-lock --no-audit --no-fund $packages
	# The two install scripts that are needed: each puts a native program in place.
	(cd node_modules/opencode-ai && node postinstall.mjs)
	(cd node_modules/@anthropic-ai/claude-code && node install.cjs)
	touch complete
fi

gopls=v0.23.0
if ! bin/gopls version 2>/dev/null | grep -qF "$gopls"; then
	CGO_ENABLED=0 GOBIN=$PWD/bin go install "golang.org/x/tools/gopls@$gopls"
fi

stripe_mock=v0.203.0
if ! go version -m bin/stripe-mock 2>/dev/null | grep -qF "$stripe_mock"; then
	CGO_ENABLED=0 GOBIN=$PWD/bin go install "github.com/stripe/stripe-mock@$stripe_mock"
fi

# What "go test" needs of Go's own library, compiled once for toolchains.sh.
CGO_ENABLED=0 GOFLAGS='' GOCACHE=$PWD/go-library go build testing testing/internal/testdeps
