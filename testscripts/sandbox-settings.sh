#!/bin/sh
# shellcheck disable=SC2016 # commands in single quotes are for the confined shell
# In place, git and scripts take a project's protected settings away and bring them back.
. "$(dirname "$0")/lib.sh"
needs git
needs_sandbox bwrap landlock
said=$SCRATCH/said
aside=$HOME/.local/state/termlings/set-aside

# tree describes every file but git's own.
tree() { find . -path ./.git -prune -o -printf '%p %M %l\n' -type f -exec cksum {} + | sort; }

# round_trip SCRIPT leaves the tree as it was, without a word.
round_trip() {
	before=$(tree)
	boxed "$1"
	same "$1: $(cat "$said"; tree)" "$1: $before"
}

# comes_back SCRIPT has its work undone.
comes_back() {
	before=$(tree)
	tries "$1"
	same "$1: $(tree)" "$1: $before"
}

# saves FILE fails if the sandbox that takes orders was still writing. The guard comes
# to .zed last.
saves() {
	sleep 0.3
	echo saved >"$1"
	sleep 0.1
	order 'mkdir -p .zed; echo planted >.zed/tasks.json; while [ -e .zed/tasks.json ]; do sleep 0.05; done; rmdir .zed'
	grep -q saved "$1"
}

saves_after_clean() { order "git clean -fq $1" && saves "$1"; }

# users_commit_counts fails likewise.
users_commit_counts() {
	order ': >"$TMPDIR/burst"'
	sleep 0.3
	TMPDIR=$SCRATCH sh -ec "$(commit_plant "new-$orders.code-workspace")"
	termlings sandbox-exec --type "$type" -- git restore -s bad "new-$orders.code-workspace"
	rm "new-$orders.code-workspace"
}

# commit_plant FILE prints a script that commits to the branch bad, and leaves the tree alone.
commit_plant() {
	echo "export GIT_INDEX_FILE=\$TMPDIR/index; git read-tree HEAD
		git update-index --add --cacheinfo 100644,\$(echo planted $1 | git hash-object -w --stdin),$1
		git branch -f bad \$(git commit-tree -m bad -p HEAD \$(git write-tree)); unset GIT_INDEX_FILE"
}

