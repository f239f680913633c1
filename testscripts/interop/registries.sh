#!/bin/sh
# With no settings, real package managers are let through to their own registries. The
# user's proxy plays those, so each tool gets as far as its TLS greeting.
# shellcheck disable=SC2016 # commands in single quotes are for the sandbox's shell
. "$(dirname "$0")/lib.sh"
PATH=$INTEROP_CACHE/node_modules/.bin:$(dirname "$(command -v termlings)"):/usr/bin:$PATH
# A distribution's Cargo may be so old that it takes its index from a forge.
if newer=$(env -u HOME rustup which cargo 2>/dev/null); then PATH=$(dirname "$newer"):$PATH; fi
needs cargo go jq mvn npm pip3 pnpm
needs_sandbox bwrap
background web-server "$SCRATCH/world"
eventually test -s "$SCRATCH/world/address"
HTTPS_PROXY=http://$(cat "$SCRATCH/world/address")
export HTTPS_PROXY HTTP_PROXY="$HTTPS_PROXY"
outcomes() { termlings proxy log --json | jq -r --argjson old "$1" '.[$old:][] | "\(.outcome) \(.why)" | sub(" of .*"; "")' | sort -u; }

# reaches PROGRAM FILE CONTENT ARGUMENTS runs a tool in a project that has only that file.
reaches() {
	begin "$1 reaches its registry, and nothing is refused"
	mkdir "$SCRATCH/$1"
	cd "$SCRATCH/$1"
	echo "$3" >"$2"
	old=$(termlings proxy log --json | jq length)
	termlings sandbox-exec -- sh -c "$1 $4" >out 2>err || true
	same "$(outcomes "$old")" "reached a registry"
	jq -e '.registries | length > 0' "$HOME/.cache/termlings/registries/$1"-*.json >/dev/null # two tools may share one
	exits 1 grep -iE 'UNDICI|experimental|Picked up|unknown (env|user) config' out err
}
reaches npm package.json '{}' 'view --fetch-retries=0 --no-update-notifier absent'
reaches pnpm pnpm-workspace.yaml 'fetchRetries: 0' 'view absent'
reaches go go.mod 'module own' 'list -m absent.test/module@v1.0.0'
reaches pip3 requirements.txt absent 'download --retries=0 absent'
reaches cargo Cargo.toml '[workspace]' 'search --config net.retry=0 absent'
reaches mvn pom.xml '<project><modelVersion>4.0.0</modelVersion><groupId>a</groupId><artifactId>a</artifactId><version>1</version></project>' '-B -q compile'
# These are tested where they are installed.
! command -v uv >/dev/null || reaches uv Pipfile '' 'pip install --target here absent'
! command -v yarn >/dev/null || reaches yarn yarn.lock '' 'info absent'
! command -v gem >/dev/null || reaches gem Gemfile '' 'fetch absent'

begin "Node's fetch goes through the proxy, with no warning, and other warnings are kept"
termlings sandbox-exec --connect one.test -- node -e 'fetch("http://one.test/").then((answer) => answer.text()).then(console.log)' >out 2>err
has 'one.test says hello' out
test ! -s err
termlings sandbox-exec -- node -e 'process.emitWarning("mind this")' 2>err
has 'mind this' err
