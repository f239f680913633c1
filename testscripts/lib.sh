# shellcheck shell=sh
# Sourced by every script. It enters an empty project folder, gives it a HOME of
# its own, and puts the built tools and the stand-ins on PATH.
#
# Run one script with "make build standins && sh testscripts/NAME.sh".
# TERMLINGS_TEST_BIN names the bin folder of an installation to test instead,
# and KEEP=1 keeps the scratch folder.
set -eu

SOURCE=$(cd "$(dirname "$0")" && while [ ! -f go.mod ]; do cd ..; done && pwd -P)
PATH=${TERMLINGS_TEST_BIN:-$SOURCE/build/bin}:$SOURCE/build/standin:$PATH
SCRATCH=$(mktemp -d "${TMPDIR:-/tmp}/termlings-test.XXXXXX")
SCRATCH=$(cd "$SCRATCH" && pwd -P)
for variable in $(env | sed -n -E 's/^((TERMLINGS|XDG|GIT|CLAUDE|CODEX)[A-Z0-9_]*|[A-Z0-9_]*_(API_KEY|TOKEN|BASE_URL)|NO_COLOR)=.*/\1/p'); do
	unset "$variable"
done
export PATH HOME="$SCRATCH/home" TZ=UTC LC_ALL=C
export TERMLINGS_TRUST=1 # most scripts write their workspace by hand
export GIT_AUTHOR_NAME=test GIT_AUTHOR_EMAIL=test@example.invalid GIT_COMMITTER_NAME=test GIT_COMMITTER_EMAIL=test@example.invalid
mkdir "$HOME" "$SCRATCH/project"
cd "$SCRATCH/project"
exec </dev/null # so that no tool asks questions when a script is run by hand

# Where no sandbox works, the scripts that are not about it go on without.
XDG_CACHE_HOME=$SCRATCH/probe XDG_STATE_HOME=$SCRATCH/probe termlings sandbox-exec -- true 2>/dev/null || export TERMLINGS_SPAWN_SANDBOX=off

current_case='setting up'
finish() {
	status=$?
	trap - EXIT
	set +e
	if [ "$status" -ne 0 ] && [ "$status" -ne 77 ]; then
		echo "FAILED: $current_case"
		for file in out err; do
			[ -s "$file" ] && echo "--- $file" && head -c 4000 "$file"
		done
	fi
	find "$SCRATCH" -name .termlings -type d -prune | while read -r workspace; do
		TERMLINGS_IPC_DIR=$workspace termlings stop --all >/dev/null 2>&1
	done
	[ -s "$SCRATCH/started" ] && while read -r id birth; do
		[ "$(birth_of "$id")" = "$birth" ] && kill "$id" 2>/dev/null
	done <"$SCRATCH/started"
	cd /
	if [ -n "${KEEP:-}" ]; then
		echo "kept $SCRATCH"
	else
		chmod -R u+w "$SCRATCH"
		rm -rf "$SCRATCH"
	fi
	exit "$status"
}
trap finish EXIT
trap 'exit 1' INT TERM

# begin DESCRIPTION starts a case.
begin() {
	current_case=$1
	echo "# $1"
}

fail() {
	echo "$*" >&2
	exit 1
}

# needs PROGRAM... skips the script if one is missing. Under CI a skip fails.
needs() {
	for program; do
		command -v "$program" >/dev/null || { echo "needs $program"; exit 77; }
	done
}

# needs_sandbox TYPE... is the same for backends.
needs_sandbox() {
	for backend; do
		termlings sandbox-exec --type "$backend" -- true || exit 77
	done
}

# exits STATUS COMMAND... runs a command that must end with exactly that status.
exits() {
	wanted_status=$1 got_status=0
	shift
	"$@" || got_status=$?
	[ "$got_status" -eq "$wanted_status" ] || fail "exit status $got_status, not $wanted_status: $*"
}

# same GOT WANTED
same() { [ "$1" = "$2" ] || fail "got '$1', wanted '$2'"; }

# has TEXT FILE and lacks TEXT FILE. ("! grep" would not stop a script.)
has() { grep -qF -- "$1" "$2" || fail "$2 lacks '$1'"; }
lacks() { exits 1 grep -qF -- "$1" "$2"; }

# eventually COMMAND... repeats a command until it succeeds, for about a minute.
eventually() {
	deadline=$(($(date +%s) + ${PATIENCE:-60}))
	until "$@" >/dev/null 2>&1; do
		[ "$(date +%s)" -lt "$deadline" ] || fail "never succeeded: $*"
		sleep 0.05
	done
}

# not COMMAND... is for "eventually", where "exits 1" would end the script at the first try.
not() { ! "$@"; }

# background COMMAND... starts a command that ends with the script. Its id is $!.
background() {
	"$@" &
	ends_with_script $!
}