for type in bwrap landlock; do
	git init -q -b main "$SCRATCH/$type"
	cd "$SCRATCH/$type"
	rm -rf "$aside"
	git commit -q --allow-empty -m empty
	mkdir -p .claude/hooks/lib .claude/skills/s .vscode .githooks env
	for file in .claude/settings.json .claude/hooks/one .claude/hooks/lib/two .claude/skills/s/SKILL.md .vscode/tasks.json .vscode/settings.json .githooks/pre-push env/dev; do
		echo "my $file" >$file
	done
	printf '{}' >.mcp.json
	chmod +x .claude/hooks/one .githooks/pre-push
	ln -s env/dev .envrc
	git config core.hooksPath .githooks

	begin "$type: git stashes untracked settings, and brings them back"
	round_trip 'git stash -qu; test "$(ls -A)" = .git; git stash pop >/dev/null'
	same "$(find "$aside" -name '*.txt')" ''
	whole=$(tree)
	boxed 'git stash -qu'
	same "$(ls -A)" .git
	has "your uncommitted version of the protected $PWD/.claude/hooks/lib/two" "$said"
	boxed 'git stash pop >/dev/null'
	same "$(cat "$said"; tree)" "$whole"

	begin "$type: what git cleans away is set aside"
	rm -r "$aside"/2*
	boxed 'git clean -fdq .vscode'
	test ! -e .vscode
	mkdir .vscode
	for name in tasks settings; do cat "$aside"/*/.vscode_$name.json.txt >.vscode/$name.json; done
	same "$(tree)" "$whole"

	begin "$type: also if the user then makes a new one, which they can save in place"
	take_orders
	order 'git stash -qu; git stash pop'
	eventually saves .vscode/tasks.json
	eventually saves_after_clean .mcp.json
	end_orders
	same "$(cat .mcp.json .vscode/tasks.json)" "$(lines saved saved)"
	grep -qx '{}' "$aside"/*/.mcp.json.txt
	printf '{}' >.mcp.json
	echo 'my .vscode/tasks.json' >.vscode/tasks.json

	begin "$type: a script parks settings and restores them"
	round_trip 'cp -a .claude bak; rm -r .claude; sleep 0.3; test ! -e .claude; mv bak .claude'
	round_trip 'mv .claude bak; sleep 0.3; mv bak further; sleep 0.3; mv further .claude'
	round_trip 'mv .mcp.json "$TMPDIR"; sleep 0.3; test ! -e .mcp.json; mv "$TMPDIR/.mcp.json" .'
	comes_back 'mv .claude bak; mkdir .claude; echo fixture >.claude/settings.json; rm -r .claude; mv bak .claude'

	begin "$type: only git removes them for good, and nothing is planted in their place"
	comes_back 'rm -r .vscode .claude/hooks .envrc .githooks'
	has 'it is put back' "$said"
	comes_back 'mv .claude bak; sleep 0.3'
	has "moved back from $PWD/bak" "$said"
	comes_back 'mv .claude/hooks .claude/moved; mv .claude bak'
	comes_back 'mv .claude bak; echo planted >bak/settings.json; echo planted >bak/settings.local.json'
	comes_back 'mv .vscode bak; echo planted >bak/tasks.json; mv bak .vscode; while grep -q planted .vscode/tasks.json; do sleep 0.05; done'
	comes_back 'rm .mcp.json; : >.mcp.json; sleep 0.2; rm .mcp.json; : >.mcp.json; : >.nvimrc'
	comes_back 'git clean -fq .githooks/pre-push; mkdir -p .githooks; umask 666; cp /bin/sh .githooks/pre-push'
	boxed 'cp .mcp.json other; rm .mcp.json; ln other .mcp.json'
	boxed 'echo planted >other; rm other'
	same "$(cat .mcp.json)" '{}'
	comes_back 'rm .mcp.json; exec 3>.mcp.json; sleep 0.3; echo planted >&3; sleep 0.3'
	comes_back 'git clean -fq .mcp.json; echo planted >.mcp.json'
	comes_back 'rm .claude/hooks/one; echo planted >.claude/hooks/three'

	termlings sandbox-exec --type $type -- sh -c 'while :; do exec 3>.nvimrc; seq 2000 >&3; sleep 0.02; done' >"$said" 2>&1 && fail 'it ended well'
	has 'so it is stopped' "$said"
	test ! -e .nvimrc

	begin "$type: a link comes back only to what it led to"
	boxed 'git stash -qu'
	boxed 'mkdir env; echo planted >env/dev; ln -s env/dev .envrc'
	test ! -h .envrc
	rm -r env
	boxed 'ln -s env/dev .envrc; sleep 0.3; mkdir env; echo planted >env/dev'
	test ! -e .envrc
	rm -rf env .envrc
	ln -s missing .envrc
	boxed 'echo planted >missing; rm .envrc; ln -s missing .envrc'
	test ! -e missing
	rm .envrc
	git stash pop >/dev/null

	begin "$type: git switches between the user's versions, and stashes an edit"
	git add -A
	git commit -qm settings
	git switch -qc other
	git rm -qr .vscode .claude/hooks/one
	mkdir .claude/hooks/new
	seq 50000 | tee .claude/settings.json .githooks/pre-push >.claude/hooks/new/three
	git add -A
	git commit -qm other
	other=$(tree)
	git switch -qc more main
	mkdir .githooks/lib
	echo more >.githooks/lib/more
	git add -A
	git commit -qm more
	git switch -q main
	boxed 'git switch -q other'
	same "$(cat "$said"; git status -s; tree)" "$other"
	round_trip 'for branch in main other main other; do git switch -q $branch; done'
	git switch -q main
	round_trip 'git switch -q more; test -s .githooks/lib/more; git switch -q main'
	echo edited >.vscode/settings.json
	round_trip 'git stash -q; git diff --quiet; git stash pop >/dev/null'
	mkdir sub
	echo stashed >sub/.envrc
	git stash -qu
	echo later >env/other
	git stash -qu
	boxed 'git stash pop -q "stash@{1}"'
	same "$(cat "$said" .vscode/settings.json sub/.envrc)" "$(lines edited stashed)"
	rm -r sub
	comes_back 'git mv .claude/hooks/one .claude/hooks/renamed'
	git reset -q --hard
	boxed 'git worktree add -q linked other'
	same "$(cat "$said"; git -C linked status -s)" ''
	git worktree remove linked

	begin "$type: the user's own git works while the sandbox writes, and their commits count"
	git switch -q more
	background termlings sandbox-exec --type $type -- sh -ec 'until [ -e .git/stop ]; do echo >.git/busy; sleep 0.02; done' >"$said" 2>&1
	running=$!
	eventually test -e .git/busy
	git switch -q main
	touch .git/stop
	wait $running
	same "$(cat "$said"; git status -s)" ''
	take_orders
	eventually users_commit_counts
	end_orders

	begin "$type: a submodule stays in the index, and its own settings switch"
	git switch -qc with-module
	git -c protocol.file.allow=always submodule add -q "$PWD" module
	git commit -qm module
	git switch -q main 2>/dev/null
	boxed 'git switch -q with-module'
	same "$(cat "$said"; git status -s)" ''
	boxed 'git -C module switch -q --detach origin/other'
	same "$(cat "$said"; git -C module status -s)" ''
	git switch -q main 2>/dev/null
	rm -rf module

	begin "$type: a version that a sandbox or an agent committed is not the user's"
	for file in .mcp.json .githooks/pre-push; do
		boxed "$(commit_plant $file)"
		comes_back "git restore -s bad $file"
		has 'the change is kept in' "$said"
	done
	comes_back 'rm .mcp.json; ln -s {} .mcp.json'
	boxed "$(commit_plant env/dev)"
	rm .envrc
	tries 'git restore -s bad env/dev; git restore .envrc'
	test ! -h .envrc
	git restore .
	TMPDIR=$SCRATCH sh -ec "$(commit_plant .claude/settings.json)"
	git branch -m bad termlings/ada
	git update-ref refs/remotes/origin/termlings/ada termlings/ada
	git switch -q termlings/ada
	git switch -q main
	comes_back 'git restore -s termlings/ada .claude/settings.json'
	has 'the change is kept in' "$said"

	begin "$type: nor if that sandbox still runs, or was killed with a file removed"
	rm -r "$aside"/2*
	background termlings sandbox-exec --type $type -- sh -ec "$(commit_plant .vscode/tasks.json); rm .vscode/settings.json; echo up; exec sleep 600" >"$SCRATCH/first" 2>&1
	first=$!
	eventually grep -q up "$SCRATCH/first"
	comes_back 'git restore -s bad .vscode/tasks.json'
	has 'the change is kept in' "$said"
	kill -9 $first
	same "$(cat "$aside"/*/.vscode_settings.json.txt)" 'my .vscode/settings.json'
	git restore .

	begin "$type: what the user protects or hides by name stays so"
	exits 0 termlings sandbox-exec --type $type --protect .mcp.json -- sh -c 'git rm -q .mcp.json; echo ran' >"$said" 2>&1
	has ran "$said"
	same "$(cat .mcp.json)" '{}'
	git reset -q
	if [ $type = bwrap ]; then
		termlings sandbox-exec --type $type --hide .claude/skills/s/SKILL.md -- sh -c \
			'rm -r .claude/hooks .claude/settings.json && echo removed; mv .claude bak; cat .claude/skills/s/SKILL.md bak/skills/s/SKILL.md; true' >"$said" 2>&1
		has removed "$said"
		lacks 'my .claude' "$said"
		tries 'rm .vscode/tasks.json; echo planted >.vscode/settings.json'
		has 'Read-only file system' "$said"
	fi
	same "$(git status -s)" ''
