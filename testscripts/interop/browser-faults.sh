#!/bin/sh
# Whatever happens to a page or the browser, a command ends, and says what to do.
. "$(dirname "$0")/lib.sh"
needs pgrep
start_site
ada() { as ada termlings browser "$@"; }
bob() { as bob termlings browser "$@"; }
holder() { jget pid .termlings/browser/process.json; }
# The holder's child is a supervisor, whose first is the shell that leads the browser's group.
group() { pgrep -o -P "$(pgrep -P "$(holder)")"; }
chromium_id() { pgrep -P "$(group)"; }
ada navigate "$SITE/trouble" >out 2>err
bob navigate "$SITE/trouble" >out

begin "a dialog is an error until it is answered, and holds up nobody else's tab"
refuses 'confirm “Sure?”' ada click '#confirm'
refuses 'browser dialog accept' ada snapshot
bob extract >out
ada dialog accept >out
ada extract >out
has 'said true' out
refuses 'no dialog is open' ada dialog dismiss
refuses 'prompt “Who?”' ada click '#prompt'
ada dialog accept classified name >out
ada extract >out
has 'said classified name' out

begin 'an error does not repeat what was typed'
refuses 'alert “bad: …”' ada type --into '#echo' classified --enter
exits 1 grep -r classified .termlings

begin 'navigate gets past a dialog, and a page that wants to stay'
ada navigate "$SITE/trouble" >out
ada click '#stay' >out
ada navigate "$SITE/form" >out
has Order out

begin 'a site that fails or never answers is named as the cause'
refuses ERR_EMPTY_RESPONSE ada navigate "$SITE/cut"
ada navigate "$SITE/missing" >out
has 'HTTP 404' out
refuses 'did not answer in time' ada navigate "$SITE/never" --timeout 1s
same "$(jget result .termlings/browser/history/all.jsonl | tail -n 1)" timeout
ada extract >out

begin 'a page that never ends says so, and takes commands'
ada navigate "$SITE/stalled" >out
has '(still loading)' out
ada click button >out
ada extract >out
has Clicked out

begin 'a hung page is an error, and navigate replaces its tab'
refuses 'did not answer in time' bob click '#hang' --timeout 1s
ada extract >out
bob navigate "$SITE/form" >out
has Order out

begin 'so it is with a crashed one'
# shellcheck disable=SC2046 # one process id a line
kill -KILL $(pgrep -g "$(group)" -f -- --type=renderer)
crashed() { ada extract 2>&1 | grep -q 'the tab has crashed'; }
eventually crashed
ada navigate "$SITE/form" >out
same "$(ada tabs --json | jget '*.owner')" "$(lines agent:bob agent:ada)"

begin 'a browser that dies ends the command that waits for it'
rm -f "$SCRATCH/site/waiting"
refuses 'the browser has ended' ada navigate "$SITE/never" --timeout 5m &
eventually test -e "$SCRATCH/site/waiting"
dying=$(holder)
kill -KILL "$(chromium_id)"
wait $!
eventually gone "$dying"
refuses 'the browser is not running' ada snapshot
same "$(jget status .termlings/browser/agents/ada.json)" closed

begin 'a holder that is killed leaves no browser and no temporary folder'
ada navigate "$SITE/form" >out 2>err
browser=$(chromium_id)
temp=$(dirname "$(dirname "$(readlink "$(jget profilePath .termlings/browser/process.json)/SingletonSocket")")")
test -d "$temp"
kill -KILL "$(holder)"
eventually gone "$browser"
eventually test ! -e "$temp"
same "$(termlings browser status --json | jget process.status)" stopped

begin 'stop then tidies what it could not'
termlings browser stop >out
same "$(jget status .termlings/browser/process.json) $(jget status .termlings/browser/agents/ada.json)" 'stopped closed'
same "$(find "$HOME" -name '*.key')" ''
test ! -e "$(dirname "$temp")"

begin "stop --all closes the browser for the operator, even once the app is disabled"
ada navigate "$SITE/form" >out 2>err
browser=$(chromium_id)
agent chief 'manage_agents: true'
as chief termlings stop --all >out
ada extract >out
echo '{"apps": {"defaults": {"browser": false}}}' >.termlings/workspace.json
termlings stop --all >out
has 'stopped the browser' out
gone "$browser"
rm .termlings/workspace.json
ada navigate "$SITE/form" >out 2>err

begin 'the holder ends with its workspace, and does not make it again'
last=$(holder)
mv .termlings moved
eventually gone "$last"
test ! -e .termlings
mv moved .termlings
