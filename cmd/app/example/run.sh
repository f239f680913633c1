#!/bin/sh
# The program of an app; 'termlings help app' explains it.
#
# It runs in a sandbox, in the app's store, which is all that it can write in the
# project. $1 is the action. Standard input holds the caller and the inputs as JSON,
# and variables repeat them for a shell.
set -eu
touch notes.txt

case $1 in
add)
	# On one line, so that nobody can write a note under another's name.
	note=$(printf '%s' "${TERMLINGS_INPUT_TEXT:?is empty or too long}" | tr '\r\n' '  ')
	printf '%s: %s\n' "${TERMLINGS_CALLER:?}" "$note" >>notes.txt
	echo 'Noted.'
	;;
list) cat notes.txt ;;
brief) echo "Notes: $(($(wc -l <notes.txt)))" ;;
clear) : >notes.txt ;;
*)
	echo "run.sh has no action $1" >&2
	exit 1
	;;
esac
