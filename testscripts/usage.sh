#!/bin/sh
# Model keys stay outside the sandbox, and the proxy meters and caps what agents spend.
# shellcheck disable=SC2016 # commands in single quotes are for the agent's shell
. "$(dirname "$0")/lib.sh"
needs_sandbox bwrap landlock

repository ada bob
background web-server "$SCRATCH/provider"
eventually test -s "$SCRATCH/provider/address"
provider=http://$(cat "$SCRATCH/provider/address")
requests=$SCRATCH/provider/requests
mkdir "$SCRATCH/provider/files/v1"
lines 'data: {"type":"message_start","message":{"model":"claude-haiku-4-5-20251001","usage":{"input_tokens":1000,"cache_read_input_tokens":20000,"cache_creation_input_tokens":4000,"output_tokens":1}}}' '' \
	'data: {"type":"message_delta","usage":{"output_tokens":200}}' '' 'data: {"type":"message_stop"}' '' >"$SCRATCH/provider/files/v1/messages"

mkdir "$SCRATCH/bin" "$HOME/.claude"
ln -s "$(command -v puppet)" "$SCRATCH/bin/claude"
PATH=$SCRATCH/bin:$PATH
echo '{"hasCompletedOnboarding": true}' >"$HOME/.claude.json"
echo "{\"env\": {\"ANTHROPIC_API_KEY\": \"real-secret-key\", \"ANTHROPIC_BASE_URL\": \"$provider\", \"OTHER\": \"kept\"}}" >"$HOME/.claude/settings.json"
echo '{"env": {"PUPPET_LOG": "mail.log"}}' >.termlings/spawn.json

# call PATH [MODEL] prints a command that posts there with the agent's key.
call() { echo "attempt fetch \"\$ANTHROPIC_BASE_URL$1\" '{\"model\": \"${2:-claude-haiku-4-5}\"}' \"Authorization: Bearer \$ANTHROPIC_AUTH_TOKEN\""; }
used() { termlings usage "$1" --json | jget "0.$2"; }

for type in bwrap landlock; do
	begin "$type: the provider gets the real key, and the answer passes unchanged"
	: >"$requests"
	termlings stop --all >/dev/null
	termlings spawn --quiet --sandbox-type "$type" ada
	does ada 0 "$(call /v1/messages)"
	cmp out "$SCRATCH/provider/files/v1/messages"
	same "$(cat "$requests")" 'POST /v1/messages X-Api-Key=real-secret-key'

	begin "$type: the key is in no file, variable or process that the agent can see"
	does ada 0 'env; cat "$CLAUDE_CONFIG_DIR/settings.json" /proc/[0-9]*/environ /proc/[0-9]*/cmdline; grep -rs secret-key "$HOME" "$CLAUDE_CONFIG_DIR/" "$CLAUDE_SECURESTORAGE_CONFIG_DIR"; true'
	has '"OTHER": "kept"' out
	has termlings-stand-in out
	lacks real-secret out

	begin "$type: the key is for model calls only"
	for path in /v1/files /v1/messages/batches /v1/messages/../files; do
		does ada 1 "$(call $path)"
		has 'for model calls only' out
	done
	does ada 1 'attempt fetch "$ANTHROPIC_BASE_URL/v1/messages" {} "X-Api-Key: guessed"'
	has 401 out
	does ada 1 "attempt fetch $provider/v1/messages {}"
	same "$(count POST "$requests")" 1
done

begin 'tokens and cost are summed, with the cache apart'
same "$(used ada inputTokens) $(used ada outputTokens) $(used ada cacheReadTokens) $(used ada cacheWriteTokens)" '2000 400 40000 8000'
same "$(used ada costUsd)" 0.018
same "$(termlings usage --by model --json | jget 0.model)" claude-haiku-4-5-20251001
termlings usage >out
grep -q '^ada  *2  *2.0k  *400  *40.0k  *8.0k  *\$0.02 .*█$' out

