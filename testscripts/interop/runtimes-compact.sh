#!/bin/sh
# An agent keeps its identity, the team's rules and the user's own instructions through
# /compact, /clear and a restart, and none of that costs a turn.
. "$(dirname "$0")/lib.sh"
needs tmux

start_runtimes
agent lead
agent wren
echo SOUL-MARK >>.termlings/agents/lead/SOUL.md
sed -i '1i developer_instructions = """\nUSER-MARK \\"quoted\\"\n"""' "$HOME/.codex/config.toml"
lines "developer_instructions = 'PROFILE-MARK'" 'model = "profiled"' >"$HOME/.codex/work.config.toml"

in_tmux() { tmux -u -S "$SCRATCH/tmux" "$@"; }
attached() { in_tmux capture-pane -p | grep -q '[^ ]'; }
requests() { wc -l <"$MODEL/$runtime.requests"; }

# start ARGUMENT... fails if the start has cost a turn.
start() {
	before=$(requests)
	termlings spawn "$@" >out 2>err
	settled lead
	tell lead 'go on'
	same "$(requests)" $((before + 1))
}

# enter_until COMMAND... presses Enter again, since the first may only close a list of completions.
enter_until() { "$@" || { in_tmux send-keys Enter && false; }; }
compacted() { on_screen lead ompacted; }
cleared() { ! on_screen lead 'go on'; }

# slash COMMAND CHECK types it as a person would, and waits until it is done.
slash() {
	in_tmux new-session -d -x 100 -y 30 termlings attach lead
	eventually attached
	in_tmux send-keys -l "$1"
	eventually on_screen lead "$1"
	eventually enter_until "$2"
	in_tmux send-keys -l "$(printf '\033[1098::93;5u')" # Ctrl-] in a Russian layout
	eventually not in_tmux has-session 2>err
	settled lead
	tell lead 'go on'
}

instructed() {
	for word in SOUL-MARK 'termlings message' 'termlings brief' 'termlings presence' "$@"; do has "$word" "$MODEL/$runtime.system"; done
	lacks SOUL-MARK "$MODEL/$runtime.history"
}

runtime=codex
begin 'Codex, in a new thread and a resumed one'
start --agent lead -- codex
instructed 'USER-MARK "quoted"'
start --respawn lead
instructed USER-MARK

begin 'Codex, after /compact, a restart and /clear'
slash /compact compacted
has 'summary' "$MODEL/codex.history"
instructed USER-MARK
start --respawn lead
slash /clear cleared
lacks 'summary' "$MODEL/codex.history"
instructed USER-MARK

begin 'a new goal is told once, and is in the instructions after /compact'
echo 'Plant cherries.' >.termlings/GOAL.md
termlings spawn --respawn lead >out 2>err
settled lead
tell lead 'go on'
has 'Plant cherries.' "$MODEL/codex.json"
start --respawn lead
slash /compact compacted
has 'Plant cherries.' "$MODEL/codex.system"

begin "Codex under the user's own profile, in the sandbox and on the host"
for flag in --quiet --no-sandbox; do
	start --new $flag --agent lead -- codex -p work
	instructed PROFILE-MARK
	same "$(jget model "$MODEL/codex.json")" profiled
done
start --new --agent lead -- codex -c developer_instructions=FLAG-MARK
instructed FLAG-MARK

begin "a project's own instructions win over any profile, so they lead to the context"
mkdir .codex
echo 'developer_instructions = "PROJECT-MARK"' >.codex/config.toml
termlings spawn --new --checkout shared --allow-host-yolo --agent lead -- codex >out 2>err
settled lead
tell lead 'go on'
has SOUL-MARK "$MODEL/codex.history"
has PROJECT-MARK "$MODEL/codex.system"
has /context.md "$MODEL/codex.system"

runtime=claude
begin 'Claude Code, after /compact'
start --new --agent lead -- claude
tell lead 'one more'
slash /compact compacted
instructed

begin 'and what it is told to run gives its task and teammates'
termlings task create 'Prune the pears' --assign lead >out
settled lead
tell lead 'RUN termlings brief; termlings presence'
has 'Prune the pears' "$MODEL/claude.results"
has wren "$MODEL/claude.results"
