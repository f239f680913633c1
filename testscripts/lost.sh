#!/bin/sh
# brief and doctor tell of an agent that nothing is left to start again.
. "$(dirname "$0")/lib.sh"
export TERMLINGS_SPAWN_SANDBOX=off
agent ada
agent bo
troubled() { termlings brief --json | jget 'troubles.*.agent'; }

begin 'one that runs, or was never started, is no trouble'
termlings spawn --quiet --agent ada -- puppet 2>err
eventually status_is ada state idle
same "$(troubled)" ''

begin 'one whose launcher is killed with its supervisor is'
launcher=$(session ada launcherPid)
program=$(session ada runtimePid)
supervisor=$(ps -o ppid= -p "$program" | tr -d ' ')
kill -STOP "$launcher"
kill -9 "$supervisor" "$launcher" "$program"
eventually gone "$launcher"
eventually status_is ada state offline
same "$(troubled)" ada
termlings doctor >out || true
has "ada is offline: a kill, a reboot or a move of the project ended it; start it with 'termlings spawn ada'" out

begin 'stop says that it is meant to be down'
termlings stop ada >out 2>err || true
same "$(troubled)" ''
