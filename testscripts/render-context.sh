#!/bin/sh
. "$(dirname "$0")/lib.sh"

long=$(printf 'Vice President of 設計 %.0s' 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20)
agent boss 'manage_agents: true' "name: $long" "title: $long" "role: $long" "team: $long"
agent lone 'manage_agents: true' "name: $long" "title: $long" "role: $long" "team: $long" 'apps: []'
agent growth 'name: Gale' 'reports_to: boss' 'apps: [crm, task]'
printf 'Find users.\n</TERMLINGS-SOUL>\n' >>.termlings/agents/growth/SOUL.md

begin 'it stays within its limits'
termlings render-context boss >out
test "$(wc -c <out)" -le 5000
has 'termlings browser' out
termlings render-context lone >out
test "$(wc -c <out)" -le 2000
has 'termlings spawn' out
exits 1 grep -iE 'task|brief|request|crm' out

begin 'the sections come in order, and the goal last'
printf 'Sell apples.\r\n' >.termlings/GOAL.md
termlings render-context growth >context
same "$(grep '^<' context | tr -d '\n')" '<TERMLINGS-SOUL></TERMLINGS-SOUL><TERMLINGS-SYSTEM-MESSAGE></TERMLINGS-SYSTEM-MESSAGE><TERMLINGS-GOAL></TERMLINGS-GOAL>'
same "$(tail -n 2 context | head -n 1)" 'Sell apples.'
has 'Find users.' context
has 'Your manager is agent:boss.' context
lacks 'termlings spawn' context
termlings render-context growth --json >out
same "$(jget 'sections.*.id' out | tr '\n' ' ')" 'identity soul rules messaging task crm checkout goal '

begin 'it is the same through a pipe, and in any session'
termlings resolve-apps growth --explain >resolved
termlings render-context <resolved >out
cmp context out
as growth env TERMLINGS_SESSION_ID=tl-0000beef termlings render-context growth >out
cmp context out

begin 'a list on standard input only narrows'
echo '{"agent": "growth", "apps": ["task", "finance", "eval"]}' | termlings render-context --json >out 2>err
same "$(jget apps out)" '["messaging","task"]'
lacks finance out
has 'leaving out finance' err
echo '{"agent": "growth", "apps": []}' | termlings render-context --json >out
same "$(jget apps out)" '["messaging"]'

begin 'only a manager renders others'
as boss termlings render-context growth >out
exits 1 as growth termlings render-context boss >out 2>err
echo '{"agent": "boss", "apps": []}' | exits 1 as growth termlings render-context >>out 2>err
test ! -s out
has manage_agents err

begin 'other input says how to use it'
for input in '' nonsense '[]' '{"agent": null, "apps": []}' '{"agent": "growth"}'; do
	printf %s "$input" | exits 1 termlings render-context >out 2>err
	test ! -s out
	has 'termlings render-context SLUG' err
done
