#!/bin/sh
# Restarts, and contexts too long for one argument.
. "$(dirname "$0")/lib.sh"

start_runtimes
agent ada
agent bob

start() {
	slug=$1
	shift
	termlings spawn --agent "$slug" "$@" -- "$runtime"
	settled "$slug"
}

# long_goal WORD writes a goal of 200 KB.
long_goal() { seq -f "$1 %05g is one line of a goal that goes on" 4500 >.termlings/GOAL.md; }

# knows_goal WORD checks that the latest request holds all of it, once.
knows_goal() {
	grep -h "^$1 " "$MODEL/$runtime.system" "$MODEL/$runtime.history" >got
	cmp got .termlings/GOAL.md
}

for runtime in claude codex; do
	begin "$runtime: an agent that has had no mail can be restarted"
	echo 'Plant apples.' >.termlings/GOAL.md
	start ada
	start ada --respawn

	begin "$runtime: --respawn resumes the agent's own conversation, not the folder's latest"
	start bob
	tell ada 'for Ada alone'
	tell bob 'for Bob alone'
	echo 'Plant cherries.' >.termlings/GOAL.md
	start ada --respawn
	tell ada 'after the restart'
	once 'for Ada alone' "$MODEL/$runtime.history"
	once 'after the restart' "$MODEL/$runtime.history"
	lacks 'for Bob alone' "$MODEL/$runtime.json"
	has 'Plant cherries.' "$MODEL/$runtime.json"
	[ "$runtime" = codex ] || lacks 'Plant apples.' "$MODEL/$runtime.json"

	begin "$runtime: it resumes again, with a context over the argument limit"
	long_goal Resumed
	start ada --respawn
	tell ada 'after the second restart'
	once 'for Ada alone' "$MODEL/$runtime.history"
	once 'after the restart' "$MODEL/$runtime.history"
	knows_goal Resumed

	begin "$runtime: --new is a new conversation, and takes such a context too"
	termlings stop --all
	long_goal Fresh
	termlings message bob 'sent while offline'
	start bob --new
	once 'sent while offline' "$MODEL/$runtime.history"
	lacks 'for Bob alone' "$MODEL/$runtime.json"
	knows_goal Fresh

	begin "$runtime: that conversation can be resumed"
	echo 'Plant quinces.' >.termlings/GOAL.md
	start bob --respawn
	tell bob 'once more'
	once 'sent while offline' "$MODEL/$runtime.history"
	has 'Plant quinces.' "$MODEL/$runtime.json"

	termlings stop --all
done