begin 'a request counts towards the task in progress, and outlasts the proxy'
task=$(termlings task create Work --json | jget id)
does ada 0 "termlings task claim $task && $(call /v1/messages)"
proxy=$(ps -e -o pid= -o ppid= -o args= | awk -v parent="$(jget runtimePid .termlings/store/launchers/ada.json)" '$2 == parent && $3 == "termlings-proxy" { print $1 }')
kill -9 "$proxy"
eventually gone "$proxy"
does ada 0 "$(call /v1/messages)"
termlings usage --by task --json >out
same "$(jget 0.requests out) $(jget 1.requests out) $(jget 1.task out)" "2 2 $task"

begin 'the brief and the task show the cost'
termlings brief >out
has 'Spending  $0.04 today, for 100.8k tokens' out
same "$(as bob termlings brief --json | jget spending.today.requests)" 0
termlings task show "$task" >out
grep -q '^Cost: *\$0.02, for 50.4k tokens' out
same "$(termlings task show "$task" --json | jget usage.costUsd)" 0.018

begin 'an agent sees only its own usage, and cannot change the budget'
same "$(as bob termlings usage --json)" '[]'
refuses 'only the operator' as ada termlings usage budget --usd 1000

begin 'near the cap the operator is told once, and at the cap no request passes'
termlings usage budget ada --usd 0.05 >out
has 'ada has spent $0.04 of its $0.05' out
does ada 1 "$(call /v1/messages) && $(call /v1/messages) && $(call /v1/messages)"
has 'billing_error' out
has 'termlings usage budget ada --usd AMOUNT' out
same "$(used ada requests)" 6
termlings conversation recent --json >out
same "$(count 'nearly used up' out) $(count 'is used up' out)" '1 1'

termlings brief >out
has 'ada has spent $0.05 of its $0.05' out

begin 'the agent shows as limited, keeps its mail, and goes on when the cap is raised'
eventually status_is ada state limited
termlings presence ada --json | jget until >out
termlings message ada 'while limited' >/dev/null
eventually held ada 'has spent'
lacks 'while limited' "$(checkout_of ada path)/mail.log"
termlings usage budget ada --remove >/dev/null 2>&1
eventually grep -q 'while limited' "$(checkout_of ada path)/mail.log"

begin 'an unknown price is unknown, and no cap in money can hold it'
sed 's/claude-haiku-4-5-20251001/homemade/' "$SCRATCH/provider/files/v1/messages" >answer
mv answer "$SCRATCH/provider/files/v1/messages"
does ada 0 "$(call /v1/messages homemade)"
termlings usage --json >out
has '"costUsd": null' out
termlings usage >out 2>err
has '+ unknown' out
termlings usage budget --usd 100 >/dev/null
does ada 1 "$(call /v1/messages homemade)"
has 'the price of homemade is unknown' out
refuses '"prices": {"home-made"' termlings spawn --agent bob -- claude --model home-made
export ANTHROPIC_MODEL=home-made
exits 1 termlings doctor >out
has 'problem budget: the budget is in money, and the price of home-made is unknown' out
unset ANTHROPIC_MODEL
mkdir -p "$HOME/.config/termlings"
echo '{"prices": {"homemade": {"input": 1, "output": 1}}}' >"$HOME/.config/termlings/config.json"
does ada 0 "$(call /v1/messages homemade)"
same "$(used ada costUsd)" 0.1044

begin "a removed agent's cap goes with it"
agent cy
termlings usage budget cy --usd 1 >out
termlings agents remove cy >out
lacks '"cy"' .termlings/workspace.json
has usdPerDay .termlings/workspace.json

begin 'a misspelt budget is an error, and not a budget without end'
for budget in '"budget": {"usdPerDy": 1}' '"budgt": {"usdPerDay": 1}' '"budget": {"agents": {"bbo": {"usdPerDay": 1}}}'; do
	echo "{\"settings\": {$budget}}" >.termlings/workspace.json
	refuses 'did you mean' termlings spawn --agent bob -- claude
	exits 1 termlings doctor >out
	has 'did you mean' out
done
