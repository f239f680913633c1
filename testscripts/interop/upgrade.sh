#!/bin/sh
# The first release, built from git's history, runs a team. Then this build takes over.
release=9a0af5a
old=${INTEROP_CACHE:-${TERMLINGS_INTEROP_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/termlings-interop}}/termlings-$release

# Go may have to fetch modules, so this comes before lib.sh cuts off the network.
if [ ! -e "$old/complete" ]; then
	mkdir -p "$old"
	git -C "$(dirname "$0")/../.." archive $release | tar -xf - -C "$old"
	MAKEFLAGS='' make -C "$old" build >/dev/null || exit 1
	touch "$old/complete"
fi
. "$(dirname "$0")/lib.sh"

# records prints what the apps hold, as the termlings on PATH reads it.
records() {
	for list in 'task list --all' 'request list --all' 'memory list' 'schedule list' 'calendar list' 'conversation all'; do
		# shellcheck disable=SC2086 # a command's words
		termlings $list --json
	done
}

# history_of SLUG prints what its model was last sent.
history_of() {
	case $1 in
	builtin*) tail -n 1 "$MODEL/requests.jsonl" ;;
	*) cat "$MODEL/${1%-*}.history" ;;
	esac
}

begin 'the first release runs each runtime in a worktree and in the project'
today=$PATH
PATH=$old/build/bin:$PATH
unset TERMLINGS_TRUST
team='claude-tree codex-tree builtin-tree claude-here codex-here builtin-here'
for slug in $team idle; do agent "$slug"; done
echo one >file
start_runtimes
start_builtin_model
exits 1 termlings checkout list 2>/dev/null # it has no such command
for slug in $team; do
	case $slug in
	*-tree) termlings spawn "${slug%-*}" --agent "$slug" --worktree ;;
	*) termlings spawn "${slug%-*}" --agent "$slug" ;;
	esac
	settled "$slug"
	tell "$slug" "said to $slug before"
	[ "${slug#*-}" = here ] || tell "$slug" "RUN touch $slug.a $slug.b $slug.c && git add $slug.a && git commit -qm $slug && git add $slug.b && echo two >>file"
done
termlings stop --all
termlings task create 'Old task' --assign idle
as idle termlings request confirm 'May I?'
termlings memory add project 'Old note'
termlings schedule create idle 'Weekly report' --at '2090-01-03 9:00' --repeat weekly
termlings calendar create idle Planning '2090-01-02 9:00' '2090-01-02 10:00' weekly
for slug in $team; do termlings message "$slug" "queued for $slug"; done
records >"$SCRATCH/records"

begin 'this build reads the same records'
PATH=$today
records >out
covers "$SCRATCH/records"
termlings doctor >out

for slug in $team; do
	begin "$slug resumes its own conversation, gets its mail, and lands"
	same "$(termlings spawn "$slug" --json | jget 0.outcome)" resumed
	settled "$slug"
	history_of "$slug" >"$SCRATCH/history"
	same "$(grep -oE '(said to|queued for) [a-z]+-[a-z]+' "$SCRATCH/history" | sort -u)" "$(lines "queued for $slug" "said to $slug")"
	if [ "${slug#*-}" = tree ]; then
		same "$(within "$slug" 'git log -1 --format=%s; git status --short | sort')" "$(lines "$slug" ' M file' "?? $slug.c" "A  $slug.b")"
	fi
	tell "$slug" "RUN git checkout file && touch $slug.a $slug.b $slug.c && git add -A && git commit -qm finished && termlings land"
	eventually git cat-file -e "main:$slug.c"
	settled "$slug"
	termlings stop "$slug"
done
same "$(git worktree list | grep -c .)" 1
