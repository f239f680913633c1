#!/bin/sh
# The team's commands in a sandbox that belongs to no agent.
. "$(dirname "$0")/lib.sh"
needs_sandbox bwrap

termlings init --yes >out 2>err
termlings task create 'Open task' >out

begin 'hidden records are an error, not an empty list'
for call in 'task list --all' brief presence 'message pm hello'; do
	# shellcheck disable=SC2086 # the words of a call
	refuses 'this sandbox hides the records' termlings sandbox-exec -- termlings $call
done
termlings sandbox-exec -- termlings help >out

begin "the hint's command works, and so does opening the records"
termlings sandbox-exec --agent pm -- termlings task list --all >out
has 'Open task' out
termlings sandbox-exec --read .termlings/store -- termlings task list --all >out
has 'Open task' out

begin 'another workspace is not affected'
# shellcheck disable=SC2016 # for the confined shell
termlings sandbox-exec -- sh -c 'cd "$TMPDIR" && termlings init --yes && termlings task create Other' >out 2>err

begin 'the model is told how to go on'
serve_model
termlings console -format jsonl -p 'RUN termlings task list --all' >out
has 'this sandbox hides the records' out
has 'repeat the call with require_escalated' out
