#!/bin/sh
# Like things have like names, whichever tool they are in.
. "$(dirname "$0")/lib.sh"
agent ada
agent bob

begin '--agent names the agent'
same "$(termlings presence --agent bob --json | jget agent)" bob
termlings presence wait --agent bob --until offline >out
same "$(termlings inbox --agent bob --json | jget agent)" bob
refuses bob termlings attach --agent bob --print
same "$(termlings task create 'Fix it' --agent bob --json | jget assignedTo)" bob

begin '-n is --limit'
termlings message ada first >out
termlings message ada second >out
termlings message history ada -n 1 >out
has second out
lacks first out

begin 'a scheduled sync is removed, deleted or cancelled'
for app in finance ads analytics; do
	for word in remove delete cancel; do
		termlings $app schedule $word "$(termlings $app schedule create daily 06:00 --json | jget id)" >out
	done
	same "$(termlings $app schedule list --json)" '[]'
	refuses 'the actions of schedule are: list, create, remove' termlings $app schedule bogus x
done

begin 'show and create'
termlings browser patterns save docs --navigate https://docs.example/ >out
same "$(termlings browser patterns show docs | jget id)" docs
refuses 'the actions of patterns are: list, view' termlings browser patterns bogus x
exits 2 termlings request show "$(as ada termlings request confirm 'Deploy?' --json | jget id)" >out
termlings memory show "$(termlings memory create project 'A note' --json | jget id)" >out

begin 'sandbox-exec takes --sandbox-type'
for backend in landlock seatbelt; do
	termlings sandbox-exec --explain --type $backend >wanted 2>&1 || true
	termlings sandbox-exec --explain --sandbox-type $backend >out 2>&1 || true
	cmp wanted out
done
