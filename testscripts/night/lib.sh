# shellcheck shell=sh
# The night test: a team gets 12 dependent tasks from "termlings run", while a seeded
# schedule of faults strikes. Sourced after ../lib.sh, by a script that has started
# runtime-model in $MODEL, and set up the runtimes. A stall lasts $STALL seconds.
export TERMLINGS_RECOVERY_PACE=0.1

# night SEED RUNTIME RUNTIME RUNTIME gives the three developers those runtimes.
night() {
	needs jq flock
	needs_sandbox bwrap
	seed=$1
	set_up_night "$2" "$3" "$4"
	begin "seed $seed: the run outlasts each fault"
	allow 0
	background termlings run --json 'Build the twelve parts.' >out 2>err
	eventually planned
	step=0
	schedule >"$SCRATCH/schedule"
	while read -r fault victim delay; do
		step=$((step + 1))
		allow "$step"
		sleep "$delay"
		echo "$(date +%T) $fault $victim"
		"$fault" "$victim" </dev/null
		await_part "$step"
	done <"$SCRATCH/schedule"
	allow 12
	eventually test -s out
	wait "$continued"
	judge_night
}

set_up_night() {
	agent lead 'manage_agents: true'
	for slug in ada bob cy; do agent "$slug" 'reports_to: lead'; done
	jq -n --arg ada "$1" --arg bob "$2" --arg cy "$3" \
		'{default: {runtime: "builtin"}, agents: {ada: {runtime: $ada}, bob: {runtime: $bob}, cy: {runtime: $cy}}}' >.termlings/spawn.json
	mkdir -p parts "$HOME/.config/termlings"
	echo '{"version": 1, "defaultModel": "anthropic/claude-haiku-4-5"}' >"$HOME/.config/termlings/config.json"
	cp "$SOURCE/testscripts/night/work.sh" .
	touch parts/0
	# shellcheck disable=SC2016 # for the check's shell
	echo 'for n in $(ls parts); do [ "$n" -le 3 ] || ls parts/$((n - 2)) parts/$((n - 3)) || exit 1; done' >check
	land_settings '{"check": "sh check"}'
	git add -A
	git commit -qm night
}

# allow N lets the team go as far as that task, so that each fault meets work.
allow() {
	echo "sh work.sh $1" >"$MODEL/routine.new"
	mv "$MODEL/routine.new" "$MODEL/routine"
}
planned() { [ "$(termlings task list --all --json | jget '#')" -eq 12 ]; }
await_part() {
	task=$(termlings task list --all --json | jq -r --arg title "part $1" '.[] | select(.title == $title).id')
	termlings task wait "$task" --timeout "${PATIENCE:-60}s" >/dev/null
}

# schedule prints each fault, in the seed's order, with its victim and a delay. The victim
# is mostly the agent whose task comes next.
schedule() {
	lines kill_runtime kill_runtime kill_launcher kill_launcher kill_proxy stall_runtime stall_launcher answer_429 answer_500 usage_limit kill_everything |
		awk -v state="$seed" 'function random() { state = (state * 16807 + 12345) % 2147483647; return state / 2147483647 }
			{ fault[NR] = $0 }
			END {
				split("ada bob cy lead", slug)
				for (i = 0; i < 5; i++) random()
				for (i = 1; i <= NR; i++) {
					j = i + int(random() * (NR - i + 1))
					printf "%s %s %.2f\n", fault[j], slug[random() < 0.7 ? i % 3 + 1 : 1 + int(random() * 4)], random() * 1.2
					fault[j] = fault[i]
				}
			}'
}

# tree PID... prints those processes and all below them.
tree() {
	ps -e -o pid= -o ppid= | awk -v roots="$*" '
		function walk(pid,  n, i, list) { print pid; n = split(below[pid], list); for (i = 1; i <= n; i++) walk(list[i]) }
		{ below[$2] = below[$2] " " $1 }
		END { n = split(roots, list); for (i = 1; i <= n; i++) walk(list[i]) }'
}
# find_pid SLUG FIELD sets $pid to a live process of the agent's.
find_pid() { pid=$(session "$1" "$2") && ! gone "$pid"; }
find_proxy() {
	find_pid "$1" runtimePid &&
		pid=$(ps -o pid= -o args= --ppid "$pid" | awk '$2 == "termlings-proxy" { print $1 }') && [ -n "$pid" ]
}
# signal NAME PID... does not mind a process that has ended meanwhile.
signal() { kill -s "$@" 2>/dev/null || true; }

