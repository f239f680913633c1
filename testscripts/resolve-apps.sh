#!/bin/sh
. "$(dirname "$0")/lib.sh"

# apps COMMAND... prints the list that a command resolves.
apps() { "$@" >out && jget apps out; }

begin 'outside a workspace it fails, and makes none'
exits 1 termlings resolve-apps >out 2>err
has 'termlings init' err
test ! -e .termlings

agent boss 'manage_agents: true'
agent growth 'name: Gale' 'apps: [crm, task, eval, ads]'
agent mute 'apps: []'
echo '{"apps": {"defaults": {"ads": false, "messaging": false}}}' >.termlings/workspace.json

begin 'the workspace narrows the defaults, and the SOUL what is left'
same "$(apps termlings resolve-apps growth)" '["messaging","task","crm"]'
same "$(jget agent out)" growth
same "$(apps termlings resolve-apps mute)" '["messaging"]'
termlings resolve-apps boss >out
same "$(jget 'apps.#' out)" 18

begin 'without a slug it describes the caller'
termlings resolve-apps >out
same "$(jget agent out)" null
has '"eval"' out
same "$(apps as growth termlings resolve-apps)" '["messaging","task","crm"]'
same "$(jget agent out)" growth

begin 'it works by name and from a subfolder'
mkdir -p a/b
(cd a/b && termlings resolve-apps agent:GALE) >out
same "$(jget agent out)" growth

begin '--explain adds the reasons to the one object'
termlings resolve-apps growth --explain >out
same "$(jget 'explain.#' out)" 20
same "$(jget 'explain.*.source' out | sed -n '1p;4p;6p;12p;19p' | tr '\n' ' ')" 'soul required soul workspace operator-only '

begin 'only a manager looks at others'
as growth termlings resolve-apps Gale >out
as boss termlings resolve-apps growth >out
exits 1 as growth termlings resolve-apps boss >out 2>err
test ! -s out
has manage_agents err

begin 'files as people save them give the same answer'
printf '\357\273\277---\r\nApps:  # few\r\n  - "CRM"\r\n  # - finance\r\n  - Task\r\n  - ads\r\n---\r\n' >.termlings/agents/growth/SOUL.md
printf '\357\273\277{\r\n"Apps": {"defaults": {"Ads": false}}\r\n}\r\n' >.termlings/workspace.json
same "$(apps termlings resolve-apps growth 2>err)" '["messaging","task","crm"]'
test ! -s err

begin 'an unknown app is an error'
agent typo 'apps: task, tetris'
refuses 'unknown app "tetris"' termlings resolve-apps typo

begin 'what cannot be read is named, and grants nothing'
exits 1 termlings resolve-apps grwoth 2>err
has 'did you mean "growth"' err
agent torn 'name: x' 'apps [task]'
exits 1 termlings resolve-apps torn >out 2>err
has 'torn/SOUL.md:3:' err
exits 1 as torn termlings resolve-apps >>out 2>err
has 'torn/SOUL.md:3:' err
printf '{\n"apps": {},\n}\n' >.termlings/workspace.json
exits 1 termlings resolve-apps >>out 2>err
has 'workspace.json:3:' err
exits 1 termlings resolve-apps growth >>out 2>err
has 'workspace.json:3:' err
test ! -s out
