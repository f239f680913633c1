#!/bin/sh
. "$(dirname "$0")/lib.sh"

agent ada
agent bo
echo '{"settings": {"mailTurnLimit": 3}}' >.termlings/workspace.json
echo 'RUN termlings message bo - <to-bo' >to-ada
echo 'RUN termlings message ada - <to-ada' >to-bo
termlings spawn --quiet ada bo -- puppet
paused() { termlings inbox "$1" --json | grep -q '"paused": true'; }

begin 'two agents that answer each other are stopped, and the operator is told'
termlings message ada - <to-ada >/dev/null
eventually held bo 'termlings inbox bo --resume'
same "$(count RUN bo.log)" 4
mailed bo RUN
termlings conversation human:default >out
has 'started 4 turns in agent:bo' out
termlings doctor >out || true
has 'termlings inbox bo --resume' out

begin "the operator's mail still arrives, and a restart is no way out"
termlings spawn --quiet --respawn bo -- puppet
termlings message bo --wait 'please stop' >/dev/null
eventually held bo paused
same "$(count RUN bo.log)" 4
as ada termlings message bo later >out
has 'paused' out

begin 'a paused agent is idle, and the scheduler is no way round'
termlings presence wait bo --timeout "${PATIENCE:-60}" >out
as ada termlings schedule create bo roundabout --at +1s >out 2>err
fired() { termlings scheduler && mailed bo roundabout; }
eventually fired
termlings message bo --wait 'after the timer' >/dev/null
lacks roundabout bo.log

begin 'only the operator ends the pause, and nothing was dropped'
refuses 'only the operator' as ada termlings inbox bo --resume
paused bo
echo 'the end' >to-ada
termlings inbox --resume >out
has 'bo gets mail from agents again' out
eventually grep -q later bo.log
eventually grep -q roundabout bo.log
eventually grep -q 'the end' ada.log
same "$(count RUN bo.log)" 5

begin 'a limit of 0 is none, and anything but a count is a mistake'
echo '{"settings": {"mailTurnLimit": 0}}' >.termlings/workspace.json
for number in 1 2 3 4 5 6; do as ada termlings message bo --wait "note $number" >/dev/null; done
exits 1 paused bo
for mistake in -1 0.5 '"off"'; do
	echo "{\"settings\": {\"mailTurnLimit\": $mistake}}" >.termlings/workspace.json
	refuses '"mailTurnLimit": expected a whole number of turns, or 0 for no limit' termlings task list
done

begin 'a pause shows even with no mail waiting'
echo '{}' >.termlings/workspace.json
touch .termlings/store/message-queue/bo.paused
termlings inbox bo >out
has 'termlings inbox bo --resume' out
