#!/bin/sh
. "$(dirname "$0")/lib.sh"

mkdir -p .termlings/humans/default
printf '%s\n' --- 'name: Zed' --- >.termlings/humans/default/SOUL.md
agent lead 'name: Lena' 'reports_to: owner'
agent emile 'name: Émile' 'reports_to: Lena' 'apps: [brief, task]'
agent fay 'name: fay' 'reports_to: lead'
agent yin 'name: Yin' 'reports_to: yang'
agent yang 'name: Yang' 'reports_to: yin'
agent stray 'name: Stray' 'reports_to: agent:gone'

begin 'the chart is by depth and name, and a cycle or a lost manager hides nobody'
termlings org-chart --json >out
same "$(jget 'nodes.*.slug' out | tr '\n' ' ')" 'default stray yang lead yin emile fay '
same "$(jget 'edges.#' out)" 6
termlings list-agents >out
has '   ├─ Émile  agent:emile' out
has '(reports to agent:gone)' out
same "$(count ' agent:y' out)" 2

begin 'the brief leaves out the apps that the caller lacks'
as emile termlings task create 'Secret plan' --assign emile --json >task.json
as emile termlings task status "$(jget id task.json)" blocked 'no key' >out
as fay termlings request confirm 'Buy a boat?' >out
termlings brief >out
has 'Buy a boat?' out
has '(no key)' out
as emile termlings brief --json >out
same "$(jget tasks.myActiveTasks out) $(jget tasks.blockedTasks.0.blockedOn out) $(jget apps.requests out)" '1 no key false'
for key in org requests calendar workflows; do exits 1 jget $key out 2>err; done

begin 'it shows who is blocked on a person'
mkdir -p .termlings/store/sessions
echo "{\"name\": \"fay\", \"dna\": \"$(termlings brief --json | jget org.agents.5.dna)\", \"lastSeenAt\": $(date +%s)000, \"state\": \"blocked\", \"why\": \"a dialog\"}" \
	>.termlings/store/sessions/tl-1.json
termlings brief >out
has 'fay is blocked: a dialog' out

begin 'the feed hides what the reader lacks'
feed() { "$@" --json >feed.json && jget '*.app' feed.json | tr '\n' ' '; }
echo '{"ts": 1, "app": "browser", "kind": "navigate", "text": "opened a page"}' >>.termlings/store/activity/all.jsonl
same "$(feed termlings activity)" 'task task task requests browser '
same "$(feed as emile termlings activity)" 'task task task '
same "$(feed termlings activity emile --limit 2)" 'task brief '
refuses disabled as emile termlings activity --app requests
echo '{"settings": {"showBrowserActivity": false}}' >.termlings/workspace.json
same "$(feed termlings activity -n 1)" 'requests '

begin 'following misses and repeats nothing, and obeys the list as it is now'
background env TERMLINGS_AGENT_SLUG=emile termlings activity --follow --limit 1 --json >followed
eventually test -s followed
as fay termlings request confirm Hidden? >out
termlings task create Shown >out
eventually grep -q Shown followed
agent emile 'apps: [requests]'
termlings task create Hidden >out
as fay termlings request confirm "Hidden too?" >out
as emile termlings request confirm Last? >out
eventually grep -q Last followed
same "$(jget kind followed | tr '\n' ' ')$(count Hidden followed)" 'status created created 0'

begin 'a damaged file costs the brief one section, and is named'
: >.termlings/store/tasks/tasks.json
refuses tasks.json:1 termlings brief
has 'Buy a boat?' out

begin 'the project goes by the name that it was given'
rm -r .termlings/store/tasks
echo '{"projectName": "Fernhill"}' >.termlings/workspace.json
same "$(termlings brief --json | jget workspace.project)" Fernhill
