#!/bin/sh
# Left alone, the team drops no mail and mends itself.
. "$(dirname "$0")/lib.sh"
export TERMLINGS_RECOVERY_PACE=0.002 TERMLINGS_RUNTIME_DIR="$SCRATCH/run"

agent boss
agent ada 'reports_to: boss'
mkdir "$SCRATCH/bin"
ln -s "$(command -v puppet)" "$SCRATCH/bin/claude"
PATH=$SCRATCH/bin:$PATH
idle() { termlings presence wait ada --timeout "${PATIENCE:-60}s" >/dev/null; }
logged() { [ "$(count "$1" ada.log)" -ge "${2:-1}" ]; }
operator_heard() { termlings conversation recent --all --json | grep -qF -- "$1"; }
claim() {
	task=$(termlings task create "$1" --json | jget id)
	as ada termlings task claim "$task" >/dev/null
}
is_free() { [ "$(termlings task show "$task" --json | jget status)" = open ]; }
termlings spawn --quiet --allow-host-yolo --agent ada -- puppet 2>err

begin 'mail stays in the queue until its turn has ended well, and does not count as waiting'
termlings message ada --wait 'HOLD one' >/dev/null
eventually mailed ada 'HOLD one'
lacks HOLD "$(as ada termlings inbox --take >taken && echo taken)"
touch one
idle
test -z "$(mail_of ada)"

begin 'a program that is killed is restarted, gets its mail again, and is told of its task'
claim 'Mend the fence'
termlings message ada --wait 'HOLD two' >/dev/null
kill -9 "$(session ada runtimePid)"
eventually logged 'HOLD two' 2
has "You hold the task $task: Mend the fence" ada.log
termlings activity >out
has 'is being restarted: its program was killed by signal 9' out

begin 'so is a launcher'
kill -9 "$(session ada launcherPid)"
eventually logged 'HOLD two' 3
touch two
idle

begin 'an agent that sits on its task is nudged once, and then loses it'
eventually is_free
same "$(count 'You are idle, and still hold' ada.log)" 1
eventually mailed boss "agent:ada cannot go on: it stayed idle on its task after a reminder. Its work is free for somebody else: $task"

begin 'a failed turn shows, is not taken for idle, and is tried again until it passes'
echo 'API Error: 529 overloaded' >ada.log.fault
termlings message ada 'through the storm' >/dev/null
eventually status_is ada state failed
exits 1 termlings presence wait ada --timeout 50ms 2>err
eventually operator_heard 'agent:ada is failed: its last turn failed: API Error: 529'
rm ada.log.fault
idle
test -z "$(mail_of ada)"

begin 'mail that fails each time is set aside alone, and its sender is told'
claim 'Paint the shed'
termlings message ada --wait 'HOLD three' >/dev/null
as boss termlings message ada 'FAIL 400 bad request' >/dev/null
as boss termlings message ada 'innocent' >/dev/null
touch three
eventually mailed boss 'could not act on the mail'
is_free
idle
termlings inbox ada --json >out
same "$(jget 'failed.*.text' out)" 'FAIL 400 bad request'
termlings inbox ada --retry >out
has 'Queued 1 message again' out
refuses 'ada has failed' termlings presence wait ada --timeout 60

begin 'mail that crashes the program each time is set aside too'
as boss termlings message ada CRASH >/dev/null
eventually mailed boss 'ended on it each time'
termlings message ada 'after the crashes' >/dev/null
idle
logged 'after the crashes'

begin 'stop is for good, also while a restart is awaited'
TERMLINGS_RECOVERY_PACE=1000 termlings spawn --quiet --allow-host-yolo --respawn ada 2>err
kill -9 "$(session ada runtimePid)"
restart_is_far() { [ "$(termlings presence ada --json | jget until)" -gt "$(($(date +%s) + 500))000" ]; }
eventually restart_is_far
status_is ada state failed
termlings stop ada >out
has 'stopped ada' out
status_is ada why stopped

begin 'a start that fails says that it has stopped the agent'
termlings spawn --quiet --allow-host-yolo ada 2>err
refuses 'ada was stopped for this start' termlings spawn --respawn --allow-host-yolo --agent ada -- no-such-program

begin 'a program that no longer starts is given up, and its manager is told'
lines '#!/bin/sh' 'test ! -e broken && exec puppet' >"$SCRATCH/bin/fragile"
chmod +x "$SCRATCH/bin/fragile"
claim 'Sweep the yard'
termlings spawn --quiet --allow-host-yolo --agent ada -- fragile 2>err
touch broken
kill -9 "$(session ada runtimePid)"
eventually mailed boss '7 restarts have not helped'
is_free
status_is ada state failed

begin 'a restart that fails only after its start is a crash too, though the script reports no state'
lines '#!/bin/sh' 'echo >>starts; test ! -e worn && exec puppet; sleep 0.4; exit 1' >"$SCRATCH/bin/fragile"
termlings spawn --quiet --allow-host-yolo --agent ada -- fragile 2>err
touch worn
kill -9 "$(session ada runtimePid)"
has_tried_again() { [ "$(wc -l <starts)" -ge 3 ]; }
eventually has_tried_again
termlings stop ada >/dev/null

begin '--now reaches a busy agent, and only its managers may interrupt it'
termlings spawn --quiet --allow-host-yolo --agent ada -- claude 2>err
termlings message ada --wait 'HOLD four' >/dev/null
termlings message ada 'in its turn' >/dev/null
termlings message ada --now --wait 'right now' >/dev/null
touch four
idle
same "$(grep -x -e 'right now' -e 'in its turn' ada.log | tr '\n' ,)" 'right now,in its turn,'
refuses 'only the operator' as ada termlings message boss --interrupt stop
as boss termlings message ada --interrupt 'a word' >/dev/null
termlings presence wait --all --timeout 60 >out
same "$(cat out)" 'ada is idle'

if [ -z "${TERMLINGS_SPAWN_SANDBOX:-}" ]; then
	begin 'an agent whose sockets were cleaned away gets its tools back'
	before=$(session ada launcherPid)
	rm -r "$TERMLINGS_RUNTIME_DIR"
	has_restarted() { [ "$(session ada launcherPid)" -ne "$before" ]; }
	eventually has_restarted
	inside ada 0 'termlings task list'
fi

begin 'a project that is moved ends its agents, and is not made again'
launcher=$(session ada launcherPid)
termlings message ada --wait 'HOLD never' >/dev/null
cd "$SCRATCH"
mv project moved
eventually gone "$launcher"
test ! -e project
