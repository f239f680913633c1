#!/bin/sh
# A team on Claude Code and Codex, installed in a folder that is not on PATH.
. "$(dirname "$0")/lib.sh"

start_runtimes
agent ada 'name: Ada'
agent bob 'name: Bob'
echo 'Ada prunes the pear trees.' >>.termlings/agents/ada/SOUL.md
echo 'Bob grafts the plum trees.' >>.termlings/agents/bob/SOUL.md
echo 'Bring in the harvest.' >.termlings/GOAL.md

prefix="$SCRATCH/odd prefix"
mkdir -p "$prefix/bin" "$prefix/libexec" orchard
cp -R "$(termlings --exec-path)" "$prefix/libexec/termlings"
ln -s ../libexec/termlings/termlings "$prefix/bin/termlings"
bare_path=${PATH#*:}

begin 'both start, from a subfolder'
(cd orchard && PATH=$bare_path "$prefix/bin/termlings" spawn --agent ada -- claude)
(cd orchard && PATH=$bare_path "$prefix/bin/termlings" spawn --agent bob -- codex)
settled ada
settled bob

begin 'a message starts a turn, with the context of that agent'
tell ada 'Good morning, Ada.'
once 'Good morning, Ada.' "$MODEL/claude.user"
once 'Ada prunes the pear trees.' "$MODEL/claude.system"
once 'Bring in the harvest.' "$MODEL/claude.system"
lacks 'Bob grafts' "$MODEL/claude.json"
tell bob 'Good morning, Bob.'
once 'Good morning, Bob.' "$MODEL/codex.user"
has 'Bob grafts the plum trees.' "$MODEL/codex.json"
has 'Bring in the harvest.' "$MODEL/codex.json"
lacks 'Ada prunes' "$MODEL/codex.json"

begin 'their commands find the installation that started them'
tell ada 'RUN termlings --exec-path'
has "$prefix/libexec/termlings" "$MODEL/claude.results"
tell bob 'RUN termlings --exec-path'
has "$prefix/libexec/termlings" "$MODEL/codex.results"

begin 'Claude Code messages Codex'
tell ada "RUN termlings message agent:bob 'The pears are ripe.'"
settled bob
once 'The pears are ripe.' "$MODEL/codex.user"
once 'from Ada, reply to agent:ada]' "$MODEL/codex.user"

begin 'Codex messages Claude Code'
tell bob "RUN termlings message agent:ada 'So are the plums.'"
settled ada
once 'So are the plums.' "$MODEL/claude.user"
once 'from Bob, reply to agent:bob]' "$MODEL/claude.user"
has 'sent to agent:ada' "$MODEL/codex.results"

begin 'looking at presence from there takes nobody offline'
tell bob 'RUN termlings presence ada --json'
has '"online":true' "$MODEL/codex.results"
settled ada

begin 'stop leaves no process behind'
# Only this script and what it started are in its network namespace.
runtime_processes() { pgrep --ns $$ --nslist net -fa 'claude|codex|odd prefix'; }
runtime_processes >out
termlings stop --all
exits 1 runtime_processes >out
