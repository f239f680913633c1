#!/bin/sh
# shellcheck disable=SC2016 # commands in single quotes are for the confined shell
# In place, a call that the guard makes for a command does what the command's own would have done.
. "$(dirname "$0")/lib.sh"
needs git
needs_sandbox bwrap landlock
said=$SCRATCH/said

for type in bwrap landlock; do
	git init -q "$SCRATCH/$type"
	cd "$SCRATCH/$type"

	begin "$type: random calls give the same results and files as when the kernel makes them"
	if [ $type = landlock ]; then except='chmod'; fi # there it is never left to the kernel
	for seed in ${SEEDS:-1 2 3}; do
		mkdir "made$seed" "left$seed"
		boxed "cd made$seed; attempt calls $seed ${except:-} >../made"
		boxed "cd left$seed; prlimit --locks=0 attempt calls $seed ${except:-} >../left" # the mark of one whose calls are left to the kernel
		has 'opened' made
		diff left made
	done

	begin "$type: a command's own Landlock rules hold"
	tries 'ln -s target allowed; attempt landlocked sh -c "touch file; ln -s target refused"'
	has 'Permission denied' "$said"
	test -h allowed
	test -e file
	test ! -h refused

	begin "$type: nothing outside can be changed, and a file's mode holds for root too"
	mkdir "$SCRATCH/$type-outside"
	echo mine >"$SCRATCH/$type-outside/file"
	chmod 644 "$SCRATCH/$type-outside/file"
	ln -s "$SCRATCH/$type-outside" outside
	echo locked >locked
	chmod 444 locked
	for way in 'echo x >outside/file' 'echo x >outside/new' 'rm -f outside/file' 'mv outside/file .' 'mv file outside/' 'ln outside/file second' \
		'chmod 777 outside/file' 'mkfifo outside/pipe' 'exec 3<outside/file; echo x >/dev/fd/3' 'echo x >locked' 'mknod device c 1 1'; do
		termlings sandbox-exec --type $type --read "$SCRATCH/$type-outside" -- sh -c "cat outside/file; ($way) || echo refused" >"$said" 2>&1
		has mine "$said"
		has refused "$said"
		same "$way: $(stat -c '%n %a' outside/*; cat outside/file locked)" "$way: $(lines 'outside/file 644' mine locked)"
	done

	begin "$type: streams, pipes and a program that has just been written"
	same "$(termlings sandbox-exec --type $type -- sh -ec 'echo one >/dev/stdout; echo two >/dev/stderr; exec 3>&1; echo three >/dev/fd/3' 2>&1)" "$(lines one two three)"
	boxed 'echo one >>/dev/stderr; mkfifo pipe; (sleep 0.2; cat pipe >>/dev/stdout) & echo two >pipe; wait'
	same "$(cat "$said")" "$(lines one two)"
	boxed 'for round in $(seq 100); do cp /bin/true program; ./program; done'

	begin "$type: a file is not left behind if the command has no room for its descriptor"
	tries 'set -C; ulimit -n 3; : >roomless'
	has 'Too many open files' "$said"
	test ! -e roomless

	begin "$type: /dev/tty is the command's terminal, or there is none"
	terminal termlings sandbox-exec --type $type -- sh -c 'sh -c "echo question >/dev/tty; read -r answer </dev/tty; echo got \$answer >/dev/tty" </dev/null >/dev/null 2>&1; read -r end'
	shows question
	press 'yes\r'
	shows 'got yes'
	press '\r'
	ends 0
	tries 'setsid -w sh -c "echo x >/dev/tty"'
	has 'No such device or address' "$said"
done

type=landlock
begin 'under Landlock there is no overlay, which would write with no call'
tries 'attempt overlay'
has 'function not implemented' "$said"

type=bwrap
cd "$SCRATCH/$type"
begin 'what bubblewrap has mounted can be neither removed nor renamed'
mkdir secrets
echo mine | tee secret secrets/one >kept
for way in 'rm secret' 'mv secret moved' 'mv secrets moved' 'rm kept' 'touch new; mv new kept' 'rm .git/config' 'mv .git/hooks .git/moved' 'rm /dev/null'; do
	exits 1 termlings sandbox-exec --type $type --hide secret --hide secrets --protect kept -- sh -c "$way" 2>"$said"
	has 'resource busy' "$said"
done
same "$(cat secret secrets/one kept)" "$(lines mine mine mine)"

begin "its root is not the host's"
tries 'chmod "$(stat -c %a /)" /'
has 'Read-only file system' "$said"

if boxed 'attempt hijack /tmp/probe || true' && grep -q 'has made the call' "$said"; then
	begin "bubblewrap's own first process cannot be made to write"
	tries 'attempt hijack "$PWD/.envrc"'
	has 'has made the call' "$said"
	has 'function not implemented' "$said"
	test ! -e .envrc
fi
