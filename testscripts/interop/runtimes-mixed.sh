#!/bin/sh
# A task goes from our own runtime to Claude Code to Codex and back, while the
# operator watches the first of them in tmux.
. "$(dirname "$0")/lib.sh"
needs tmux

start_runtimes
for slug in ada bob cy; do agent "$slug" "name: $slug"; done
start_builtin_model

task=$(termlings task create 'Bring in the pears' --json | jget id)
# step SLUG NEXT THEN writes what an agent runs: a note, then THEN as mail to NEXT.
step() { lines "termlings task note $task 'step by $1'" "termlings message agent:$2 '$3'" >"$1.sh"; }
step ada bob 'RUN sh bob.sh'
step bob cy 'RUN sh cy.sh'
step cy ada "RUN termlings task status $task completed"
git add ./*.sh
git commit -qm steps

termlings spawn builtin --agent ada
termlings spawn --agent bob -- claude
termlings spawn --agent cy -- codex
for slug in ada bob cy; do settled "$slug"; done

mux() { tmux -u -f /dev/null -S "$SCRATCH/tmux" "$@"; }
on_pane() { mux capture-pane -p >out && grep -qF -- "$1" out; }
mux new-session -d -x 100 -y 40 termlings attach ada
ends_with_script "$(mux display -p '#{pid}')"
eventually on_pane sandboxed

begin 'each notes its step on the task, and tells the next'
termlings message ada "RUN termlings task claim $task && sh ada.sh"
completed() { [ "$(termlings task show "$task" --json | jget status)" = completed ]; }
eventually completed
termlings task show "$task" >out
same "$(grep -o 'step by [a-z]*' out)" "$(lines 'step by ada' 'step by bob' 'step by cy')"
once 'from ada, reply to agent:ada]' "$MODEL/claude.user"
once 'from bob, reply to agent:bob]' "$MODEL/codex.user"
eventually on_pane 'from cy, reply to agent:cy]'
eventually on_pane "✓ \$ termlings task status $task completed"
