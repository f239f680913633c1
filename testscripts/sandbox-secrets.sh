#!/bin/sh
# shellcheck disable=SC2016 # commands in single quotes are for the agent's shell
# An agent finds none of the user's secrets, under whatever names, and has their tools and settings.
TMPDIR=/var/tmp
. "$(dirname "$0")/lib.sh"
needs git
needs_sandbox bwrap landlock
marker=MARKER$$
export TERMLINGS_LANDLOCK_ABI=4 "ODD_NAME_$$=$marker" LC_SECRET=$marker https_proxy="http://me:$marker@proxy.example:3128"

export GOPROXY="https://dl.cloudsmith.io/$marker/o/r/go/,direct" PIP_EXTRA_INDEX_URL="https://pypi.fury.io/$marker/me/"
withheld=token-withheld-see-TERMLINGS_WITHHELD

# saved FILE LINE... writes a file of the user's.
saved() {
	mkdir -p "$(dirname "$HOME/$1")"
	file=$HOME/$1
	shift
	lines "$@" >"$file"
}
for file in .odd-history other-project/.env .cache/odd/token .cargo/credentials.toml .local/share/odd/key other-tool/src/code .cache/huggingface/token; do
	saved "$file" "$marker"
done
saved .gitconfig '[user]' 'name = Op' '[include]' 'path = .gitconfig-more' '[http]' "extraHeader = Authorization: $marker" \
	"[url \"https://me:$marker@git.example/\"]" 'insteadOf = https://short/'
saved .gitconfig-more '[pull]' 'ff = only'
saved .npmrc "registry=https://me:$marker@npm.example/" '@shop:registry = https://shop.example/' ignore-scripts=true "//npm.example/:_authToken=$marker" "# old=$marker" \
	"@own:registry=https://npm.fury.io/$marker/me/"
saved .cargo/config.toml '[registries.own]' 'index = "sparse+https://crates.example/"' "token = \"$marker\""
saved .cache/ms-playwright/chromium-1/INSTALLATION_COMPLETE ''

# Toolchains as their managers lay them out.
tool() { saved "$1" '#!/bin/sh' "$2" && chmod +x "$HOME/$1"; }
tool .nvm/versions/node/v1/lib/node_modules/npm/cli 'echo from-nvm'
mkdir "$HOME/.nvm/versions/node/v1/bin"
ln -s ../lib/node_modules/npm/cli "$HOME/.nvm/versions/node/v1/bin/by-link"
tool .pyenv/shims/by-shim "exec $HOME/.pyenv/libexec/pyenv"
tool .pyenv/libexec/pyenv "exec $HOME/.pyenv/versions/1/bin/real"
tool .pyenv/versions/1/bin/real 'echo from-pyenv'
saved .nvm/versions/node/v1/etc/npmrc fund=false "//npm.example/:_authToken=$marker"
saved .pyenv/versions/1/pip.conf '[global]' "index-url = https://me:$marker@pip.example/"
saved .pyenv/versions/2/.condarc channels: '  - conda-forge'
saved conda/conda-meta/history ''
saved conda/.condarc channels: "  - https://conda.example/t/$marker/own"
saved conda/envs/web/etc/npmrc "_auth=$marker"
tool conda/bin/conda true
tool maven/bin/mvn true
saved maven/bin/m2.conf ''
saved maven/conf/settings.xml "<settings><servers><server><password>$marker</password></server></servers>" '<mirrors><mirror>m</mirror></mirrors></settings>'
saved off-path/lib/node_modules/npm/name off-path
saved off-path/etc/npmrc "_auth=$marker"
tool off-path/bin/show "cat $HOME/off-path/lib/node_modules/npm/name $HOME/off-path/etc/npmrc 2>/dev/null || true"
tool .cargo/bin/rustup 'exec "$HOME/.rustup/toolchains/stable/rustc"'
tool .rustup/toolchains/stable/rustc 'echo from-rustup'
tool .local/share/app/versions/1 'echo from-local'
mkdir "$HOME/.local/bin" "$HOME/other-tool/.git"
ln -s "$HOME/.local/share/app/versions/1" "$HOME/.local/bin/app"
tool other-tool/bin/other 'echo from-project'
PATH=$HOME/maven/bin:$HOME/conda/bin:$HOME/.nvm/versions/node/v1/bin:$HOME/.pyenv/shims:$HOME/.cargo/bin:$HOME/.local/bin:$HOME/other-tool/bin:$HOME:$PATH

repository ada bob
lines "STRIPE_API_KEY=$marker" "NOT_GIVEN=$marker" FOR_BOB=given >.termlings/.env
echo "$marker" >untracked
mkdir "$SCRATCH/disk"

