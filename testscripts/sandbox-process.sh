#!/bin/sh
# shellcheck disable=SC2016 # commands in single quotes are for the confined shell
. "$(dirname "$0")/lib.sh"
needs_sandbox bwrap landlock

cat >lingering <<'END'
trap '' TERM HUP
(while :; do echo beat >>beats; sleep 0.05; done) &
until [ -s beats ]; do sleep 0.01; done
[ "$1" = exit ] || wait
END
silent() { rm -f beats && sleep 0.2 && test ! -e beats; }
printf '#!/no/such/shell\n' >orphan
chmod +x orphan

for type in bwrap landlock; do
	confine() { termlings sandbox-exec --type "$type" -- "$@"; }

	begin "$type: streams and exit status"
	echo in | exits 7 confine sh -c 'cat; echo problem >&2; exit 7' >out 2>err
	same "$(cat out err | tr '\n' ' ')" 'in problem '
	exits 1 confine false
	exits 139 confine sh -c 'kill -SEGV $$'
	exits 127 confine no-such-program 2>err
	exits 127 confine ./orphan 2>err
	exits 126 confine ./lingering 2>err
	exits 2 confine sh -c 'echo x >&5' 5>leaked 2>err

	begin "$type: signals"
	background termlings sandbox-exec --type "$type" -- sh -c 'trap "exit 42" TERM; echo up >up; while :; do sleep 0.05; done' 2>err
	eventually test -s up
	kill $!
	exits 42 wait $!
	rm up

	begin "$type: nothing outlives it, even after kill -9"
	confine sh lingering exit
	silent
	background termlings sandbox-exec --type "$type" -- sh lingering wait
	eventually test -s beats
	kill -9 $!
	eventually silent

	begin "$type: on a terminal"
	terminal termlings sandbox-exec --type "$type" -- sh -c 'attempt type || echo cannot type; trap "echo interrupted" INT
		while :; do read -r line </dev/tty || continue; [ "$line" != end ] || exit 3; stty size; done'
	shows 'cannot type'
	press 'size\r'
	shows '24 80'
	echo 100 30 >"$TERMINAL/size"
	resized() { press 'size\r' && grep -q '30 100' "$TERMINAL/screen"; }
	eventually resized
	press '\003'
	shows interrupted
	press 'end\r'
	ends 3
done

begin 'a failed sandbox is 125, and runs nothing'
exits 125 termlings sandbox-exec --type seatbelt -- touch ran 2>err
exits 125 termlings sandbox-exec --bogus -- touch ran 2>err
echo '{"hid": ["x"]}' >policy.json
exits 125 termlings sandbox-exec --policy policy.json -- touch ran 2>err
has 'did you mean "hide"' err
echo '{"type": "bwarp"}' >policy.json
exits 125 termlings sandbox-exec --policy policy.json -- touch ran 2>err
has 'policy.json: no type named "bwarp"' err
exits 125 termlings sandbox-exec --protect . -- touch ran 2>err
has --read-only err
exits 125 termlings sandbox-exec --dir policy.json -- touch ran 2>err
has 'is not a folder' err
exits 125 termlings sandbox-exec --type bwrap --write / -- touch ran 2>err
has 'could replace' err
test ! -e ran

begin 'a bubblewrap that is installed but does not start gives way, and says so'
mkdir "$SCRATCH/broken"
printf '#!/bin/sh\necho "bwrap: setting up uid map: Permission denied" >&2\nexit 1\n' >"$SCRATCH/broken/bwrap"
chmod +x "$SCRATCH/broken/bwrap"
PATH=$SCRATCH/broken:$PATH termlings sandbox-exec -- sh -c 'echo once >>ran; ! touch ../x' 2>err
same "$(cat ran)" once
has 'using landlock' err
same "$(PATH=$SCRATCH/broken:$PATH termlings sandbox-exec --explain | jget backend)" landlock
PATH=$SCRATCH/broken:$PATH TERMLINGS_LANDLOCK_ABI=0 exits 125 termlings sandbox-exec -- touch unconfined 2>err
has 'uid map' err
test ! -e unconfined
unset TERMLINGS_LANDLOCK_ABI

begin 'a bwrap planted in the work tree is never run'
cp -R "$SCRATCH/broken" planted
same "$(PATH=$PWD/planted:$PATH termlings sandbox-exec --explain | jget backend)" bwrap
