#!/bin/sh
# Our own runtime as a teammate.
set -eu
. "$(dirname "$0")/lib.sh"
needs git
needs_sandbox bwrap # under Landlock a warning takes the place of the welcome

git init -q .
agent ada 'name: Ada'
agent bob 'name: Bob'
echo 'Ada prunes the pear trees.' >>.termlings/agents/ada/SOUL.md
asked() { jget "$1" "$MODEL/last.json" >out; }
settled() { termlings presence wait "$1" --until idle --timeout 60s >/dev/null; }
tell() {
	termlings message "$1" "$2" >/dev/null
	settled "$1"
}

begin 'with no model it does not start, and says what to do'
refuses 'no model is connected' termlings spawn builtin --agent ada
has --connect err

serve_model
export OPENAI_API_KEY=made-up-own ANTHROPIC_API_KEY=made-up-other

begin 'mail starts a turn, with the context of that agent'
termlings spawn builtin --agent ada >out
has 'started ada on builtin' out
tell ada 'Good morning.'
asked 'history.*' && has 'Good morning.' out
asked system && has 'Ada prunes the pear trees.' out
termlings attach --print ada >out
has sandboxed out

begin 'its commands reach the team, and have no key'
tell ada "RUN termlings message agent:bob 'The pears are ripe.'; env"
mailed bob 'The pears are ripe.'
asked 'history.*' && has TERMLINGS_AGENT_SLUG=ada out
lacks made-up out
if [ -d /proc/self ] && [ -z "${TERMLINGS_SPAWN_SANDBOX:-}" ]; then
	termlings message ada 'RUN cat /proc/*/environ | tr "\0" "\n" | grep -o "made-up-[a-z]*\|termlings-stand-in" | sort -u >keys.new; mv keys.new keys' >/dev/null
	eventually test -e keys
	same "$(cat keys)" termlings-stand-in
fi

begin 'mail is never a command, and attaches nothing'
touch secret.txt
tell ada '/exit @secret.txt'
asked 'history.*' && has '/exit @secret.txt' out
lacks '[secret.txt]' out

begin 'it reports work and failure'
termlings message ada "HOLD $SCRATCH/go" >/dev/null
eventually status_is ada state working
touch "$SCRATCH/go"
settled ada
echo 'FAIL 400 no such orchard' >"$MODEL/script"
termlings message ada 'Which orchard?' >/dev/null
eventually status_is ada state failed
termlings presence ada --json >out
has 'no such orchard' out
tell ada 'Never mind.'
asked 'history.*' && has 'Your last turn did not finish' out
same "$(count 'Which orchard?' out)" 1

begin 'mail waits for a draft and for a picker'
terminal termlings attach ada
shows sandboxed
press 'half a thought'
shows '› half a thought'
termlings message ada 'Are you there?' >/dev/null
eventually held ada 'a draft or a menu'
press '\025'
settled ada
asked 'history.*' && has 'Are you there?' out
lacks 'half a thought' out
press '/mode\r'
shows 'Choose a mode'
termlings message ada 'And now?' >/dev/null
eventually held ada 'a draft or a menu'
press '\033'
settled ada

begin 'a respawn goes on in the session it was in, with the context as it is now'
press '/new\r'
shows 'show details'
termlings spawn ada --respawn >/dev/null
terminal termlings attach ada
shows 'show details'
tell ada 'A fresh start.'
echo 'Ada now grafts plums.' >>.termlings/agents/ada/SOUL.md
termlings spawn ada --respawn >out
has 'resumed ada' out
tell ada 'Back again.'
asked 'history.*' && has 'A fresh start.' out
lacks 'Good morning.' out
asked system && has 'Ada now grafts plums.' out

begin 'a session that is lost is not passed off as resumed, and the agent runs on'
rm -r "$HOME"/.local/state/termlings/agents/*/builtin/sessions
refuses 'cannot resume ada' termlings spawn ada --respawn
status_is ada state idle
termlings stop ada >/dev/null

begin 'on the host it asks, is seen to be blocked, and takes no mail meanwhile'
termlings spawn --no-sandbox builtin --agent ada >/dev/null 2>&1
termlings message ada 'CALL shell {"command": "touch approved", "require_escalated": true}' >/dev/null
eventually status_is ada state blocked
termlings presence ada --json >out
has 'it asks for permission: $ touch approved' out
termlings message ada 1 >/dev/null
eventually held ada 'asks for permission'
terminal termlings attach ada
shows 'enter confirm'
press '1\r'
settled ada
test -e approved
refuses 'would run with full_control' termlings spawn --no-sandbox builtin auto --agent bob

begin 'on the host, the auto preset works unattended'
termlings spawn builtin auto --agent bob --no-sandbox --allow-host-yolo >/dev/null 2>&1
termlings message bob 'RUN termlings task create unattended' >/dev/null
eventually grep -qs unattended .termlings/store/tasks/tasks.json
settled bob
termlings stop bob >/dev/null

begin 'any other ACP agent gets the context and its mail, and is resumed too'
termlings stop ada >/dev/null
termlings spawn --agent ada -- builtin --acp "acp-parrot $PWD/parrot" >/dev/null
tell ada 'Hello, parrot.'
has 'Ada prunes the pear trees.' parrot/1
has 'Hello, parrot.' parrot/1
termlings spawn ada --respawn >/dev/null
tell ada 'Hello again.'
has 'Hello again.' parrot/1

begin "its last words reach the operator, if it has not answered"
TERMLINGS_RECOVERY_PACE=0.01 termlings spawn --quiet --new builtin --agent ada 2>err
tell ada 'SAY The pears cost two.'
termlings conversation ada --json >out
same "$(jget messages.-1.fromSlug out): $(jget messages.-1.text out)" 'ada: The pears cost two.'
tell ada "$(lines '[urgent] is no tag of a notice' 'SAY Still two.')"
same "$(termlings conversation ada --json | jget messages.-1.text)" 'Still two.'
tell ada "RUN termlings message human:default 'Three.'"
same "$(termlings conversation ada --json | jget messages.-1.text)" Three.

begin 'a conversation that the provider refuses for good makes way for a new one, and stays reachable'
termlings message ada 'FAIL 400 poisoned' >/dev/null
eventually sh -c 'termlings activity | grep -q "so it has a new one"'
eventually status_is ada state idle
tell ada 'Afresh.'
asked 'history.*' && lacks pears out
termlings spawn --quiet ada --conversation previous
termlings message ada 'And now?' >/dev/null
eventually sh -c "grep -q 'And now' '$MODEL/last.json'"
asked 'history.*' && has pears out
