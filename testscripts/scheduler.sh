#!/bin/sh
. "$(dirname "$0")/lib.sh"

agent pm
agent dev
agent boss 'manage_agents: true'
store=.termlings/store
queued() { mail_of "$1" | grep -cF -- "$2" || true; }

# overdue writes an event, a schedule and a task whose times are long past.
overdue() {
	mkdir -p $store/calendar $store/message-schedules $store/tasks
	echo '[{"id": "e1", "title": "Sync", "assignedAgents": ["gone", "dev"], "startTime": 1700000000000, "endTime": 1700000000000,
		"recurrence": "daily", "enabled": true, "nextNotification": 1700000000000}]' >$store/calendar/calendar.json
	echo '[{"id": "s1", "target": "everyone", "text": "Report", "recurrence": "hourly", "time": "00:15", "timezone": "America/New_York",
		"nextRunAt": 1700000100000}]' >$store/message-schedules/schedules.json
	echo '[{"id": "t1", "title": "Late", "assignedTo": "dev", "dueDate": 1700000000000}]' >$store/tasks/tasks.json
	rm -f $store/tasks/scheduler-state.json
}
each_once() { same "$(queued dev CALENDAR) $(queued dev Report) $(queued pm Report) $(queued dev '[TASK] t1')" '1 1 1 1'; }

begin 'the scheduler is for the operator, and skips apps that are off'
overdue
refuses 'only the operator' as boss termlings scheduler
echo '{"apps": {"defaults": {"calendar": false, "task": false}}}' >.termlings/workspace.json
termlings scheduler --json >out
same "$(jget '*.id' out)" s1
rm -r .termlings/workspace.json $store

begin 'eight passes at once fire each item once'
overdue
for _ in 1 2 3 4 5 6 7 8; do termlings scheduler >/dev/null 2>>warnings & done
wait
each_once
has 'not sent to agent:gone' warnings

begin 'a crash between firing and saving repeats nothing'
overdue
termlings scheduler >out 2>err
each_once
termlings scheduler --json >out
same "$(jget . out)" '[]'

begin 'a damaged file is left alone, and holds up nothing else'
rm -r $store
overdue
echo '[{' >$store/calendar/calendar.json
refuses calendar.json:1 termlings scheduler
same "$(cat $store/calendar/calendar.json) $(queued dev Report)" '[{ 1'
rm -r $store

begin 'what is due for an agent whose SOUL.md is damaged comes once that is mended'
overdue
agent dev 'apps: [nosuch]'
exits 1 termlings scheduler >out 2>err
has nosuch err
agent dev
termlings scheduler >out 2>err
each_once
rm -r $store

begin 'messages are scheduled, listed and cancelled'
as pm termlings schedule create everyone Three lines --at '2091-01-01 9:00 Asia/Kolkata' --repeat weekly --json >made 2>err
same "$(jget weekday made) $(jget time made) $(jget timezone made) $(jget nextRunAt made)" 'mon 09:00 Asia/Kolkata 3818460600000'
refuses 'in the past' termlings schedule create dev Late --at yesterday
refuses 'no agent' termlings schedule create ghost Boo --at +1h
refuses 'may not cancel' as dev termlings schedule cancel "$(jget id made)"
same "$(termlings schedule list --json | jget '*.text')" 'Three lines'
as pm termlings schedule cancel "$(jget id made)" >out
same "$(termlings schedule list --all --json | jget '#')" 0

begin 'there is one daemon, which wakes for a new file and at a due time'
for _ in 1 2 3; do termlings scheduler start >>starts & done
wait
same "$(count started starts)" 1
refuses 'already running' termlings scheduler --daemon
as pm termlings schedule create dev Soon --at +1s >out
eventually mailed dev Soon
termlings inbox dev >out
has 'Scheduler, for agent:pm' out

begin 'it follows the app switches as they change'
echo '{"apps": {"defaults": {"calendar": false}}}' >.termlings/workspace.json
overdue
eventually mailed dev '[TASK] t1'
same "$(queued dev CALENDAR)" 0
rm .termlings/workspace.json
eventually mailed dev CALENDAR

begin "the operator's stop --all ends it, and a manager's does not"
pid=$(termlings scheduler status --json | jget pid)
as boss termlings stop --all >out
same "$(termlings scheduler status --json | jget running)" true
termlings stop --all >out
eventually gone "$pid"
has 'Scheduler stopped' $store/messages/system.jsonl

begin 'in the foreground it exits 0 on a signal, and when its files are deleted'
running() { [ "$(termlings scheduler status --json | jget running)" = true ]; }
background termlings scheduler --daemon
pid=$!
eventually running
kill -HUP "$pid"
wait "$pid"
background termlings scheduler --daemon
pid=$!
eventually running
mv .termlings moved
eventually gone "$pid"
wait "$pid"
