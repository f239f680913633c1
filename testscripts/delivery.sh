#!/bin/sh
. "$(dirname "$0")/lib.sh"

# The same rules hold for any program that reports its state, and for the two
# runtimes whose composers the launcher can see.
mkdir bin
for runtime in puppet claude codex; do
	ln -s "$(command -v puppet)" "bin/$runtime"
	agent "$runtime"
	termlings spawn --quiet --agent "$runtime" -- "bin/$runtime"
	log=$runtime.log

	begin "$runtime: a message starts one turn, whole"
	awk 'BEGIN { for (i = 0; i < 5000; i++) printf "é世界 %d", i; print "\nsecond line" }' >long
	termlings message "$runtime" --wait - <long >out
	has "taken by agent:$runtime" out
	same "$(sed -n 2,3p "$log")" "$(cat long)"

	begin "$runtime: silent work counts as working, and holds mail"
	termlings message "$runtime" --wait "HOLD $runtime.release" >/dev/null
	status_is "$runtime" state working
	termlings message "$runtime" first >/dev/null
	termlings message "$runtime" next >/dev/null
	eventually held "$runtime" working
	exits 1 termlings presence wait "$runtime" --until idle --timeout 50ms 2>err
	touch "$runtime.release"
	termlings presence wait "$runtime" --until idle --timeout 60 >/dev/null
	same "$(grep -x -e first -e next "$log" | tr '\n' ' ')" 'first next '

	begin "$runtime: mail answers no dialog, and arrives after it"
	termlings message "$runtime" ASK >/dev/null
	termlings presence wait "$runtime" --until blocked --timeout 60 --json >out
	same "$(jget why out)" 'it asks for permission: touch x'
	termlings message "$runtime" 'at the dialog' >/dev/null
	eventually held "$runtime" permission
	terminal termlings attach "$runtime"
	press n
	eventually grep -q 'at the dialog' "$log"
	same "$(cat "$log.answers")" '"n"'

	begin "$runtime: mail is not typed into a person's draft"
	termlings presence wait "$runtime" --until idle --timeout 60 >/dev/null
	press 'half a tho'
	shows 'half a tho'
	termlings message "$runtime" 'over the draft' >/dev/null
	exits 1 termlings message "$runtime" --wait --timeout 700ms 'and again' >out 2>err
	press 'ught\r'
	eventually grep -q 'and again' "$log"
	grep -qx 'half a thought' "$log"
	press '\035'
	ends 0
done

begin 'Claude Code is not made to attach a file'
termlings message claude --wait '@/etc/passwd and a@b' >/dev/null
grep -qxF '\@/etc/passwd and a@b' claude.log

begin 'a swallowed Enter is pressed again, and the text is not'
agent deaf
PUPPET_DEAF=1 termlings spawn --quiet --agent deaf -- puppet
termlings message deaf --wait once >/dev/null
same "$(count once deaf.log)" 1

# arrives_once_in SLUG COMMAND has mail typed before that command starts.
arrives_once_in() {
	agent "$1"
	termlings message "$1" early >/dev/null
	termlings spawn --quiet --agent "$1" -- sh -c "until [ -e go-$1 ]; do sleep 0.05; done; exec $2"
	eventually held "$1" 'is not reading its terminal'
	touch "go-$1"
	eventually grep -qx early "$1.log"
	same "$(count early "$1.log")" 1
}

begin 'mail that was typed before a slow program had started begins a turn'
arrives_once_in slow puppet

begin 'and is typed again if the program has dropped it'
arrives_once_in hasty 'env PUPPET_FLUSH=1 puppet'

begin 'mail pending at kill -9 of the launcher arrives after its restart'
termlings message puppet --wait 'HOLD later' >/dev/null
termlings message puppet survivor >/dev/null
program=$(session puppet runtimePid)
kill -9 "$(session puppet launcherPid)"
eventually gone "$program"
touch later
termlings presence wait puppet --timeout 60 >/dev/null
same "$(count survivor puppet.log)" 1
