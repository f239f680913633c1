#!/bin/sh
. "$(dirname "$0")/lib.sh"
needs git

agent boss 'manage_agents: true'
agent ann 'reports_to: boss' 'title: Written by hand'
agent bob 'reports_to: ann'
agent qa 'reports_to: boss' 'title: Critic'
repository
land_settings '{"review": "qa"}'
echo '{"agents": {"ann": {"runtime": "codex"}, "bob": {"runtime": "claude"}}}' >.termlings/spawn.json
task=$(termlings task create Build --assign ann --json | jget id)
cloned ann bob

begin 'a manager removes only its own reports, and not the reviewer'
refuses 'bob does not report to boss' as boss termlings agents remove bob
refuses 'boss does not report to boss' as boss termlings agents remove boss
refuses 'only the operator may remove the reviewer' as boss termlings agents remove qa
refuses 'only the operator may force' as boss termlings agents remove ann --force
exits 1 as ann termlings agents remove bob 2>err
refuses 'the slugs: ann, bob' termlings agents remove ../agents

begin 'a running agent is not stopped, even by force'
PUPPET_LOG=ann.log termlings spawn --quiet --agent ann -- puppet
refuses 'termlings stop ann' termlings agents remove ann --force
termlings stop ann >out

begin 'unlanded work and open landings are not lost'
commits ann feature
refuses '1 unlanded commit' termlings agents remove ann
exits 1 termlings land ann --json >out 2>err
landing=$(jget id out)
refuses "open landing $landing" termlings agents remove ann
refuses "open landing $landing" termlings agents remove qa
same "$(termlings task show "$task" --json | jget assignedTo)" ann

begin 'the manager of an offline reviewer and the operator are told'
eventually mailed boss 'qa, who is not running'
termlings conversation human:default >out
has 'qa, who is not running' out

begin 'without its reviewer, a landing comes to the operator'
termlings agents remove qa --force >out 2>err
has 'landings now wait for you' err
waits_for_operator() { [ "$(termlings land show "$landing" --json | jget reviewer)" = human:default ]; }
eventually waits_for_operator

begin 'a manager cannot add the reviewer, under any of its names'
refuses 'only the operator may add the reviewer' as boss termlings create QA
refuses 'only the operator may add the reviewer' as boss termlings create other --title qa
refuses 'only the operator may add the reviewer' as boss termlings agents install reviewer --name Qa
as boss termlings create other >out
as boss termlings agents remove other >out

begin 'removal releases tasks, drops the route, mends reports and keeps the SOUL.md'
tree=$(checkout_of ann path)
termlings agents remove ann --force --json >out
same "$(jget released.0 out) $(jget reports.0 out)" "$task bob"
has 'Written by hand' "$(jget kept out)/SOUL.md"
git cat-file -e "$(jget tip out):feature"
test ! -e .termlings/agents/ann
test ! -e "$tree"
has 'agent:boss' .termlings/agents/bob/SOUL.md
lacks ann .termlings/spawn.json
has bob .termlings/spawn.json
termlings task show "$task" --json >out
same "$(jget status out)" open
has 'ann was removed' out
eventually queue_is_empty
landing_is "$landing" rejected

begin 'an agent with a clean checkout, or a damaged SOUL.md, needs no force'
as boss termlings agents remove bob >out
echo damaged >.termlings/agents/boss/SOUL.md
termlings agents remove boss >out 2>err
same "$(ls .termlings/agents)" ''
