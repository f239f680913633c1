#!/bin/sh
# A demo agent. It has no model: it matches words in its mail and acts on them.
# Like any runtime, it reports its state to the launcher with OSC 7501.
set -u

report() { printf '\033]7501;state=%s\033\134' "$1"; }
create() { termlings task create "$@" | sed -n '1s/ .*//p'; }

lead() {
	case $1 in
	Please*)
		termlings request choice 'Which greeting?' Hi Hello
		;;
	Tell*)
		termlings message human:default "We are **shell scripts with no model**. Things to try:
- I have asked you a question. Ctrl-T goes round the tabs; on Team, press a to answer.
- Watch our commits land there, after one conflict and one failed check.
- Enter on a landing shows its diff. On an agent it shows its terminal, and Ctrl-] comes back.
- Ctrl-C twice ends the demo."
		;;
	Answer:*)
		word=$(create "Say ${1#Answer: }" --assign dev-1)
		mark=$(create 'End with an exclamation mark' --assign dev-2)
		create 'Greet the world by default' --assign dev-1 --depends "$word" --depends "$mark"
		;;
	*'is completed: Greet'*)
		git pull --quiet --rebase origin main
		termlings message human:default "All three have landed, and greet.sh says: $(sh greet.sh)"
		;;
	esac
}

edit() {
	sed "$1" greet.sh >greet.new
	mv greet.new greet.sh
	git add greet.sh
}

# The first two tasks change the same line, and the third has a slip.
# shellcheck disable=SC2016 # the text of greet.sh
write() {
	case $title in
	Say*) edit "s/Hey/${title#Say }/" ;;
	End*) edit 's/"$/!"/' ;;
	Greet*) edit 's/$1/${2:-world}/' ;;
	esac
}

developer() {
	case $1 in
	*'is assigned to you'* | *'is unblocked:'*)
		claimed=$(termlings task next | sed -n 1p)
		case $claimed in task_*) ;; *) return ;; esac
		[ "${claimed%% *}" != "${task:-}" ] || return
		task=${claimed%% *}
		title=$(termlings task show "$task" --json | sed -n 's/.*"title": *"\([^"]*\)".*/\1/p')
		write
		git commit --quiet --message "$title"
		termlings land --task "$task"
		;;
	'[LAND]'*'does not apply'*)
		git pull --rebase origin main
		git checkout --ours greet.sh
		write
		GIT_EDITOR=true git rebase --continue
		termlings land --task "$task"
		;;
	'[LAND]'*failed:*)
		edit 's/{2:/{1:/'
		git commit --quiet --amend --no-edit
		termlings land --task "$task"
		;;
	'[LAND]'*'put 1 commit'*)
		termlings task status "$task" completed
		;;
	esac
}

# The reviewer holds the first change until the second comes, so that they collide.
reviewer() {
	case $1 in '[LAND]'*'waits for the review'*) ;; *) return ;; esac
	landing=land_${1#*land_}
	unread="${unread:-} ${landing%%[!a-z0-9_]*}"
	seen=$((${seen:-0} + 1))
	[ "$seen" -gt 1 ] || return
	for landing in $unread; do
		termlings land show "$landing"
		termlings land approve "$landing"
	done
	unread=
}

echo "$TERMLINGS_AGENT_NAME is a shell script with no model."
report idle
while IFS= read -r line; do
	case $TERMLINGS_AGENT_SLUG:$line in
	*:'[termlings mail'*) report working ;;
	*:'[end of mail]') report 'done' ;;
	lead:*) lead "$line" ;;
	dev-*) developer "$line" ;;
	reviewer:*) reviewer "$line" ;;
	esac </dev/null
done
