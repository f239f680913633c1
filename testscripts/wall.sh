#!/bin/sh
# shellcheck disable=SC2016 # commands in single quotes are for the agent's shell
. "$(dirname "$0")/lib.sh"
needs git
needs_sandbox bwrap landlock

# An installation in which the test-only tool plays crm and memory.
mkdir "$SCRATCH/tools"
for tool in "$(termlings --exec-path)"/*; do ln "$tool" "$SCRATCH/tools/" 2>/dev/null || cp "$tool" "$SCRATCH/tools/"; done
for name in crm memory; do rm -f "$SCRATCH/tools/$name" && cp "$(command -v gated)" "$SCRATCH/tools/$name"; done
export TERMLINGS_EXEC_PATH="$SCRATCH/tools" OUTSIDE="$SCRATCH/outside"

git init -q .
termlings init --template personal-assistant >/dev/null 2>&1
agent ada 'apps: memory'
agent bob
agent boss 'manage_agents: true' 'apps: memory'
echo '{"checkout": "shared", "runtimes": {"puppet": {"default": {"command": "puppet"}, "auto": {"command": "puppet --yolo"}}}}' >.termlings/spawn.json
mkdir -p .termlings/store/crm "$OUTSIDE" sub
echo classified | tee .termlings/store/crm/record "$OUTSIDE/file" >/dev/null
printf 'STRIPE_API_KEY=classified\nSHARED=for-agents\n' >.termlings/.env
printf '%s\n' '*.log*' out err >.gitignore
git add -A
git commit -qm team
termlings spawn --quiet ada bob boss 2>err
test ! -s err

begin 'an agent cannot read records or keys, or change the team'
inside ada 1 'cat .termlings/store/crm/record'
inside ada 1 'cat .termlings/.env'
inside ada 0 'env; cat /proc/*/environ; true'
lacks classified out
has TERMLINGS_AGENT_SLUG=ada out
lacks SHARED= out
for file in agents/ada/SOUL.md spawn.json workspace.json sandbox.json; do
	inside ada 1 "touch .termlings/$file"
done
inside ada 1 'mv .termlings aside'
inside ada 0 'test -z "$(git status --porcelain)"'

begin "it cannot reach a teammate's sockets, or its own terminal's"
for slug in bob ada; do
	control=$(jget socket ".termlings/store/launchers/$slug.json")
	attempt connect unix "$control"
	inside ada 1 "attempt connect unix $control"
done
inside ada 1 "attempt connect unix $(dirname "$(jget socket .termlings/store/launchers/bob.json)")/calls/calls"

begin 'whatever its variables say, it is itself'
for disguise in 'env TERMLINGS_AGENT_SLUG=boss' 'env -i' 'env TERMLINGS_IPC_DIR=/nowhere' 'env TERMLINGS_SOCKET=/nowhere'; do
	inside ada 0 "cd sub && $disguise $SCRATCH/tools/memory for-agent"
	has agent:ada out
done
inside ada 0 'echo piped | termlings message owner -'
same "$(jget fromSlug .termlings/store/messages/dms/human:default.jsonl) $(jget text .termlings/store/messages/dms/human:default.jsonl)" 'ada piped'

begin 'the allowlist is read afresh for each call'
inside ada 1 'termlings crm for-agent'
has 'crm app is disabled' out
inside ada 1 'termlings crm inside'
agent ada 'apps: memory, crm'
inside ada 0 'termlings crm for-agent'
inside ada 0 'termlings crm inside'
has 'in bwrap' out
agent ada 'apps: memory'
inside ada 1 'termlings crm for-agent'

begin 'a path that it passes reaches no more than it does'
inside ada 0 'echo mine >sub/own && cd sub && termlings memory copy own ../made/copy'
same "$(cat made/copy)" mine
ln -s .termlings/.env to-keys
ln -s .termlings/store to-store
ln -s "$OUTSIDE" to-outside
ln -s "$OUTSIDE/dangling" to-nothing
ln -s .git/hooks to-hooks
for from in to-keys to-store/crm/record to-outside/file "$OUTSIDE/file" sub/../.termlings/.env /proc/self/environ; do
	inside ada 1 "termlings memory copy $from stolen"
	has 'denied by the sandbox' out
done
for to in to-keys to-outside/new to-nothing to-hooks/pre-commit .termlings/agents/ada/SOUL.md .claude/settings.json .git/commondir; do
	inside ada 1 "termlings memory copy sub/own $to"
	has 'denied by the sandbox' out
done
same "$(ls "$OUTSIDE")" file

begin 'a manager hires and starts teammates, with no more than it has'
inside ada 1 'termlings create helper'
inside boss 0 'termlings create helper --apps memory,crm && termlings spawn helper'
same "$(termlings resolve-apps helper | jget apps)" '["messaging","memory"]'
same "$(jget sandbox .termlings/store/launchers/helper.json)" bwrap
for forbidden in 'helper --respawn --no-sandbox' 'helper --respawn --sandbox-type landlock' '--respawn --agent helper -- sh' 'bob --respawn'; do
	inside boss 1 "termlings spawn $forbidden"
done
has 'apps that boss lacks' out
termlings stop boss >/dev/null
inside helper 0 'termlings memory for-agent'
has agent:helper out

begin 'only where the wall is whole do bypass flags need no consent'
termlings spawn --quiet puppet auto --agent boss
inside boss 0 'termlings stop helper'
for weaker in --no-sandbox '--sandbox-type landlock'; do
	# shellcheck disable=SC2086 # flags are words
	exits 1 termlings spawn puppet auto --agent helper $weaker 2>err
	has 'only advice' err
	has --allow-host-yolo err
	status_is helper online false
done
termlings spawn --quiet puppet auto --agent helper --sandbox-type landlock --allow-host-yolo 2>err
inside helper 0 'TERMLINGS_AGENT_SLUG=boss termlings memory for-agent'
has agent:helper out

begin 'records that git tracks make the wall partial'
git add -f .termlings/.env
same "$(termlings spawn ada --dry-run | jget sandbox.whole)" false

begin 'of every action of every tool, only those for agents of enabled apps are served'
unset TERMLINGS_EXEC_PATH
enabled=$(as ada termlings help --json | jget '*.name')
: >calls
for path in "$(termlings --exec-path)"/*; do
	tool=${path##*/}
	[ "$tool" != termlings ] || continue
	termlings "$tool" schema >schema.json
	index=0
	for who in $(jget 'actions.*.who' schema.json); do
		want=refused
		[ "$who" != agent ] || ! printf '%s\nhelp\n' "$enabled" | grep -qx -- "$tool" || want=served
		[ "$who" = inside ] || echo "$want $(jget "actions.$index.invoke.*" schema.json | tr '\n' ' ')" >>calls
		index=$((index + 1))
	done
done
grep -q '^served message' calls
grep -q '^refused attach' calls
# The gate comes before the flags are read, so an unknown one shows who got through.
termlings sandbox-exec --agent ada -- sh -c 'while read -r want call; do
	case $(termlings $call --zzzzzz 2>&1) in
	*"unknown flag"*) got=served ;;
	*"only the operator"* | *manage_agents* | *"is disabled"*) got=refused ;;
	*) got=neither ;;
	esac
	[ "$got" = "$want" ] || echo "$call: $got, not $want"
done <calls' >out
test ! -s out
