#!/bin/sh
# run ends when the work is over, says how, and stops only what it started.
. "$(dirname "$0")/lib.sh"
export TERMLINGS_RECOVERY_PACE=0.01 TERMLINGS_SPAWN_SANDBOX=off

# ran OUTCOME ARGUMENT... runs, and leaves the report in "out".
ran() {
	outcome=$1 code=1
	shift
	[ "$outcome" != 'done' ] || code=0
	exits "$code" termlings run --json --timeout "${PATIENCE:-60}s" "$@" >out 2>err
	same "$(jget outcome out)" "$outcome"
}
running() { background termlings run --json "$@" >out 2>err; }
answer() { echo "RUN termlings message human:default '$1'"; }
all_stopped() { status_is lead state offline && status_is dev state offline && [ "$(termlings scheduler status --json | jget running)" = false ]; }
clear_tasks() { for id in $(termlings task list --status "$1" --json | jget '*.id'); do termlings task delete "$id" >/dev/null; done; }

begin 'bad input sets nothing up'
refuses 'no goal' termlings run
refuses 'above 0' termlings run --budget 0 goal
refuses 'neither a goal' termlings run --continue goal
test ! -e .termlings

begin 'with no team it sets one up, and the last words of its lead are the summary'
mkdir ../fresh
cd ../fresh
serve_model
echo 'Say hello' | termlings run - --json --allow-host-yolo >out 2>err
has 'set up a team' err
same "$(jget outcome out) $(jget goal out)" 'done Say hello'
test -n "$(jget summary out)"
cd ../project

begin 'at a terminal it does not ask for the goal that it has'
mkdir ../asked
cd ../asked
terminal termlings run --timeout 1ms 'Say hello'
decline_git
shows 'Which team?'
press '\r'
shows 'call you'
press '\r'
shows 'set up a team'
ends 1
lacks achieve "$TERMINAL/screen"
test ! -s .termlings/GOAL.md
cd ../project

agent dev 'reports_to: lead'
agent lead
echo '{"default": {"runtime": "puppet", "preset": "default"}, "runtimes": {"puppet": {"default": {"command": "puppet"}}}}' >.termlings/spawn.json
refuses 'no run to continue' termlings run --continue
refuses 'nobody' termlings run --to nobody goal
as lead exits 1 termlings run goal 2>err
has 'only the operator' err

begin 'it waits for work that was handed on, and leaves running what it did not start'
termlings spawn --quiet dev 2>err
# shellcheck disable=SC2016 # for the agent's shell
lines 'until [ -e answered ]; do sleep 0.05; done' 'id=$(termlings task next --json | jget id)' 'termlings task status "$id" completed' >work
ran 'done' "$(lines "RUN termlings task create Pears 'RUN sh work' --assign dev" "$(answer 'Under way.')" 'RUN touch answered' | sed "s/'RUN sh work'/\"\$(printf '\\\\nRUN sh work')\"/")"
same "$(jget lead out) $(jget summary out) $(jget 'tasks.*.status' out)" 'lead Under way. completed'
has 'dev marked completed' err
has 'sums up the result. If not, go on' lead.log
status_is lead state offline
status_is dev state idle
termlings stop dev >/dev/null

begin 'brief --since gives the same report, and so does going on with a run that is done'
termlings brief --since 1h --json >again
for key in outcome goal summary tasks; do same "$(jget $key again)" "$(jget $key out)"; done
termlings run --continue >out
has 'done: ' out
has Pears out
refuses 'in the future' termlings brief --since tomorrow
refuses 'only the operator' as lead termlings brief --since 1h

begin 'a request and a question need the operator, and after the answer it goes on'
ran needs-operator "RUN termlings request confirm 'Pick them?'"
all_stopped
termlings request dismiss "$(jget requests.0.id out)" >/dev/null
ran 'done' --continue
ran needs-operator "$(answer 'Pears or plums?')"
same "$(jget questions.0.agent out)" lead
termlings message lead Plums >/dev/null 2>&1
ran 'done' --continue

