#!/bin/sh
. "$(dirname "$0")/lib.sh"

agent ada
agent bob
mkdir bin
ln -s "$(command -v puppet)" bin/claude
ln -s "$(command -v puppet)" bin/codex
PATH=$PWD/bin:$PATH
export TERMLINGS_SPAWN_SANDBOX=off # so that the transcripts are in HOME
after() { tail -n 1 "$2.log.argv" | jget '*' | sed -n "/^$1\$/{n;p;}"; }

begin 'before any turn, --respawn starts afresh and says so'
termlings spawn --quiet ada
termlings spawn ada --respawn >out 2>err
has 'not yet taken a turn' err
conversation=$(after --session-id ada)

begin 'a lost transcript is an error, and the agent keeps running'
termlings message ada --wait hello >/dev/null
eventually grep -q '"hadTurn": true' .termlings/store/launchers/ada.json
exits 1 termlings spawn ada --respawn 2>err
has "$conversation" err
has "$HOME/.claude/projects" err
status_is ada online true

begin 'Claude Code resumes its own conversation, with the current goal'
mkdir -p "$HOME/.claude/projects/p"
touch "$HOME/.claude/projects/p/$conversation.jsonl"
echo 'A new goal.' >.termlings/GOAL.md
same "$(termlings spawn ada --respawn --json | jget 0.outcome)" resumed
same "$(after --resume ada)" "$conversation"
has 'A new goal.' "$(after --append-system-prompt-file ada)"

begin 'Codex resumes the thread that began with its marker, not the latest'
termlings spawn --quiet codex --agent bob
marker=$(grep -o 'tlm-[0-9a-f]*' bob.log.argv)
day=$HOME/.codex/sessions/2027/01/02
mine=11111111-1111-4111-8111-111111111111
mkdir -p "$day"
echo "{\"text\":\"$marker\"}" >"$day/rollout-2027-01-02T10-00-00-$mine.jsonl"
printf '{"call_id":"c"}\n{"output":"%s"}\n' "$marker" >"$day/rollout-2027-01-02T11-00-00-22222222-2222-4222-8222-222222222222.jsonl"
for _ in first second; do
	termlings spawn --quiet bob --respawn
	same "$(after resume bob)" "$mine"
done
