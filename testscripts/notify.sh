#!/bin/sh
# The operator hears of trouble, and each view shows it.
. "$(dirname "$0")/lib.sh"
export TERMLINGS_RECOVERY_PACE=0.01
agent ada
events=$SCRATCH/events
echo "{\"projectName\": \"shop\", \"settings\": {\"notify\": \"cat >>$events\"}}" >.termlings/workspace.json
heard() { jget kind "$events" | grep -qx "$1"; }

begin 'with no console open, the command gets one JSON event, whose text stays text'
# shellcheck disable=SC2016 # it must not be expanded
as ada termlings request confirm 'Ship $(touch pwned) now?' >/dev/null
eventually heard request
same "$(jget project "$events") $(jget agent "$events")" 'shop ada'
# shellcheck disable=SC2016
has 'Ship $(touch pwned) now?' "$events"

begin 'a failed agent is told of once, however often it fails'
termlings spawn --quiet --allow-host-yolo --agent ada -- puppet 2>err
termlings message ada 'FAIL 400 no' >/dev/null
eventually sh -c 'termlings inbox ada --json | grep -q failed\":'
eventually heard failed
termlings inbox ada --retry >/dev/null
refuses 'has failed' termlings presence wait ada --timeout 60
same "$(count '"kind":"failed"' "$events")" 1

begin 'brief and doctor show it, and paused mail'
touch .termlings/store/message-queue/ada.paused
termlings brief >out
has 'ada is failed: its last turn failed: 400 no' out
has 'ada has its mail paused' out
termlings doctor >out || true
has 'ada is failed' out
termlings inbox ada --resume >/dev/null

begin 'so does a blocked agent get told of'
termlings message ada ASK >/dev/null
eventually heard blocked
termlings stop ada >/dev/null

begin 'a scheduler that has died shows, and one that was stopped does not'
termlings scheduler start >/dev/null
scheduler=$(termlings scheduler status --json | jget pid)
kill -9 "$scheduler"
eventually gone "$scheduler"
for view in brief presence doctor; do
	termlings $view >out 2>&1 || true
	has 'the scheduler has died' out
done

begin 'a running agent brings it back'
termlings spawn --quiet --allow-host-yolo ada 2>err
eventually sh -c 'termlings scheduler status --json | grep -q "\"running\": true"'
termlings stop --all >/dev/null
termlings brief >out
lacks 'has died' out

begin 'an open console rings in place of the command, and sends urgent mail'
terminal termlings console --team
shows Requests
: >"$events"
as ada termlings request confirm 'Paint it red?' >/dev/null
eventually grep -qF 'Paint it red?' .termlings/store/alerts/events.jsonl
press '/interrupt @ada hold on\r'
eventually mailed ada 'hold on'
has '"urgency":"interrupt"' .termlings/store/message-queue/ada.queue.jsonl
press '/quit\r'
ends 0
same "$(cat "$events")" ""

begin 'the service starts and stops the whole team'
termlings spawn --print-service >out 2>err
has "$PWD" out
has '--all' out
status_is ada online false
