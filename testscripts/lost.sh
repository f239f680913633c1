#!/bin/sh
# Whoever is left restarts an agent that is frozen or killed. If nobody is, brief and doctor tell.
. "$(dirname "$0")/lib.sh"
export TERMLINGS_SPAWN_SANDBOX=off TERMLINGS_RECOVERY_PACE=0.002
agent ada
agent bo
agent cy
troubled() { termlings brief --json | jget 'troubles.*.agent'; }

kill_with_supervisor() {
	launcher=$(session "$1" launcherPid)
	program=$(session "$1" runtimePid)
	supervisor=$(ps -o ppid= -p "$program" | tr -d ' ')
	kill -STOP "$launcher"
	kill -9 "$supervisor" "$launcher" "$program"
	eventually gone "$launcher"
}
has_logged() { [ "$(count "$2" "$1.log")" -ge "$3" ]; }

begin 'one that runs, or was never started, is no trouble'
termlings spawn --quiet --agent cy -- puppet 2>err
eventually status_is cy state idle
same "$(troubled)" ''

begin 'one whose launcher is killed with its supervisor, and with nobody else left, is'
kill_with_supervisor cy
eventually status_is cy state offline
same "$(troubled)" cy
termlings doctor >out || true
has "cy is offline: its launcher was killed; start it with 'termlings spawn cy'" out

begin 'a move of the project is named as such'
mv "$SCRATCH/project" "$SCRATCH/moved"
(cd "$SCRATCH/moved" && status_is cy why 'it ended when its project was moved')
mv "$SCRATCH/moved" "$SCRATCH/project"

# These three share their wait for the heartbeats.
begin 'a killed agent is restarted by the scheduler or a teammate, and a stopped one by its own launcher'
mkdir "$SCRATCH/alone"
cd "$SCRATCH/alone"
agent dee
termlings scheduler start >/dev/null
termlings spawn --quiet --allow-host-yolo --agent dee -- puppet 2>err
termlings message dee --wait 'HOLD go' >/dev/null
kill_with_supervisor dee
cd "$SCRATCH/project"
termlings spawn --quiet --allow-host-yolo --agent ada -- puppet 2>err
# As in a sandbox, it is not the process that its supervisor would continue.
termlings spawn --quiet --allow-host-yolo --agent bo -- sh -c 'puppet; exit' 2>err
termlings message ada --wait 'HOLD go' >/dev/null
termlings message bo --wait 'HOLD go' >/dev/null
kill_with_supervisor ada
kill -STOP "$(ps -e -o pid= -o ppid= | awk -v parent="$(session bo runtimePid)" '$2 == parent { print $1 }')"
eventually status_is bo state failed
for slug in ada bo ../alone/dee; do eventually has_logged $slug 'HOLD go' 2; done
(cd ../alone && termlings stop --all >/dev/null)
termlings activity >out
same "$(count 'is being restarted: its launcher was killed' out)" 1
has 'is being restarted: its program was stopped by a signal in the middle of a turn' out

begin 'one that was dead before them is left alone'
same "$(troubled)" cy

begin 'stop says that it is meant to be down'
termlings stop cy >out 2>err || true
same "$(troubled)" ''
