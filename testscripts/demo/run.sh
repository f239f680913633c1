#!/bin/sh
# "make demo": the coding team, played by shell scripts, lands three commits in a
# scratch repository, through the real launcher, mailbox, clones and queue.
set -eu

command -v git >/dev/null || { echo 'The demo needs git 2.38 or later.' >&2; exit 1; }
here=$(cd "$(dirname "$0")" && pwd -P)
PATH=${TERMLINGS_TEST_BIN:-$here/../../build/bin}:$PATH
scratch=$(mktemp -d)
mkdir "$scratch/demo" "$scratch/home"
cd "$scratch/demo"
# shellcheck disable=SC2046 # one name a line
unset $(env | sed -n -E 's/^((TERMLINGS|GIT)_[A-Z0-9_]*|XDG_[A-Z]*_HOME)=.*/\1/p')
export HOME="$scratch/home" GIT_CONFIG_NOSYSTEM=1 TERMLINGS_IPC_DIR="$PWD/.termlings"

# await COMMAND... repeats a command until it succeeds, for about two minutes.
await() {
	for _ in $(seq 600); do
		if "$@"; then return; fi
		sleep 0.2
	done
	echo "The demo gave up waiting for: $*" >&2
	return 1
}
is_reported() { termlings conversation human:default | grep -q 'greet.sh says'; }
is_quiet() { ! grep -sLE '"state": *"review"' .termlings/store/landings/open/*.json | grep -q .; }

clean_up() {
	termlings stop --all >/dev/null || true
	await is_quiet || true # a landing outlives the agent that asked for it
	await rm -rf "$scratch" 2>/dev/null # a git that a stopped agent began may still be writing
}
trap clean_up EXIT
trap 'exit 1' HUP INT TERM

show() {
	printf '\n$'
	for word; do
		case $word in *' '*) printf " '%s'" "$word" ;; *) printf ' %s' "$word" ;; esac
	done
	echo
	"$@"
}

echo 'Four agents land three commits. They are shell scripts with no model,'
echo 'so this needs no key and no network. Everything else is real.'
cp "$here/agent.sh" .
cat >greet.sh <<'END'
echo "Hey, $1"
END
cat >test.sh <<'END'
sh greet.sh 世界 | grep 世界 || { echo "the name is missing from: $(sh greet.sh 世界)"; exit 1; }
END
git init --quiet --initial-branch main
git config user.name Demo
git config user.email demo@example.invalid
termlings init --yes --runtime builtin --check 'sh test.sh' >/dev/null 2>&1
termlings usage budget --usd 20 >/dev/null
git add --all
git commit --quiet --message 'Add greet.sh and its test'

termlings sandbox-exec -- true 2>/dev/null || export TERMLINGS_SPAWN_SANDBOX=off
show termlings spawn --all -- sh agent.sh
show termlings message lead --wait 'Please improve our greeting.'
termlings presence wait lead --until idle --timeout 1m >/dev/null
if [ -t 0 ] && [ -t 1 ]; then
	termlings message lead --wait 'Tell me what to try.' >/dev/null
	termlings console --team 2>/dev/null
else
	show termlings request list
	show termlings request answer "$(termlings request list | sed -n '2s/ .*//p')" Hello
	await is_reported
	show termlings activity
	show termlings conversation human:default
fi
show termlings land list
show git --no-pager log --oneline
show termlings stop --all