kill_runtime() {
	eventually find_pid "$1" runtimePid
	kill -9 "$pid"
}
kill_launcher() {
	eventually find_pid "$1" launcherPid
	kill -9 "$pid"
}
# An agent that has not called its model since it was started has no proxy.
any_proxy() { find_proxy "$1" || find_proxy ada || find_proxy bob || find_proxy cy; }
kill_proxy() {
	eventually any_proxy "$1"
	kill -9 "$pid"
}
stall() {
	signal STOP "$@"
	sleep "$STALL"
	signal CONT "$@"
}
# shellcheck disable=SC2046 # one process id a word
stall_runtime() { eventually find_pid "$1" runtimePid && stall $(tree "$pid"); }
stall_launcher() { eventually find_pid "$1" launcherPid && stall "$pid"; }

# refuse FAULT SECONDS has the model fail until it has refused a request, and that much longer.
refuse() {
	: >"$MODEL/refused"
	echo "$1" >"$MODEL/fault"
	eventually test -s "$MODEL/refused"
	sleep "$2"
	rm "$MODEL/fault"
}
answer_429() { refuse 429 1; }
answer_500() { refuse 500 1; }
usage_limit() { refuse "limit $(($(date +%s) + STALL + 1))" "$STALL"; }

# kill_everything is a power cut. Each lasting process of the team holds a file of its store.
kill_everything() {
	owners=$(find /proc/[0-9]*/fd -lname "$PWD/.termlings/store/*.owner" 2>/dev/null | cut -d/ -f3 | sort -u)
	# shellcheck disable=SC2046,SC2086 # one process id a word
	{
		signal STOP $(tree $owners)
		victims=$(tree $owners)
		signal KILL $victims
	}
	for victim in $victims; do eventually gone "$victim"; done
	test ! -s out
	background termlings run --continue --json >out 2>>err
	continued=$!
}

judge_night() {
	begin "seed $seed: it is done, each commit is on the branch once, and the check passes"
	same "$(jget outcome out) $(jq '[.tasks[] | select(.status == "completed")] | length' out)" 'done 12'
	wanted=$(seq 12 | sed 's/^/part /' | sort)
	same "$(git log --format=%s main | grep '^part' | sort)" "$wanted"
	same "$(jq -r '.landed[].subject' out | sort)" "$wanted"
	same "$(git status --porcelain -uno)" ''
	sh check >/dev/null
	same "$(termlings presence --json | jq -rs 'flatten | map(.state) | unique | join(" ")')" offline

	# Each request that the log has counted must be one of the stand-in's answers, to the
	# token. An answer that is left over was cut by a kill: it is logged as an estimate.
	begin "seed $seed: the tokens are those of the stand-in's tally"
	cat .termlings/store/usage/*.jsonl | jq -s 'group_by(.id) | map(last)' >"$SCRATCH/logged"
	jq -r '.[] | select(.estimated == null) | "\(.inputTokens) \(.outputTokens) \(.cacheReadTokens) \(.cacheWriteTokens)"' "$SCRATCH/logged" |
		grep -vx '0 0 0 0' | sort >"$SCRATCH/counted"
	cut -d' ' -f3- "$MODEL/tally" | sort >"$SCRATCH/answered"
	same "$(comm -23 "$SCRATCH/counted" "$SCRATCH/answered")" ''
	cut=$(comm -13 "$SCRATCH/counted" "$SCRATCH/answered" | wc -l)
	estimated=$(jq 'map(select(.estimated)) | length' "$SCRATCH/logged")
	echo "$(wc -l <"$SCRATCH/answered") answers, $cut cut, $estimated logged as estimates"
	test "$cut" -le "$estimated"
	begin "seed $seed: each request that the stand-in saw is in the log"
	test "$(wc -l <"$MODEL/seen")" -le "$(jq length "$SCRATCH/logged")"
	same "$(jq '.usage | .inputTokens + .outputTokens + .cacheReadTokens + .cacheWriteTokens' out)" \
		"$(jq 'map(.inputTokens + .outputTokens + .cacheReadTokens + .cacheWriteTokens) | add' "$SCRATCH/logged")"
}
