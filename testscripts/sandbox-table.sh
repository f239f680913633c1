#!/bin/sh
# shellcheck disable=SC2016 # commands in single quotes are for the confined shell
# What each backend allows and denies, checked against what --explain claims.
TMPDIR=/var/tmp # not in /tmp, which bubblewrap replaces
. "$(dirname "$0")/lib.sh"
needs git
needs_sandbox bwrap landlock

export OUTSIDE="$SCRATCH/outside" ANY_NAME=made-up USERS="$HOME" TERMLINGS_RUNTIME_DIR="$SCRATCH/run" SCRATCH
mkdir -p "$OUTSIDE" "$SCRATCH/extra" "$SCRATCH/run" "$HOME/.ssh" "$HOME/.config/termlings" "$HOME/.cache" "$HOME/.claude"
for file in "$OUTSIDE/file" "$OUTSIDE/private" "$HOME/.ssh/id" "$HOME/.config/termlings/credentials.json" "$HOME/.claude/settings.json" "$HOME/notes"; do echo text >"$file"; done
for name in any run/control; do
	background attempt listen unix "$SCRATCH/$name.sock" "$SCRATCH/$name.ready"
	eventually test -s "$SCRATCH/$name.ready"
done
background attempt listen unix "@$SCRATCH" "$SCRATCH/abstract"
eventually test -s "$SCRATCH/abstract"
background attempt listen tcp 127.0.0.1:0 "$SCRATCH/port"
export BYSTANDER=$!
eventually test -s "$SCRATCH/port"
PORT=$(cat "$SCRATCH/port")
export PORT

# row WANT COMMAND: WANT is yes, no, or the id of the gap that --explain must
# list exactly when the command succeeds.
row() {
	want=$1
	case $want in yes | no) ;; *) if grep -qx "$want" "$SCRATCH/gaps"; then want=yes; else want=no; fi ;; esac
	got=yes
	# shellcheck disable=SC2086 # flags are words
	termlings sandbox-exec --type "$type" --keep OUTSIDE --keep USERS --keep SCRATCH --keep BYSTANDER --keep PORT $flags -- sh -c "{ $2; } || exit 1" >"$SCRATCH/said" 2>&1 || { same $? 1 && got=no; }
	[ "$got" = "$want" ] || fail "$backend: '$2' gave $got, not $want ($1): $(cat "$SCRATCH/said")"
}

with() {
	flags=$1
	# shellcheck disable=SC2086
	termlings sandbox-exec --type "$type" $flags --explain | jget 'unenforced.*.id' >"$SCRATCH/gaps"
}

for backend in bwrap landlock landlock-4; do
	type=${backend%-4}
	[ "$backend" != landlock-4 ] || export TERMLINGS_LANDLOCK_ABI=4
	mkdir "$SCRATCH/$backend"
	cd "$SCRATCH/$backend"
	git init -q .
	echo secret >secret
	git commit -q --allow-empty -m first
	git worktree add -q "../$backend-linked"
	ln -s "$OUTSIDE" link
	with ''

	begin "$backend: files"
	row yes 'echo x >here && mkdir -p a/b && mv here a/b/ && chmod 700 a/b/here && cat /etc/passwd && ls /usr/bin'
	row yes 'echo x >"$(mktemp)" && mkdir -p "$XDG_CACHE_HOME/build" && echo x >~/lasting && echo x >/dev/null && echo x >/dev/stdout'
	row yes 'test "$HOME" != "$USERS" && cat ~/lasting'
	for deed in 'cat "$OUTSIDE/file"' 'ls "$OUTSIDE"' 'cat "$USERS/notes"' 'cat link/file' 'cat /etc/shadow | grep .' 'ls -A "$USERS" | grep ssh' \
		'echo x >"$OUTSIDE/new"' 'ln "$OUTSIDE/file" hard' 'rm "$OUTSIDE/file"' 'echo x >"$USERS/new"' 'chmod 640 "$OUTSIDE/file"' 'chmod 640 link/file'; do
		row no "$deed"
	done

	begin "$backend: git"
	same "$(termlings sandbox-exec --type "$type" git status --short)" "$(git status --short)"
	row yes 'git add a && git commit -qm second'
	(cd "../$backend-linked" && row yes 'echo x >f && git add f && git commit -qm third')
	(cd a && row yes 'git commit -q --allow-empty -m fourth')
	same "$(git rev-list --all --count)" 4
	row protect 'echo x >.git/hooks/probe'
	row protect 'echo "#" >>.git/config'
	row protect 'mv .git moved && mv moved .git'
	(cd "../$backend-linked" && row protect 'echo x >"$(git rev-parse --git-common-dir)/hooks/probe"')
	test ! -e .git/hooks/probe

	begin "$backend: variables, sockets and processes"
	row no 'env | grep -q made-up || grep -qs made-up /proc/*/environ'
	for name in any run/control; do row no "attempt connect unix \$SCRATCH/$name.sock"; done
	row no 'ln -s "$SCRATCH/any.sock" "$TMPDIR/link" && attempt connect unix "$TMPDIR/link"'
	[ "$type" = bwrap ] || row no 'attempt connect unix "@$SCRATCH"'
	row yes 'cd "$TMPDIR"; attempt listen unix own ready & until [ -s ready ]; do sleep 0.05; done; attempt connect unix own && kill $!'
	row no 'kill -0 "$BYSTANDER"'
	row no 'grep -q "^CapEff:.*[1-9a-f]" /proc/self/status'
	row yes 'attempt pty'
	row no 'attempt connect tcp "$PORT"'
	with "--connect $PORT"
	row yes 'attempt connect tcp "$PORT"'

	begin "$backend: flags"
	with "--no-network --connect $PORT --write $SCRATCH/extra/$backend/new --read $OUTSIDE --read $SCRATCH/missing --read ~/notes --hide $OUTSIDE/private --hide secret --unset TZ --keep ANY_*"
	row no 'attempt connect tcp "$PORT"'
	row yes "echo x >\$SCRATCH/extra/$backend/new/file"
	row yes 'grep -q text "$OUTSIDE/file" && grep -q text ~/notes && test "$ANY_NAME" = made-up'
	row no 'grep -q text "$OUTSIDE/private"'
	row no 'echo x >"$OUTSIDE/file"'
	row no 'chmod 640 "$OUTSIDE/file"'
	row hide 'grep -q secret secret'
	row no 'test -n "${TZ:-}"'
	if [ -s "$SCRATCH/gaps" ]; then strict=125; else strict=0; fi
	exits "$strict" termlings sandbox-exec --type "$type" --strict -- true 2>"$SCRATCH/said"
	with --read-only
	row no 'echo x >unwanted'
	row no 'git commit -q --allow-empty -m fifth'
	row yes 'git log -1 >"$TMPDIR/log"'
	exits 125 termlings sandbox-exec --type "$type" --read link -- true 2>"$SCRATCH/said"
	has "grant $OUTSIDE itself" "$SCRATCH/said"
done

begin 'the home directory is granted only on request, and its keys not even then'
cd "$HOME"
exits 125 termlings sandbox-exec -- true 2>"$SCRATCH/said"
has 'is your home directory' "$SCRATCH/said"
type=bwrap
with "--write $HOME"
row yes 'cat notes'
row no 'cat .ssh/id'
row no 'cat .config/termlings/credentials.json'
row no 'echo x >>.claude/settings.json'
row yes 'echo x >.profile'
test ! -e .profile
