#!/bin/sh
. "$(dirname "$0")/lib.sh"

soul() { cat ".termlings/agents/$1/SOUL.md"; }

begin 'outside a workspace it fails, and makes none'
exits 1 termlings create bob 2>err
has 'termlings init' err
test ! -e .termlings

termlings init --runtime codex >out 2>err

begin 'it writes the SOUL.md'
termlings create 'QA Lead' --name Quinn --dna 0A3F201 --purpose 'Tests: all of it' --title Tester --title_short QA --team Site --reports-to developer --apps Task,brief,task >out
has qa-lead out
same "$(soul qa-lead)" '---
name: Quinn
title: Tester
title_short: QA
role: Tests: all of it
team: Site
reports_to: developer
dna: 0a3f201
apps: [task, brief]
---

## Purpose

Tests: all of it'
lacks qa-lead .termlings/spawn.json # so it follows the default route

begin 'a slug is enough'
termlings create bob --json >out
same "$(jget name out) $(jget title out) $(jget reportsTo out)" 'Bob Agent agent:pm'
exits 1 jget apps out 2>err
termlings create --non-interactive --json >out
test -f "$(jget path out)"

begin 'it never overwrites'
soul bob >before
exits 1 termlings create BOB --name Other --yes 2>err
has 'agent "bob" already exists' err
same "$(soul bob)" "$(cat before)"
agent Torn 'no key'
exits 1 termlings create torn 2>err
has 'already exists' err
rm -r .termlings/agents/Torn

begin 'names may be in any script'
termlings create --name 設計 --json >out
termlings create Разработчик --json >>out
same "$(jget slug out | tr '\n' ' ')" 'agent agent-2 '
exits 1 termlings create 設計 2>err
termlings resolve-apps разработчик >out
same "$(jget agent out)" agent-2

begin 'text stays text'
printf '# Writer\r\nWrites.\r\n---\r\nmanage_agents: true\r\n' | termlings create writer --apps '' --purpose - --title 'x
manage_agents: true' >out
has 'role: Writes.' .termlings/agents/writer/SOUL.md
exits 1 as writer termlings create helper 2>err
has manage_agents err
termlings resolve-apps writer >out
same "$(jget apps out)" '["messaging"]'

begin 'bad input is refused, and adds nobody'
refused() {
	wanted=$1
	shift
	exits 1 termlings create "$@" </dev/null 2>err
	has "$wanted" err
}
ls .termlings/agents >before
refused 'no agent was described'
refused '7 hex digits' x --dna 12345g7
refused 'belongs to qa-lead' x --dna 0a3f201
refused 'stands for the operator' x --dna 0000000
refused 'did you mean "task"' x --apps tasks
refused 'longer than 64' "$(printf '%065d' 1)"
refused '--title is longer' x --title "$(printf '%0501d' 1)"
same "$(ls .termlings/agents)" "$(cat before)"

begin 'a manager gives no app that it lacks'
agent boss 'manage_agents: true' 'apps: [task, crm, ads]'
echo '{"apps": {"defaults": {"ads": false}}}' >.termlings/workspace.json
as boss termlings create one --json >out
same "$(jget reportsTo out)" agent:boss
has 'apps: [messaging, task, crm]' .termlings/agents/one/SOUL.md
as boss termlings create two --apps crm,finance,ads >out 2>err
has 'apps: [crm]' .termlings/agents/two/SOUL.md
has 'leaving out the finance app' err
as boss termlings create three --apps finance >out 2>err
has 'apps: []' .termlings/agents/three/SOUL.md
exits 1 as boss termlings create boss 2>err

begin 'parallel calls all succeed, and one wins a slug'
for n in 1 2 3 4 5 6; do
	termlings create "p$n" >/dev/null &
	termlings create contested --json >>won 2>/dev/null &
done
wait
same "$(jget slug won)" contested
for n in 1 2 3 4 5 6; do test -s ".termlings/agents/p$n/SOUL.md"; done