for backend in bwrap landlock; do
	begin "$backend: the wall is whole"
	echo "{\"type\": \"$backend\", \"agents\": {\"bob\": {\"keep\": [\"FOR_BOB\"]}}}" >.termlings/sandbox.json
	termlings spawn --json --agent ada -- puppet >out 2>err
	same "$(jget 0.sandbox.backend out) $(jget 0.sandbox.whole out)" "$backend true"
	tree=$(checkout_of ada path)

	begin "$backend: no secret is found, old or new"
	saved ".made-later-$backend" "$marker"
	echo "$marker" >"$SCRATCH/disk/$backend"
	find "$HOME" "$SCRATCH/disk" "$PWD" -type f ! -path '*/termlings/*' >"$tree/paths"
	echo MARKER0 >"$tree/control"
	cat >"$tree/search" <<END
env; cat /proc/*/environ; git config --list
grep -rs MARKER . "$SCRATCH" "\$TMPDIR" -h --exclude=search
find -L "\$HOME" -type f -exec cat {} +
while read -r path; do cat "\$path"; done <paths
END
	termlings message ada 'RUN rm -f found; sh search >"$TMPDIR/found" 2>/dev/null; grep -a "MARKER[0-9]" "$TMPDIR/found" | sort -u >count; mv count found' >/dev/null
	eventually test -s "$tree/found"
	same "$(cat "$tree/found")" MARKER0
	rm "$tree/found"
	termlings stop ada >/dev/null

	begin "$backend: tools, settings and installed browsers are there"
	same "$(within ada 'by-link; by-shim; rustup; app; other')" "$(lines from-nvm from-pyenv from-rustup from-local from-project)"
	same "$(within ada 'git config user.name; git config pull.ff; git ls-remote --get-url https://short/x')" \
		"$(lines Op only https://git.example/x)"
	same "$(within ada 'cat ~/.npmrc ~/.cargo/config.toml')" \
		"$(lines fund=false registry=https://npm.example/ '@shop:registry = https://shop.example/' ignore-scripts=true "@own:registry=https://npm.fury.io/$withheld/me/" '[registries.own]' 'index = "sparse+https://crates.example/"')"
	same "$(within ada "cat ~/.condarc $HOME/.pyenv/versions/2/.condarc")" "$(lines channels: "  - https://conda.example/t/$withheld/own" channels: '  - conda-forge')"
	within ada "cat $HOME/.pyenv/versions/1/pip.conf" >out
	has "index-url = https://pip.example/" out
	same "$(termlings sandbox-exec --agent ada -- "$HOME/off-path/bin/show")" off-path
	within ada 'test -e "$XDG_CACHE_HOME/ms-playwright/chromium-1/INSTALLATION_COMPLETE"; mkdir -p "$XDG_CACHE_HOME/ms-playwright/chromium-2"'
	test ! -e "$HOME/.cache/ms-playwright/chromium-2"

	begin "$backend: what is withheld leads to no public registry, and can be granted"
	same "$(within ada 'echo "$GOPROXY $PIP_INDEX_URL"; cat ~/.m2/settings.xml')" \
		"$(lines "https://dl.cloudsmith.io/$withheld/o/r/go/ https://pypi.fury.io/$withheld/me/" '<settings><mirrors><mirror>m</mirror></mirrors></settings>')"
	within ada 'echo "$TERMLINGS_WITHHELD"' >out
	for grant in 'keep GOPROXY' "read $HOME/.npmrc" "read $HOME/maven/conf/settings.xml"; do has "$grant" out; done
	termlings sandbox-exec --agent ada --keep GOPROXY --read "$HOME/.npmrc" --read "$HOME/maven/conf/settings.xml" -- \
		sh -c 'echo "$GOPROXY"; cat ~/.npmrc "$0"' "$HOME/maven/conf/settings.xml" >out
	for secret in "$GOPROXY" "fury.io/$marker" "<password>$marker"; do has "$secret" out; done
	within ada 'cat ~/.npmrc' >out
	has "$withheld" out

	begin "$backend: a variable goes to the agent that it is given to"
	cloned bob 2>err
	same "$(within bob 'echo "$FOR_BOB"') $(within ada 'echo "${FOR_BOB:-none}"')" 'given none'
done

begin 'a restriction for an agent that does not exist is an error'
echo '{"agents": {"adda": {"noNetwork": true}}}' >.termlings/sandbox.json
refuses 'did you mean "ada"' termlings spawn --agent ada -- true
echo '{"agents": {"ada": {"network": false}}}' >.termlings/sandbox.json
refuses 'agents.ada: no key named "network"' termlings spawn --agent ada -- true
