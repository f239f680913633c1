#!/bin/sh
. "$(dirname "$0")/lib.sh"
agent chief 'manage_agents: true' 'reports_to: human:default'
agent lead 'reports_to: agent:chief' 'apps: [brief, messaging, memory]'
agent ada 'reports_to: agent:lead'
agent peer 'reports_to: agent:chief'
agent rival 'manage_agents: true' 'reports_to: human:default'
id() { "$@" --json | jget id; }
# sees AGENT prints the marks in all that an agent can read, on one line.
sees() {
	for view in 'conversation recent' 'conversation ada' 'conversation human:default' 'inbox ada' 'schedule list' 'request list' 'activity --detail' brief; do
		# shellcheck disable=SC2086 # a view is several words
		as "$1" termlings $view --json 2>/dev/null || true
	done | grep -o 'MARK-[a-z]*' | sort -u | cut -c6- | paste -sd' ' -
}

begin "an agent reads the channels, its own mail and its reports', less the notices of apps that it lacks"
termlings message ada MARK-private >out
as ada termlings message human:default MARK-reply >out
as ada termlings message channel:general MARK-open >out
as ada termlings request confirm MARK-request >out
termlings schedule create ada MARK-later --at +2h >out 2>err
task=$(id termlings task create Title MARK-task --assign ada)
for reader in ada chief; do same "$(sees $reader)" 'later open private reply request task'; done
same "$(sees lead)" 'later open private reply'
for reader in peer rival; do same "$(sees $reader)" open; done
refuses 'may not read the mail of ada' as peer termlings inbox ada
same "$(as peer termlings brief --json | jget messaging.dmMessages)" 0

begin 'no notice goes to an agent that lacks its app'
termlings task create Other MARK-unseen --assign lead >out 2>err
has 'lead does not have the task app' err
same "$(mail_of lead)" ''
refuses 'does not have the calendar app' termlings calendar create lead Board +1h --for 5m

# guarded COMMAND... must be refused to those outside ada's line, and work for her manager's manager.
guarded() {
	for outsider in peer rival; do refuses "the agent $outsider may not" as $outsider termlings "$@"; done
	as chief termlings "$@" >out 2>err
}

begin 'a record is changed by its author, its assignee or their manager, and old text is kept'
guarded task edit "$task" --description new
guarded task status "$task" completed
as peer termlings task note "$task" 'anyone may add a note' >out
note=$(id as ada termlings memory add project MARK-memory)
guarded memory edit "$note" changed
guarded memory delete "$note"
event=$(id termlings calendar create ada MARK-event +1h --for 5m 2>err)
guarded calendar delete "$event"
post=$(id as ada termlings social create x MARK-post)
guarded social edit "$post" changed
guarded social delete "$post"
as ada termlings cms create blog Page --body MARK-page >out
guarded cms body blog/page changed
as ada termlings crm create org Acme >out
guarded crm set org/acme stage lost
termlings workflow create Release one two --org >out
as ada termlings workflow start org/release >out
guarded workflow stop org/release --agent ada
same "$(cat .termlings/store/*/replaced.jsonl | grep -o 'MARK-[a-z]*' | sort | cut -c6- | paste -sd' ' -)" 'event memory page post task'

begin 'what nobody has can be taken, and only then changed'
free=$(id termlings task create Free)
refuses 'may not change' as peer termlings task edit "$free" --title Mine
refuses 'may not change' as peer termlings task assign "$free" ada
as rival termlings task edit "$free" --priority high >out
as peer termlings task claim "$free" >out
as peer termlings task edit "$free" --title Mine >out
termlings crm create org Free >out
refuses 'take it with' as peer termlings crm archive org/free
as peer termlings crm set org/free owner peer >out
as peer termlings crm archive org/free >out
