#!/bin/sh
# A demo agent. It has no model: it matches words in its mail and acts on them.
# Like any runtime, it reports its state to the launcher with OSC 7501.
set -u

report() { printf '\033]7501;state=%s\033\134' "$1"; }
next() { termlings task next | sed -n '1s/ .*//p'; }

act() {
	case $TERMLINGS_AGENT_SLUG:$1 in
	lead:Please*)
		termlings request choice 'Which greeting?' Hi Hello
		;;
	lead:Tell*)
		termlings message human:default "We are **shell scripts with no model**. Things to try:
- I have asked you a question. Press Ctrl-T for Requests, and answer it.
- Watch the tasks move, here and in Tasks.
- Go to a room with the arrow keys; Ctrl-O shows that agent's terminal, and Ctrl-] comes back.
- Ctrl-C twice ends the demo."
		;;
	lead:Answer:*)
		write=$(termlings task create "Write greet.sh, which says ${1#Answer: }")
		termlings task create 'Try greet.sh' --assign tester --depends "${write%% *}"
		termlings task assign "${write%% *}" builder
		;;
	builder:*'is assigned to you'*)
		task=$(next)
		echo "echo \"${1##* }, \$1!\"" >greet.sh
		termlings task status "$task" completed 'greet.sh is written.'
		;;
	tester:*'is unblocked:'*)
		termlings task status "$(next)" completed "I ran 'sh greet.sh 世界' and got: $(sh greet.sh 世界)"
		;;
	lead:I\ ran*)
		termlings message human:default 'greet.sh is written and tested.'
		;;
	esac
}

echo "$TERMLINGS_AGENT_NAME is a shell script with no model."
report idle
while IFS= read -r line; do
	case $line in
	'[termlings mail'*) report working ;;
	'[end of mail]') report 'done' ;;
	*) act "$line" ;;
	esac
done
