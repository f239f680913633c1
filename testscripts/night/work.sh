#!/bin/sh
# What each agent of the night test does with any mail: the next step of the work, up to
# the task with the number $1. Like a model, it looks at what is done before it repeats it.
set -eu
exec 9>.git/night.lock
flock 9 # a runtime may leave the last call running

over() { echo ROUTINE"-OVER"; exit; }
tasks=$(termlings task list --all --json)
id_of() { echo "$tasks" | jq -r --arg title "part $1" '.[] | select(.title == $title) | .id'; }

if [ "$TERMLINGS_AGENT_SLUG" = lead ]; then
	case $tasks in *'"part 12"'*) over ;; esac
	for n in $(seq 12); do
		[ -z "$(id_of "$n")" ] || continue
		needs=$({ id_of $((n - 2)) && id_of $((n - 3)); } | paste -sd, -)
		termlings task create "part $n" --assign "$(echo ada bob cy | cut -d' ' -f$((n % 3 + 1)))" ${needs:+--depends "$needs"}
		tasks=$(termlings task list --all --json)
	done
	over
fi

n=$(echo "$tasks" | jq -r --arg me "$TERMLINGS_AGENT_SLUG" '
	map(select(.status == "completed").id) as $done |
	map(select(.assignedTo == $me and .status != "completed" and (.blockedBy // []) - $done == []).title[5:] | tonumber) | min // empty')
[ -n "$n" ] || over
if [ "$n" -gt "$1" ]; then # the schedule of faults is behind
	sleep 0.5
	exit
fi
id=$(id_of "$n")
find .git -name '*.lock' ! -name night.lock -delete
git rebase --abort 2>/dev/null || true
termlings task claim "$id"
if ! git cat-file -e "HEAD:parts/$n" 2>/dev/null; then
	echo "$n" >"parts/$n"
	git add parts
	git commit -qm "part $n"
fi
termlings land --task "$id" || true # the next step refuses if it has not landed
termlings task status "$id" completed
