#!/bin/sh
# shellcheck disable=SC2016 # commands in single quotes are for the agent's shell
. "$(dirname "$0")/lib.sh"

agent ada 'name: Ada'
agent bob 'name: Bob'
mkdir bin
ln -s "$(command -v puppet)" bin/claude
ln -s "$(command -v puppet)" bin/codex
PATH=$PWD/bin:$PATH
echo 'Ship the shop.' >.termlings/GOAL.md
plan() { termlings spawn --dry-run "$@" | jget 'argv.*' >out; }

begin '--dry-run shows how each runtime gets its context, and starts nothing'
plan ada
grep -qx -- --append-system-prompt-file out
lacks 'Ship the shop.' out
plan codex --agent ada
grep -qx -- --no-daemon out
lacks 'Ship the shop.' out
test ! -e .termlings/store

begin 'the context goes by file, where other users cannot read it, however long it is'
awk 'BEGIN { for (i = 0; i < 20000; i++) print "goal " i }' >.termlings/GOAL.md
termlings spawn --quiet ada
termlings spawn --quiet codex --agent bob
has 'goal 19999' "$(jget '*' ada.log.argv | sed -n '/^--append-system-prompt-file$/{n;p;}')"
same "$(jget -2 bob.log.argv)" -p
termlings stop --all >/dev/null
echo 'Ship the shop.' >.termlings/GOAL.md

begin 'one launcher per agent, however many start at once'
starters=
for n in 1 2 3 4 5 6; do
	termlings spawn ada --json >"start.$n" &
	starters="$starters $!"
done
for starter in $starters; do wait "$starter"; done
same "$(cat start.* | jget '*.outcome' | sort | uniq -c | tr -s ' \n' ' ')" ' 5 running 1 started '
termlings spawn --all >out
has 'ada is already running' out
has 'started bob on codex' out # as it was last
termlings stop --all >/dev/null

begin 'a start failure reaches the caller'
exits 1 termlings spawn --agent ada -- no-such-program 2>err
has no-such-program err
exits 1 termlings spawn --agent ada -- sh -c 'echo bad settings; exit 3' 2>err
has 'status 3' err
has 'bad settings' err
status_is ada why "exited with status 3; see 'termlings attach --print ada'"
exits 1 termlings attach --print ada >out 2>err
has 'bad settings' out

begin 'an agent has its own identity and none of its parent session'
lines FROM_FILE=yes NOT_GIVEN=yes >.termlings/.env
echo '{"keep": ["FROM_FILE"]}' >.termlings/sandbox.json
lines '#!/bin/sh' 'env >env.tmp; command -v termlings >>env.tmp; mv env.tmp env' >claude
chmod +x claude
CLAUDE_CODE_CHILD_SESSION=1 CLAUDE_CODE_USE_X=kept termlings spawn --quiet --agent bob -- ./claude 2>err
eventually test -s env
for line in TERMLINGS_AGENT_SLUG=bob TERMLINGS_AGENT_NAME=Bob FROM_FILE=yes CLAUDE_CODE_USE_X=kept; do grep -qx "$line" env; done
lacks CHILD_SESSION env
lacks NOT_GIVEN env

begin 'with no agent named, it says how to name them'
exits 1 termlings spawn 2>err
has '--all' err

begin 'stop leaves no process behind, and touches no other'
cat >stubborn <<'END'
trap '' TERM HUP
(while :; do echo beat >>beats; sleep 0.05; done) &
wait
END
termlings spawn --quiet --agent ada -- sh stubborn
eventually test -s beats
background sleep 1000
bystander=$!
eventually status_is bob online false
printf '{"agent":"bob","runtimePid":%s,"end":{}}' "$bystander" >.termlings/store/launchers/bob.json
launcher=$(session ada launcherPid)
termlings stop ada bob >out
has 'stopped ada' out
has 'bob was not running' out
rm beats
eventually gone "$launcher"
sleep 0.2 # long enough for a survivor to write again
test ! -e beats
kill -0 "$bystander"
exits 1 termlings stop 2>err
exits 1 as bob termlings stop ada 2>err
has manage_agents err
