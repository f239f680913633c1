#!/bin/sh
# Real Claude Code and Codex lose no mail, and see none twice, whatever goes wrong.
. "$(dirname "$0")/lib.sh"
export TERMLINGS_RECOVERY_PACE=0.1
start_runtimes
agent claude
agent codex
git add -A
git commit -qm agents

# reached TEXT succeeds once the model has had that text from the user.
reached() { grep -qF -- "$1" "$MODEL/$runtime.user"; }
# knows_once TEXT checks the conversation as the model last got it.
knows_once() { once "$1" "$MODEL/$runtime.history"; }

for runtime in claude codex; do
	termlings spawn --quiet --agent "$runtime" -- "$runtime"

	begin "$runtime: its last words reach the operator"
	tell "$runtime" 'Is anybody there?'
	same "$(termlings conversation "$runtime" --json | jget messages.-1.text)" 'Noted by the stand-in.'

	begin "$runtime: after a failed turn it shows as failed, and is told to go on"
	echo 403 >"$MODEL/fault"
	termlings message "$runtime" 'through the storm' >/dev/null
	eventually status_is "$runtime" state failed
	rm "$MODEL/fault"
	settled "$runtime"
	knows_once 'through the storm'
	has 'Your last turn did not finish' "$MODEL/$runtime.history"

	begin "$runtime: at the budget's cap in a turn it is limited, and goes on when that is raised"
	spent=$(termlings usage budget "$runtime" --tokens 1e12 --json | jget 0.spent)
	termlings usage budget "$runtime" --tokens $((spent + 1)) >/dev/null
	termlings message "$runtime" 'RUN echo past the cap' >/dev/null
	eventually status_is "$runtime" state limited
	termlings usage budget "$runtime" --remove >/dev/null 2>&1
	settled "$runtime"
	knows_once 'RUN echo past the cap'
	has 'the budget was used up' "$MODEL/$runtime.history"

	begin "$runtime: killed in a turn, it comes back in its conversation and goes on"
	termlings message "$runtime" "$(lines 'before the crash' "HOLD $SCRATCH/$runtime-crash")" >/dev/null
	eventually reached 'before the crash'
	eventually grep -rq --include='*.jsonl' --exclude=history.jsonl 'before the crash' "$HOME/.local/state/termlings/agents"
	kill -9 "$(session "$runtime" runtimePid)"
	touch "$SCRATCH/$runtime-crash"
	eventually reached 'killed by signal 9'
	settled "$runtime"
	knows_once 'before the crash'
	knows_once 'Is anybody there?'

	begin "$runtime: mail that was just taken outlasts a restart"
	termlings message "$runtime" --wait 'just taken' >/dev/null
	termlings spawn --quiet --respawn "$runtime"
	settled "$runtime"
	tell "$runtime" 'and then?'
	knows_once 'just taken'

	begin "$runtime: --now reaches it in the turn, and --interrupt ends that"
	termlings message "$runtime" --wait "RUN touch waits; until [ -e go ]; do sleep 0.1; done" >/dev/null
	tree=$(checkout_of "$runtime" path)
	eventually test -e "$tree/waits"
	termlings message "$runtime" --now --wait 'mind the step' >/dev/null
	touch "$tree/go"
	settled "$runtime"
	knows_once 'mind the step'
	rm "$tree/go" "$tree/waits"
	termlings message "$runtime" --wait 'RUN touch waits; sleep 600' >/dev/null
	eventually test -e "$tree/waits"
	termlings message "$runtime" --interrupt 'drop that' >/dev/null
	eventually reached 'drop that'
	rm "$tree/waits"
	settled "$runtime"
	knows_once 'drop that'

	begin "$runtime: Esc before the first token, in a small terminal, jams nothing"
	terminal termlings attach "$runtime"
	termlings message "$runtime" "$(lines 'before Esc' "HOLD $SCRATCH/$runtime-esc")" >/dev/null
	eventually reached 'before Esc'
	shows 'esc to interrupt'
	press '\033'
	hides 'esc to interrupt'
	touch "$SCRATCH/$runtime-esc"
	resize 20 4
	press '\035'
	tell "$runtime" 'after Esc'
	knows_once 'before Esc'

	begin "$runtime: after a stall it has its mail once"
	stalled=$(descendants "$(session "$runtime" runtimePid)")
	# shellcheck disable=SC2086 # one process id a word
	kill -STOP $stalled
	termlings message "$runtime" 'during the stall' >/dev/null
	eventually held "$runtime" 'not reading'
	# shellcheck disable=SC2086
	kill -CONT $stalled
	settled "$runtime"
	knows_once 'during the stall'

	begin "$runtime: a plain start resumes the conversation that /clear began"
	terminal termlings attach "$runtime"
	shows 'during the stall'
	press /clear
	shows /clear
	press '\r'
	hides 'during the stall'
	press '\035'
	tell "$runtime" 'after the clearing'
	termlings stop "$runtime" >/dev/null
	termlings spawn "$runtime" >out
	has resumed out
	tell "$runtime" 'the next day'
	knows_once 'after the clearing'
	lacks 'during the stall' "$MODEL/$runtime.history"

	begin "$runtime: --new begins afresh, and the old conversation stays reachable"
	termlings spawn --quiet --new --agent "$runtime" -- "$runtime" 2>err
	tell "$runtime" 'a blank page'
	lacks 'the next day' "$MODEL/$runtime.history"
	termlings spawn --quiet --conversation previous "$runtime"
	tell "$runtime" 'back again'
	knows_once 'the next day'
	termlings stop "$runtime" >/dev/null
done

begin 'codex: a usage limit is waited out'
runtime=codex
termlings spawn --quiet codex
reset=$(($(date +%s) + 15))
echo "limit $reset" >"$MODEL/fault"
termlings message codex 'at the limit' >/dev/null
eventually status_is codex state limited
status_is codex until "${reset}000"
rm "$MODEL/fault"
settled codex
test "$(date +%s)" -ge "$reset"
knows_once 'at the limit'

begin 'without a sandbox, usage is estimated from the transcripts'
for runtime in claude codex; do
	agent "$runtime-host"
	termlings spawn --quiet --no-sandbox --checkout shared --agent "$runtime-host" -- "$runtime" 2>err
	: >"$MODEL/tally"
	tell "$runtime-host" 'count me'
	tell "$runtime-host" 'and me'
	termlings usage "$runtime-host" --json >out
	same "$(jget 0.requests out) $(jget 0.outputTokens out) $(jget 0.estimated.0 out)" '2 10 transcript'
	# Of the stand-in's answers, the two largest are those with tools.
	same "$(jget 0.cacheReadTokens out)" "$(sort -k5 -n "$MODEL/tally" | tail -n 2 | awk '{ sum += $5 } END { print sum }')"
done