begin 'an agent that sits on its task is waited for, and the lead is told before the run is stuck'
ran stuck 'RUN termlings task create Figs; termlings task next'
has 'You are idle, and still hold' lead.log
same "$(count 'Nobody works, and these tasks are left' lead.log)" 1
clear_tasks open

begin 'a reminder that will wake an agent is waited for'
ran stuck 'RUN termlings task create Dates --assign dev --due +4s'
has 'fell due' dev.log
has 'is yours, and ready' dev.log

begin 'task wait returns once tasks are completed, and fails on one that is blocked'
task=$(jget tasks.0.id out)
refuses 'timed out' termlings task wait "$task" --timeout 0.05s
termlings task status "$task" blocked 'no ladder' >/dev/null
refuses 'no ladder' termlings task wait "$task"
termlings task status "$task" open >/dev/null
background termlings task wait "$task" --json >out
termlings task status "$task" completed >/dev/null
wait $!
same "$(jget 0.status out)" completed

begin 'a failed turn is waited out, and one that always fails ends it'
echo 'API Error: 529 overloaded' >lead.log.fault
running "$(answer 'Through.')"
eventually grep -q 'lead is failed' err
rm lead.log.fault
wait $!
ran failed 'FAIL API Error: 400 refused'
has 'set aside' out

begin 'a restart takes one line'
background env TERMLINGS_RECOVERY_PACE=0.5 termlings run "$(lines 'HOLD restarted' "$(answer 'Back.')")" >out 2>err
eventually status_is lead state working
kill -9 "$(session lead runtimePid)"
eventually grep -q 'is being restarted' err
touch restarted
wait $!
same "$(count 'killed by signal' err)" 1
has "'termlings attach --print lead' shows its screen" err

begin 'a key that stays refused needs the operator'
echo 'API Error: 401 invalid x-api-key' >lead.log.fault
ran needs-operator "$(answer 'Signed in.')"
has 'key or account is refused' out
rm lead.log.fault
ran 'done' --continue

begin 'after a time-out, an interruption and a kill, nothing runs on, and the goal is sent once'
exits 1 termlings run --json --timeout 3s "$(lines 'HOLD later' "$(answer 'At last.')")" >out 2>err
same "$(jget outcome out)" timeout
all_stopped
running --continue
eventually status_is lead state working
refuses 'already on a run' termlings run other
kill $!
exits 1 wait $!
has interrupted out
all_stopped
cp .termlings/workspace.json before 2>/dev/null || : >before
running --continue --budget 5
eventually status_is lead state working
same "$(termlings usage budget --json | jget 0.key)" usdPerRun
kill -9 $!
eventually all_stopped
same "$(termlings usage budget --json)" '[]'
same "$(cat .termlings/workspace.json 2>/dev/null)" "$(cat before)"
termlings brief --since 1h >out
has 'the run was killed' out
touch later
ran 'done' --continue
same "$(termlings conversation lead --json | jget 'messages.*.text' | grep -c 'HOLD later')" 1

begin 'the budget counts what was spent since the run began, and can be raised'
spend() { echo "{\"id\": \"$2\", \"ts\": $2, \"agent\": \"lead\", \"model\": \"m\", \"costUsd\": $1}" >>".termlings/store/usage/$(date +%F).jsonl"; }
spend 100 $(($(date +%s) * 1000 - 5000))
running --budget 1 "$(lines 'HOLD spent' 'RUN termlings message dev go')"
eventually status_is lead state working
spend 2 $(($(date +%s) * 1000 + 1000))
touch spent
exits 1 wait $!
same "$(jget outcome out) $(jget usage.costUsd out)" 'budget 2'
mailed dev go
ran budget --continue
ran 'done' --continue --budget 3
test -z "$(mail_of dev)"

begin 'an agent that the lead has started meanwhile is stopped too'
agent lead 'manage_agents: true'
running "$(lines 'HOLD hired' 'RUN termlings spawn temp' "$(answer 'Hired.')" 'HOLD seen')"
eventually status_is lead state working
agent temp 'reports_to: lead'
touch hired
eventually status_is temp state idle
touch seen
wait $!
status_is temp state offline
