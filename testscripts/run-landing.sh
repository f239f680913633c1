#!/bin/sh
# run tells of each step of a landing, since a check or a review can take long.
. "$(dirname "$0")/lib.sh"
needs_sandbox auto

agent rev 'reports_to: lead'
echo '{"default": {"runtime": "puppet", "preset": "default"}, "runtimes": {"puppet": {"default": {"command": "puppet"}}}}' >.termlings/spawn.json
repository lead
cloned lead
commits lead pears
background termlings run 'HOLD never' >report 2>progress
run=$!
eventually status_is lead state working

# step SETTINGS WORDS begins a landing, waits for the run's line about it, and rejects it.
step() {
	begin "$2"
	land_settings "$1"
	id=$(termlings land lead --no-wait --json | jget id)
	eventually grep -qF "the landing of lead $2" progress
	termlings land reject "$id" enough >out
	eventually queue_is_empty
}
step '{"check": "sleep 600"}' 'is being checked'
step '{"review": "rev"}' 'waits for the review of rev'
step '{"review": "owner"}' 'waits for your review'

begin 'each step takes one line, and the run outlasts settings that an editor is still saving'
: >.termlings/workspace.json
sleep 0.5
land_settings '{}'
kill "$run"
exits 1 wait "$run"
has 'the run was interrupted' report
same "$(count 'waits for the review of rev' progress)" 1
