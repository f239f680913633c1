#!/bin/sh
# It mounts a small disk, so it starts again in a mount namespace of its own.
if [ -z "${OWN_MOUNTS:-}" ]; then
	unshare --map-root-user --mount true 2>/dev/null || { echo 'needs user namespaces'; exit 77; }
	OWN_MOUNTS=1 exec unshare --map-root-user --mount sh "$0"
fi
. "$(dirname "$0")/lib.sh"

export TERMLINGS_RUNTIME_DIR="$SCRATCH/run" XDG_STATE_HOME="$PWD/.termlings/state"
mkdir .termlings
mount -t tmpfs -o size=2m small .termlings
agent pm
serve_model

# fill PAGES leaves that many pages of the disk free.
fill() {
	head -c 3000000 /dev/zero >.termlings/filler 2>/dev/null || true
	truncate -s "-$(($1 * 4096))" .termlings/filler
}

# Each line is a command that stores WORD, and one that reads it back.
long=$(head -c 5000 /dev/zero | tr '\0' x)
writers="message pm WORD $long|inbox pm
message channel:all WORD $long|conversation channel:all --limit 1000
task create WORD $long|task list
request confirm WORD|request list
schedule create pm WORD --at +1h|schedule list
calendar create pm WORD +1h +2h|calendar list
workflow create WORD first|workflow list
memory add project WORD $long|memory list --limit 1000
crm create org WORD|crm list --limit 1000
cms create blog WORD|cms list --limit 1000
social create x WORD|social list --limit 1000
brand init --profile WORD|brand profiles
create WORD|org-chart
console -session WORD -p hello|sessions list"

# try_all CAUSE runs each writer. It must store its word or name the cause, and
# all that was stored before must still be there, with no warning.
serial=0 failures=0
try_all() {
	row=0
	while IFS='|' read -r write read; do
		serial=$((serial + 1)) row=$((row + 1))
		touch "stored.$row"
		# shellcheck disable=SC2046 # the words of a command
		if termlings $(echo "$write" | sed "s/WORD/w${serial}w/") >out 2>err </dev/null; then
			echo "w${serial}w" >>"stored.$row"
		else
			same "$? ${write%% *}" "1 ${write%% *}"
			has "$1" err
			has 'hint: ' err
			failures=$((failures + 1))
		fi
		# shellcheck disable=SC2086
		termlings $read --json >out 2>err
		same "$read: $(cat err)" "$read: "
		while read -r word; do has "$word" out; done <"stored.$row"
	done <<-END
		$writers
	END
}

begin 'with room, everything is stored'
try_all 'no failure'
rows=$serial

begin 'on a read-only disk each write is refused, and reading works'
mount -o remount,ro,bind .termlings
try_all 'read-only file system'
same $failures $rows
termlings brief >out
termlings presence >out
refuses 'read-only file system' termlings spawn pm -- puppet
mount -o remount,rw,bind .termlings

begin 'a disk that fills at any point of a write loses nothing'
for pages in 0 1 2 3 4; do
	fill $pages
	try_all 'no space left'
done
[ $failures -gt $((2 * rows)) ] || fail "the disk was not full: $failures failures"

begin 'with room again, everything works'
rm .termlings/filler
try_all 'no failure'
termlings doctor --json >out || true
lacks damaged out

begin 'an agent lives through a full disk, and gets its mail once'
agent ada
termlings spawn --quiet ada -- puppet
termlings message ada --wait 'HOLD release' >/dev/null
termlings message ada during >/dev/null
fill 0
touch release
eventually grep -q during ada.log
rm .termlings/filler
termlings message ada --wait after >/dev/null
eventually status_is ada state idle
same "$(count during ada.log)" 1

begin 'the scheduler sends what a full disk held up, once'
termlings stop ada >/dev/null
echo '[{"id": "s", "target": "agent:ada", "text": "Overdue", "recurrence": "once", "nextRunAt": 1700000100000}]' >.termlings/store/message-schedules/schedules.json
for pages in 0 1 2 3 4 5; do
	fill $pages
	termlings scheduler >out 2>err || has 'no space left' err
done
rm .termlings/filler
termlings scheduler >out
termlings inbox ada >out
same "$(count Overdue out)" 1
umount -l .termlings
