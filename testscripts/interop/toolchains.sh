#!/bin/sh
# Real package managers and compilers in agents' checkouts, with only the user's
# own settings to lead them to the registries.
# shellcheck disable=SC2016 # commands in single quotes are for the agent's shell
. "$(dirname "$0")/lib.sh"
# The system's Cargo and Python, since a version manager's need the real HOME.
PATH=$INTEROP_CACHE/node_modules/.bin:$(dirname "$(command -v termlings)"):/usr/bin:$PATH
needs cargo cc go jq make mise npm pnpm python3 ssh zsh
needs_sandbox bwrap landlock
parts=$SOURCE/testscripts/interop/toolchains
requests=$SCRATCH/registry/requests

mkdir "$SCRATCH/registry"
cd "$SCRATCH/registry"
background node "$parts/registry.mjs" .
eventually test -s port
mirror=127.0.0.1:$(cat port)
sh "$parts/publish.sh" "http://$mirror"
background git daemon --listen=127.0.0.1 --export-all --base-path="$PWD/cargo"
eventually git ls-remote git://127.0.0.1/index

token=made-up-token
mkdir -p "$HOME/.cargo" "$HOME/.config/pip" "$HOME/.config/pnpm" "$HOME/.config/mise"
lines "registry=http://$mirror/npm/" "//$mirror/npm/:_authToken=$token" audit=false update-notifier=false >"$HOME/.npmrc"
lines 'minimumReleaseAge: 1234' >"$HOME/.config/pnpm/config.yaml"
go env -w GOPROXY="http://user:$token@$mirror/go" GOSUMDB=off CGO_ENABLED=0
lines '[global]' "index-url = http://user:$token@$mirror/pip" 'trusted-host = 127.0.0.1' >"$HOME/.config/pip/pip.conf"
cat >"$HOME/.cargo/config.toml" <<END
[source.crates-io]
replace-with = "mirror"
[source.mirror]
registry = "git://127.0.0.1/index"
[registries.mirror]
index = "git://127.0.0.1/index"
token = "$token"
END

# mise takes a version that is in its folder for installed.
installed=$HOME/.local/share/mise/installs/zig/0.1.0/bin
mkdir -p "$installed"
lines '#!/bin/sh' 'echo zig says hello' >"$installed/zig"
chmod +x "$installed/zig"
lines '[tools]' 'zig = "0.1.0"' >"$HOME/.config/mise/config.toml"
mise reshim
PATH=$HOME/.local/share/mise/shims:$PATH

begin 'outside a sandbox, the registry gets the token'
npm view for-npm version >/dev/null
has 'with a token' "$requests"

each_was_fetched_once() {
	for archive in v1.0.0.zip for-npm.tgz for-pnpm.tgz greeting.crate any.whl; do
		once "$archive" "$requests"
	done
}

export TERMLINGS_LANDLOCK_ABI=4
for backend in bwrap landlock; do
	mkdir -p "$HOME/$backend/.termlings"
	cd "$HOME/$backend"
	sh "$parts/project.sh"
	echo '{"setup": "make fetch"}' >.termlings/spawn.json
	echo "{\"type\": \"$backend\"}" >.termlings/sandbox.json
	repository ada bob
	: >"$requests"

	begin "$backend: the set-up command fetches from the user's mirrors"
	cloned ada >out 2>err
	same "$(termlings sandbox-exec --agent ada --explain | jget backend)" "$backend"
	each_was_fetched_once

	begin "$backend: each language builds and tests"
	# Compiling Go's own library each time would take minutes.
	cp -R "$INTEROP_CACHE/go-library/." "$(within ada 'echo "$XDG_CACHE_HOME"')/go-build"
	within ada 'make test' >out 2>&1
	for tool in cc go npm pnpm cargo pip; do
		has "$tool says hello" out
	done

	begin "$backend: a zsh here-document and ssh -G work"
	same "$(termlings checkout shell ada -- zsh -c "$(lines 'cat <<END' here END)")" here
	within ada 'ssh -G example.invalid' >out 2>err
	has 'hostname example.invalid' out

	begin "$backend: the user's settings for pnpm and mise hold"
	same "$(within ada 'pnpm config get minimumReleaseAge')" 1234
	same "$(within ada zig)" 'zig says hello'

	begin "$backend: a second start installs again without fetching"
	within ada 'rm -r npm/node_modules pnpm/node_modules'
	termlings spawn --agent ada -- sh -c 'make fetch && touch fetched' >out 2>err
	eventually test -e "$(checkout_of ada path)/fetched"
	within ada 'test -d npm/node_modules/for-npm; test -d pnpm/node_modules/for-pnpm'
	each_was_fetched_once

	begin "$backend: a second agent is set up without fetching"
	cloned bob >out 2>err
	within bob 'test -d pnpm/node_modules/for-pnpm; .venv/bin/python -c "import greeting"'
	each_was_fetched_once

	begin "$backend: no token has arrived"
	lacks 'with a token' "$requests"
	for settings in .npmrc .config/go/env .cargo/config.toml .config/pip/pip.conf; do
		has "$token" "$HOME/$settings"
		within ada "env; cat ~/$settings; cat '$HOME/$settings' || true" >out 2>err
		has 127.0.0.1 out
		lacks "$token" out
	done
done

# ssh wants a user who is in the password file.
ORDINARY_USER=$(id -u nobody)
again_as_user
