#!/bin/sh
# shellcheck disable=SC2016 # commands in single quotes are for the confined shell
# In place, the user's changes to protected files stay, however busy a sandbox is meanwhile.
. "$(dirname "$0")/lib.sh"
needs git bash
needs_sandbox bwrap landlock
said=$SCRATCH/said
files='.envrc .claude/settings.json sub/.envrc shared'

# The calls of a build: files, links, pipes, modes and streams.
# Its git has an index of its own, since the user's would fail on the lock of any other.
build='(cd out
	date >file; sed -i s/a/b/ file; chmod 600 file; truncate -s 9 file; ln -f file second; chmod 644 second; date >>second; rm second
	ln -sfn file link; echo through >link; mkdir dir; mv file dir; mv dir moved; mkfifo moved/pipe; rm -r moved; rm "$(mktemp)"
	bash -c "echo >/dev/null; : >>/dev/stdout; : >>/dev/stderr"
	for file in /usr/refused /proc/self/coredump_filter; do (echo 51 >$file) 2>/dev/null || true; done
	GIT_INDEX_FILE=$PWD/index git status >/dev/null)'

# looping SCRIPT starts a sandbox that repeats it until .git/stop is there. Its id is $running.
looping() {
	rm -f .git/stop out/rounds
	background termlings sandbox-exec --type "$type" -- sh -ec "until [ -e .git/stop ]; do $1; echo round >>'$PWD/out/rounds'; done" >"$said" 2>&1
	running=$!
	eventually test -s out/rounds
}

stop_looping() {
	touch .git/stop
	wait $running
}

has_rounds() { [ "$(wc -l <out/rounds)" -ge "$1" ]; }

# a_round_later waits for the sandbox to go on, and so for its guard to have looked.
a_round_later() { eventually has_rounds $(($(wc -l <out/rounds) + 3)); }

write_all() { for file in $files; do echo "$1" >"$file"; done; }

all_hold() { for file in $files; do has "$1" "$file"; done; }

save_stays() { echo saved | replace .envrc && sleep 1 && grep -q saved .envrc; }

upstream() { (cd "../$type-upstream" && write_all "$1" && git commit -qam "$1"); }

# linked_ref_vouches_for_nothing FILE SCRIPT takes a script that makes a ref lead to that file.
linked_ref_vouches_for_nothing() {
	plant="planted $((plants = ${plants:-0} + 1))"
	git reset -q --hard
	boxed "git rev-parse HEAD >$1; $2; plant='$plant'"'
		tree=$( (git ls-tree HEAD | grep -v .envrc; printf "100644 blob $(echo $plant | git hash-object -w --stdin)\t.envrc\n") | git mktree)
		git commit-tree -m bad -p HEAD $tree >bad'
	boxed "cat bad >$1"
	same "$(git for-each-ref --format='%(objectname)' refs/heads/linked)" "$(cat bad)"
	boxed "rm .git/refs/heads/linked $1; git rm -q .envrc; echo $plant >.envrc"
	has 'the change is kept in' "$said"
	lacks planted .envrc
}