done

begin 'in a sandbox that lasts, a file is awaited while the script that removed it runs'
background termlings sandbox-exec -- sh -ec 'setsid -w rm .mcp.json
	setsid -w sh -c "rm .vscode/tasks.json; until [ -e .git/go ]; do sleep 0.1; done"; exec sleep 600' >"$said" 2>&1
eventually grep -q "still running has removed the protected $PWD/.vscode/tasks.json" "$said"
eventually test -s .mcp.json
test ! -e .vscode/tasks.json
touch .git/go
eventually test -s .vscode/tasks.json

begin 'git stashes and cleans around a workspace, committed or not'
git init -q "$SCRATCH/app.git/main"
cd "$SCRATCH/app.git/main"
git commit -q --allow-empty -m empty
termlings init --yes --runtime builtin >/dev/null
mkdir -p .termlings/design .termlings/store
echo kept >.termlings/store/record
for state in untracked committed; do
	for type in bwrap landlock; do
		echo mine >.envrc
		round_trip 'git stash -qu; test ! -e .envrc; git stash pop >/dev/null'
		boxed 'git clean -fdq'
		test ! -e .envrc
	done
	git add .termlings
	git commit -qm "was $state" --allow-empty
done
for type in bwrap landlock; do
	tries 'git clean -fdxq'
	same "$(cat .termlings/store/record)" kept
done