# ends_with_script PID has that process ended with the script.
ends_with_script() { echo "$1 $(birth_of "$1")" >>"$SCRATCH/started"; }

# birth_of PID prints when a process began, on Linux. On a busy machine, the id of one that
# has ended soon belongs to another script's.
birth_of() {
	{ read -r fields <"/proc/$1/stat"; } 2>/dev/null || return 0
	# shellcheck disable=SC2086 # the fields after its name
	set -- ${fields##*) }
	echo "${20}"
}

# gone PID succeeds once that process has ended.
gone() { ! kill -0 "$1" 2>/dev/null || ps -o stat= -p "$1" | grep -q Z; }

# agent SLUG [LINE...] writes an agent, with further lines of front matter.
agent() {
	mkdir -p ".termlings/agents/$1"
	soul=.termlings/agents/$1/SOUL.md
	shift
	printf '%s\n' --- "$@" --- | replace "$soul"
}

# replace FILE writes standard input there at once, so that no running tool reads a part.
replace() { cat >"$SCRATCH/replacement" && mv "$SCRATCH/replacement" "$1"; }

# as SLUG COMMAND... runs a command as that agent.
as() {
	caller=$1
	shift
	TERMLINGS_AGENT_SLUG=$caller "$@"
}

# terminal COMMAND... runs a command on a terminal. Then "press KEYS" types (with
# the escapes of printf), "shows TEXT" and "hides TEXT" wait for text to be on
# the screen or off it, and "ends STATUS" waits for the end and checks that the
# terminal was restored.
terminal() {
	TERMINAL=$(mktemp -d "$SCRATCH/terminal.XXXXXX")
	background onterm "$TERMINAL" "$@"
}
press() { printf '%b' "$1" >>"$TERMINAL/keys"; }
shows() { (eventually grep -qF -- "$1" "$TERMINAL/screen") || fail "$(cat "$TERMINAL/screen")"; }
resize() { echo "$1 $2" >"$TERMINAL/size"; }
absent() { ! grep -qF -- "$1" "$2"; }
hides() { (eventually absent "$1" "$TERMINAL/screen") || fail "$(cat "$TERMINAL/screen")"; }
ends() {
	eventually test -s "$TERMINAL/status"
	same "$(cat "$TERMINAL/status")" "$1"
	same "$(cat "$TERMINAL/left")" nothing
}

# status_is SLUG FIELD VALUE succeeds if presence gives the agent that value.
status_is() { [ "$(termlings presence "$1" --json | jget "$2")" = "$3" ]; }

# held SLUG TEXT succeeds if the agent's mail is held for a reason with that text.
held() { termlings inbox "$1" --json | jget held | grep -qF -- "$2"; }

# session SLUG FIELD prints a field of the agent's session file.
session() { jget "$2" ".termlings/store/sessions/$(termlings presence "$1" --json | jget sessionId).json"; }

# count TEXT FILE prints how many lines hold the text.
count() { grep -cF -- "$1" "$2" || true; }

# serve_model [FLAG...] starts the stand-in for model services, makes it the
# default model, and has it log to the folder $MODEL. See testscripts/modelserver.
# shellcheck disable=SC2120 # most scripts need no flag
serve_model() {
	MODEL=$SCRATCH/model
	background model-server "$@" "$MODEL" >/dev/null
	eventually test -s "$MODEL/url"
	OPENAI_BASE_URL=$(cat "$MODEL/url")/v1
	export OPENAI_BASE_URL
	mkdir -p "$HOME/.config/termlings"
	echo '{"version": 1, "defaultModel": "openai-compatible/any"}' >"$HOME/.config/termlings/config.json"
}

# lines LINE... prints each on a line of its own.
lines() { printf '%s\n' "$@"; }

# mail_of SLUG prints the text of the agent's waiting mail.
mail_of() { [ ! -f ".termlings/store/message-queue/$1.queue.jsonl" ] || jget text ".termlings/store/message-queue/$1.queue.jsonl"; }

# mailed SLUG TEXT succeeds if the agent's waiting mail holds the text.
mailed() { mail_of "$1" | grep -qF -- "$2"; }

# refuses TEXT COMMAND... runs a command that must exit 1 with that text in its error.
refuses() {
	refusal=$1
	shift
	exits 1 "$@" >out 2>err
	has "$refusal" err
}

# inside SLUG STATUS COMMAND has a running puppet run a command, into the file out.
inside() {
	rm -f "$1.log.output"
	termlings message "$1" "RUN ($3) 2>&1; echo status \$?" >/dev/null
	termlings presence wait "$1" --timeout 60 >/dev/null
	cp "$1.log.output" out
	grep -qx "status $2" out || fail "not status $2: $3"
}

# boxed SCRIPT runs in place under the backend $type, with its output in the file $said.
boxed() { termlings sandbox-exec --type "${type:?}" -- sh -ec "$1" >"${said:?}" 2>&1 || fail "$1: status $?: $(cat "$said")"; }

# tries SCRIPT is boxed for what may be refused.
tries() { boxed "($1) || true; echo ran" && has ran "$said"; }

# take_orders starts such a sandbox that lasts until descriptor 9 is closed. Its id is $running.
# shellcheck disable=SC2016,SC2034 # for the confined shell, and for the caller
take_orders() {
	rm -f .git/orders
	mkfifo .git/orders
	background termlings sandbox-exec --type "$type" -- sh -c 'echo up; while read -r order; do eval "$order"; done <.git/orders' >"$said" 2>&1
	running=$!
	exec 9>.git/orders
	eventually grep -q up "$said"
}

# order COMMAND has that sandbox do it, and waits for it.
order() {
	orders=$((${orders:-0} + 1))
	echo "$1; echo done-$orders." >&9
	(eventually grep -q "done-$orders\." "$said") || fail "$1: $(cat "$said")"
}

# end_orders lets it end, and waits for that.
end_orders() {
	exec 9>&-
	wait "$running"
}

# does SLUG STATUS COMMAND is the same for a puppet in a checkout of its own.
does() {
	result=$(checkout_of "$1" path)/result
	rm -f "$result"
	termlings message "$1" "RUN ($3) >out 2>&1; echo \$? >status; mv status result" >/dev/null
	eventually test -s "$result"
	cp "$(dirname "$result")/out" out
	same "$(cat "$result")" "$2"
}

# at_once COUNT COMMAND... runs a command that many times in parallel, with its
# number as a last argument. All must succeed.
at_once() {
	runs=$1 runners=
	shift
	for number in $(seq "$runs"); do
		"$@" "$number" >"$SCRATCH/at-once.$number" &
		runners="$runners $!"
	done
	for runner in $runners; do wait "$runner"; done
}

# repository SLUG... commits the project on main, with those agents in it.
repository() {
	needs git
	for slug; do agent "$slug"; done
	lines /store/ /worktrees/ .env '.*.lock*' >.termlings/.gitignore
	git init -q .
	git symbolic-ref HEAD refs/heads/main
	lines /out /err '/*.log*' >>.git/info/exclude
	git add -A
	git commit -qm first
}

# cloned SLUG... gives each agent its checkout.
cloned() { for slug; do termlings spawn --quiet --agent "$slug" -- true; done; }

# within SLUG SCRIPT runs a shell script as the agent, in its checkout and sandbox.
within() { termlings checkout shell "$1" -- sh -ec "$2"; }

# commits SLUG FILE [TEXT] has the agent commit a file, with its name as the subject.
commits() { within "$1" "mkdir -p $(dirname "$2"); echo '${3:-$2}' >$2; git add -f $2; git commit -qm $2"; }

# old_worktree SLUG makes the worktree that the first release's "spawn --worktree" made.
old_worktree() { git worktree add -q -b "termlings/$1" ".termlings/worktrees/$1"; }

# first_release_home SLUG prints where first_release_agent has the runtime keep its files.
first_release_home() { echo "$HOME/.local/state/termlings/agents/old-$1"; }

# first_release_agent SLUG RUNTIME CONVERSATION adds that release's record of a stopped agent.
first_release_agent() {
	old_worktree "$1"
	mkdir -p .termlings/store/launchers
	cat >".termlings/store/launchers/$1.json" <<-END
		{"agent": "$1", "runtime": "$2", "preset": "default", "worktree": true, "dir": "$PWD/.termlings/worktrees/$1",
		"sandbox": "bwrap", "home": "$(first_release_home "$1")", "conversation": "$3", "hadTurn": true,
		"socket": "$SCRATCH/control", "runtimePid": 0, "startedAt": 1700000000000,
		"end": {"at": 1700000001000, "status": 129, "stopped": true, "screen": ""}}
	END
}

# land_settings JSON replaces settings.land.
land_settings() { echo "{\"settings\": {\"land\": $1}}" | replace .termlings/workspace.json; }

# checkout_of SLUG FIELD prints a field of the agent's row in checkout list.
checkout_of() {
	termlings checkout list --json >"$SCRATCH/checkouts"
	row=0
	while [ "$(jget "$row.agent" "$SCRATCH/checkouts")" != "$1" ]; do
		row=$((row + 1))
		[ "$row" -lt 20 ] || fail "$1 has no checkout"
	done
	jget "$row.$2" "$SCRATCH/checkouts"
}

# landing_is ID STATE succeeds if the landing is in that state.
landing_is() { [ "$(termlings land show "$1" --json | jget state)" = "$2" ]; }

# queue_is_empty succeeds once every landing is over.
queue_is_empty() { [ -z "$(ls .termlings/store/landings/open)" ]; }

# decline_git answers no to the offer of a repository, which needs git.
decline_git() {
	command -v git >/dev/null || return 0
	shows "Run 'git init' here?"
	press 'n\r'
}
