#!/bin/sh
. "$(dirname "$0")/lib.sh"

agent plain
agent reporting
termlings spawn --quiet --agent plain -- sh -c 'cat >>plain.log'
termlings spawn --quiet --agent reporting -- puppet

begin 'a program that reports nothing is unknown, and gets long lines intact'
status_is plain state unknown
awk 'BEGIN { for (i = 0; i < 6000; i++) printf "é世界 %d", i; print "" }' >long
termlings message plain --wait - <long >/dev/null
eventually grep -q 'end of mail' plain.log
same "$(sed -n 2p plain.log)" "$(cat long)"

begin 'control characters in mail neither signal nor end the program'
printf 'a\003b\004c\032d\025e' | termlings message plain - >/dev/null

for recipient in plain reporting; do
	begin "$recipient: 200 messages from 8 senders all arrive once"
	senders=
	for sender in 1 2 3 4 5 6 7 8; do
		(for n in $(seq 25); do termlings message "$recipient" "number $sender-$n" >/dev/null; done) &
		senders="$senders $!"
	done
	for sender in $senders; do wait "$sender"; done
	termlings message "$recipient" --wait last >/dev/null
	eventually grep -qx last "$recipient.log"
	same "$(count number "$recipient.log") $(grep number "$recipient.log" | sort -u | grep -c .)" '200 200'
	same "$(grep 'number 3-' "$recipient.log" | cut -d- -f2)" "$(seq 25)"
done
grep -qx abcde plain.log
same "$(termlings brief --json | jget 'messaging.hottestThreads.*.count' | sort | tr '\n' ' ')" '201 203 '

begin 'mail that a program never reads stays queued'
agent asleep
termlings spawn --quiet --agent asleep -- sleep 1000
termlings message asleep unread >/dev/null
eventually held asleep 'not reading'
termlings stop asleep >/dev/null
same "$(termlings inbox asleep --json | jget pending.0.text)" unread

begin 'mail that a program reads just before it ends is not delivered again'
agent brief
termlings message brief final >/dev/null
termlings spawn --quiet --agent brief -- head -n 3
termlings presence wait brief --until offline --timeout 60 >/dev/null
same "$(termlings inbox brief --json | jget 'pending.#')" 0