for type in bwrap landlock; do
	git init -q -b main "$SCRATCH/$type-upstream"
	cd "$SCRATCH/$type-upstream"
	mkdir .claude sub
	write_all first
	ln -s ../shared sub/.exrc
	echo out >.gitignore
	git add -A
	git commit -qm first
	git clone -q . "../$type"
	cd "../$type"
	mkdir out
	looping "$build"

	begin "$type: a pull stays"
	upstream pulled
	git pull -q
	a_round_later
	all_hold pulled

	begin "$type: so do edits in place and by replacement, new files, hooks and git's settings"
	for round in 1 2 3; do
		write_all "edited $round"
		a_round_later
		all_hold "edited $round"
		for file in $files; do echo "replaced $round" | replace "$file"; done
		a_round_later
		all_hold "replaced $round"
	done
	mkdir -p new/.vscode
	new='.mcp.json new/.vscode/tasks.json my.code-workspace .git/hooks/pre-push'
	for file in $new; do echo mine >"$file"; done
	git config alias.mine '!true'
	git init -q nested
	git -C nested commit -q --allow-empty -m nested
	git -C nested config alias.mine '!true'
	git add nested 2>/dev/null
	a_round_later

	begin "$type: and a conflict keeps its markers until the user resolves it"
	git commit -qam mine
	upstream conflicting
	exits 1 git pull -q --no-rebase >/dev/null
	a_round_later
	all_hold '<<<<<<<'
	write_all resolved
	git commit -qam resolved
	upstream fetched
	git fetch -q
	a_round_later
	stop_looping
	all_hold resolved
	for file in $new; do has mine "$file"; done
	same "$(git config alias.mine; git -C nested config alias.mine; git ls-files nested; cat "$said")" "$(lines '!true' '!true' nested)"

	begin "$type: what the user has committed or fetched meanwhile is theirs"
	boxed 'git restore -s origin/main .envrc sub shared; sleep 0.2; git restore -s HEAD~ .claude'
	same "$(cat "$said" .envrc sub/.envrc shared .claude/settings.json)" "$(lines fetched fetched fetched 'replaced 3')"
	git restore .

	begin "$type: while the sandbox works on one protected file, the user's change to another stays"
	looping ': >>sub/.envrc; sleep 0.01'
	echo beside | tee shared .mcp.json >.envrc
	a_round_later
	stop_looping
	same "$(cat "$said" shared .mcp.json .envrc)" "$(lines beside beside beside)"
	git restore .

	begin "$type: it also stays beside two sandboxes, and soon after a hidden call"
	looping 'ln -sf target out/link; sleep 0.02'
	background termlings sandbox-exec --type $type -- sh -ec 'until [ -e .git/stop ]; do git init -q out/other; rm -rf out/other; : >out/began; done' >"$said.other" 2>&1
	other=$!
	eventually test -e out/began
	for round in 1 2 3 4; do
		write_all "beside two $round"
		a_round_later
		a_round_later
	done
	stop_looping
	wait $other
	all_hold 'beside two 4'
	same "$(cat "$said" "$said.other")" ''
	rm .git/stop out/rounds
	background termlings sandbox-exec --type $type -- attempt landlocked sh -c 'echo round >out/rounds; until [ -e .git/stop ]; do :; done' >"$said" 2>&1
	running=$!
	eventually test -s out/rounds
	eventually save_stays
	stop_looping
	has saved .envrc
	git restore .

	begin "$type: a plant still goes, also by the name that a link leads to, or through a file that was opened early"
	ln shared second
	for way in 'echo planted >second' 'echo planted >shared' 'echo planted >other; mv other shared' 'mv shared other; ln -s other shared; echo planted >other' \
		'ln sub/.exrc sub/mise.toml; echo planted >shared' 'attempt landlocked sh -c "echo planted >shared"' \
		'mkdir bare; exec 3>bare/config; echo "ref: refs/heads/a" >bare/HEAD; sleep 0.2; printf "[core]\npager = planted\n" >&3' \
		'mkdir bare; : >other; ln other bare/config; echo "ref: refs/heads/a" >bare/HEAD; sleep 0.2; printf "[core]\npager = planted\n" >other' \
		'mkdir -p held/hooks; echo planted >held/hooks/update; echo "ref: refs/heads/a" >held/HEAD; : >held/hooks/update; echo planted >held/hooks/update'; do
		boxed "$way"
		has 'the change is kept in' "$said"
		same "$way: $(cat shared)" "$way: resolved"
		for dir in bare held; do [ ! -e $dir/HEAD ] || not grep -rq planted $dir; done
		rm -rf other bare held sub/mise.toml
	done

	begin "$type: a version of the user's that is written in pieces stays"
	boxed 'git rm -q sub/.envrc; mkdir -p sub; { printf fet; sleep 0.2; echo ched; } >sub/.envrc'
	same "$(cat "$said" sub/.envrc)" fetched

	begin "$type: a ref that is linked to an ordinary file does not make a sandbox's commit the user's"
	linked_ref_vouches_for_nothing tip 'ln -s ../../../tip .git/refs/heads/linked'
	linked_ref_vouches_for_nothing .git/index.lock 'ln -s ../../index.lock .git/refs/heads/linked'
	linked_ref_vouches_for_nothing .git/index.lock 'ln .git/index.lock .git/refs/heads/linked'
	linked_ref_vouches_for_nothing tip 'mkdir .git/beside; ln -s ../../tip .git/beside/ref; ln -s ../../beside .git/refs/heads/linked'
done
