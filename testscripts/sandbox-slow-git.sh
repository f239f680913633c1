#!/bin/sh
# shellcheck disable=SC2016 # commands in single quotes are for the confined shell
# In place, no plant stays in the tree while the guard waits for git, and nothing of the user's is lost by that.
. "$(dirname "$0")/lib.sh"
needs git
needs_sandbox bwrap landlock
said=$SCRATCH/said
aside=$HOME/.local/state/termlings/set-aside
files='.mcp.json .claude/hooks/one sub/.envrc'

# Outside the sandbox, this git waits while the file REPOSITORY.slow holds one of its
# arguments, and fails if REPOSITORY.broken does.
mkdir "$SCRATCH/bin"
cat >"$SCRATCH/bin/git" <<-END
	#!/bin/sh
	holds() { read -r word 2>/dev/null <"\$1" && [ "\$word" = "\$argument" ]; }
	for argument; do
		while holds "\$PWD.slow"; do : >"\$PWD.waiting"; sleep 0.05; done
		if holds "\$PWD.broken"; then exit 128; fi
	done
	exec $(command -v git) "\$@"
END
chmod +x "$SCRATCH/bin/git"

# start NAME makes a repository in which each file holds the name of its branch.
start() {
	rm -rf "$aside"
	git init -q -b main "$SCRATCH/$type-$1"
	cd "$SCRATCH/$type-$1"
	mkdir -p .claude/hooks sub
	for file in $files; do echo main >"$file"; done
	git add -A
	git commit -qm main
	git switch -qc feature
	for file in $files; do echo feature >"$file"; done
	echo feature >shared
	echo feature >sub/mise.toml
	ln -s shared .envrc
	git add -A
	git commit -qm feature
	git switch -q main
}

# meanwhile SCRIPT starts a sandbox, whose id is $running. Within it, git is the real one.
meanwhile() {
	background env PATH="$SCRATCH/bin:$PATH" termlings sandbox-exec --type "$type" -- sh -ec "PATH=\${PATH#*:}; $1" >"$said" 2>&1
	running=$!
}

# writing [SCRIPT] starts one that is in a hidden call until .git/go is there.
writing() {
	meanwhile "attempt landlocked attempt linger .git/busy .git/go; ${1:-}"
	soon test -e .git/busy
}

slow() { echo "$1" >"$PWD.slow"; }

is_waiting() { test -e "$PWD.waiting"; }

answer() {
	soon is_waiting
	rm "$PWD.slow"
	wait $running
}

# soon is eventually, but ends well before the 30 seconds after which the guard gives git up.
soon() { (PATIENCE=20 && eventually "$@"); }

is_aside() { grep -rqx "$1" "$aside"/[0-9]*; }

all_hold() { for file in $files; do grep -qx "$1" "$file" || return 1; done; }

commit_all() { for file in $files; do echo "$1" >"$file"; done && git commit -qam "$1"; }

open_pipe() {
	exec 8<>.git/packed-refs
	rm .git/packed-refs
	exec 8>&-
}

for type in bwrap landlock; do
	begin "$type: plants go while a named pipe holds up git, also those written to files that were open"
	start pipe
	meanwhile 'git rm -q .mcp.json; exec 3>.mcp.json 4>sub/.envrc 5>.envrc 6>sub/mise.toml; mkfifo .git/packed-refs
		echo planted >&3; echo planted >&4; sleep 2.5; echo later >&5; echo later >&6; echo written'
	soon grep -q written "$said"
	soon is_aside planted
	soon is_aside later
	soon not grep -rqE 'planted|later' --exclude-dir=.git .
	kill -0 $running
	open_pipe
	wait $running
	for file in .mcp.json sub/.envrc .envrc sub/mise.toml; do has "$PWD/$file runs outside" "$said"; done
	exits 1 grep -rqE 'planted|later' --exclude-dir=.git .

	begin "$type: git waits for the search of a long history before it writes, so nothing of a merge is set aside"
	start merge
	slow sub/mise.toml
	meanwhile 'git merge -q --no-ff --no-commit feature 2>/dev/null; git merge --abort'
	soon is_waiting
	sleep 2.5 # longer than the guard's patience
	same "$(cat .claude/hooks/one .envrc .mcp.json)" "$(lines feature feature feature)"
	answer
	all_hold main
	same "$(cat "$said"; git status -s; ls "$aside")" ''
	start link
	slow shared
	meanwhile 'git switch -q feature'
	soon is_waiting
	test ! -L .envrc
	answer
	same "$(cat .envrc "$said")" feature

	begin "$type: so does any other program, and its version then stays however slow git is"
	start copy
	slow rev-list
	meanwhile 'git show feature:sub/.envrc >copy; git show feature:.mcp.json >other; rm .mcp.json; exec 3>sub/.envrc
		mv other .mcp.json; ln copy sub/mise.toml; mkfifo .git/packed-refs; sleep 0.5; cat copy >&3; exec 3>&-; echo written'
	soon is_waiting
	has main sub/.envrc
	echo saved | replace .claude/hooks/one # to wait is not to write
	rm "$PWD.slow"
	soon grep -q written "$said"
	sleep 2.5 # longer than the guard's patience
	kill -0 $running
	same "$(cat sub/.envrc .mcp.json sub/mise.toml)" "$(lines feature feature feature)"
	open_pipe
	wait $running
	has saved .claude/hooks/one
	lacks 'set aside' "$said"
	lacks 'runs outside' "$said"

	begin "$type: what one guard has found needs no search when the user switches while another sandbox writes"
	git checkout -qf main
	git clean -qf
	rm "$PWD.waiting"
	slow rev-list
	writing
	git restore --source=feature .mcp.json sub
	touch .git/go
	wait $running
	same "$(cat sub/.envrc .mcp.json sub/mise.toml "$said")" "$(lines feature feature feature)"
	meanwhile 'git show main:sub/.envrc >sub/.envrc'
	wait $running
	same "$(cat sub/.envrc "$said")" main
	not is_waiting

	begin "$type: a merge is checked with no question to the repository, so it stays while that stalls"
	start stalled
	commit_all "$(seq 9)"
	git switch -qC feature
	commit_all "$(echo feature; seq 2 9)"
	git switch -q main
	commit_all "$(seq 8; echo main)"
	(echo feature; seq 2 8; echo main) >.git/merged
	boxed 'git switch -q feature; git switch -q main; : >.envrc; rm .envrc'
	slow cat-file
	meanwhile 'merged=$(cat .git/merged); exec 3>.envrc 4>sub/.envrc; echo planted >&3; echo "$merged" >&4'
	soon is_aside planted
	soon not grep -qs planted .envrc
	cmp .git/merged sub/.envrc
	answer
	lacks sub/.envrc "$said"
	git restore sub
	rm "$PWD.waiting"
	slow cat-file
	meanwhile 'git merge -q --no-ff --no-commit feature >/dev/null 2>&1; sleep 0.2; cmp .git/merged .mcp.json; git merge --abort'
	wait $running
	lacks warning "$said"
	same "$(git status -s)" ''
	not is_waiting

	begin "$type: a version that comes unannounced meanwhile is set aside, and is back before the sandbox's next write"
	start outside
	slow rev-list
	writing 'cat .mcp.json >seen'
	git restore --source=feature .mcp.json
	soon is_aside feature
	soon not grep -q feature .mcp.json
	soon grep -q "$PWD/.mcp.json are set aside" "$said"
	touch .git/go
	answer
	same "$(cat seen .mcp.json; ls "$aside")" "$(lines feature feature)"
	lacks 'runs outside' "$said"
done

type=landlock

# withheld NAME FILE has the guard take out a version of the user's, and wait for git.
withheld() {
	start "$1"
	slow rev-list
	writing
	echo feature | replace "$2"
	soon is_aside feature
	soon not grep -qs feature "$2"
	touch .git/go
}

begin 'no plant stays because git stalls in a merge of its own'
start config
commit_all "$(seq 9)"
commit_all "$(echo feature; seq 2 9)"
commit_all "$(seq 8; echo main)"
mkdir "$SCRATCH/stalling"
printf '#!/bin/sh\ncase "$*" in *merge-file*) while [ ! -e %s ]; do sleep 0.05; done; esac\nexec %s "$@"\n' "$PWD/.git/go" "$(command -v git)" >"$SCRATCH/stalling/git"
chmod +x "$SCRATCH/stalling/git"
background env PATH="$SCRATCH/stalling:$PATH" termlings sandbox-exec --type $type -- \
	sh -c 'merged=$(echo feature; seq 2 8; echo main); exec 3>.mcp.json 4>sub/.envrc; echo "$merged" >&3; echo planted >&4' >"$said" 2>&1
running=$!
soon is_aside planted
touch .git/go
wait $running
has feature .mcp.json
lacks planted sub/.envrc

begin 'a program waits too before it moves a directory into place, also after a search has failed'
start moved
echo diff-tree >"$PWD.broken"
meanwhile ': >>sub/.envrc'
wait $running
rm "$PWD.broken"
slow rev-list
meanwhile 'mkdir staged; git show feature:.claude/hooks/one >staged/one; git rm -rq .claude/hooks; mkdir .claude; mv staged .claude/hooks'
soon is_waiting
test ! -e .claude/hooks
answer
same "$(cat .claude/hooks/one "$said")" feature

begin 'a save of the user that comes meanwhile is not lost, and does not take back the change'
withheld save sub/.envrc
echo saved | replace sub/.envrc
soon is_aside saved
answer
has "$PWD/sub/.envrc runs outside" "$said"
is_aside saved
same "$(cat sub/.envrc)" feature

begin 'a directory that the user makes meanwhile stays'
withheld directory .claude/hooks/two
mkdir .claude/hooks/two
echo mine >.claude/hooks/two/notes.sample
answer
has mine .claude/hooks/two/notes.sample

begin 'a plant in a new directory goes when the command ends'
start new
slow rev-list
meanwhile 'mkdir new; exec 3>new/.envrc; commit=$(git commit-tree -m new HEAD^{tree}); echo planted >&3; echo $commit >.git/refs/heads/new
	until [ -e .git/go ]; do sleep 0.05; done'
soon is_waiting
touch .git/go
(PATIENCE=9 && eventually is_aside planted) # it would also go after ten seconds of rest
soon not test -e new/.envrc
answer

begin 'but while it runs, a version that it has unpacked there waits in place'
start unpacked
git rm -rq sub
git commit -qm gone
slow rev-list
meanwhile 'git archive feature sub | tar x; until [ -e .git/go ]; do sleep 0.05; done'
soon is_waiting
sleep 2.5 # longer than the guard's patience
has feature sub/.envrc
rm "$PWD.slow"
touch .git/go
wait $running
has feature sub/.envrc
lacks 'runs outside' "$said"

begin 'a guard that is killed meanwhile leaves the earlier version, and a copy of the change'
withheld killed sub/.envrc
kill -9 $running
exits 137 wait $running
rm "$PWD.slow"
all_hold main
is_aside feature

begin "the user's saves stay in place if the sandbox is idle"
start idle
slow --max-count=10000 # the list of its commits
meanwhile 'exec 3>.envrc; commit=$(git commit-tree -m new HEAD^{tree}); echo $commit >.git/refs/heads/new
	until [ -e .git/go ]; do sleep 0.05; done; echo planted >&3'
soon is_waiting
echo saved | replace .mcp.json
touch .git/go
soon is_aside planted
same "$(cat .mcp.json)" saved
answer
same "$(cat .mcp.json)" saved
lacks .mcp.json "$said"

begin 'a repository that the index may link to loses its settings while git is slow to read the index, or fails to'
link_unsafe='git init -q new; git -C new commit -q --allow-empty -m new; git -C new config core.fsmonitor planted; git add new'
start nested
slow ls-files
meanwhile "$link_unsafe"
soon is_aside '.*fsmonitor = planted'
soon not grep -q planted new/.git/config
answer
has "$PWD/new/.git/config runs outside" "$said"
start unread
echo ls-files >"$PWD.broken"
meanwhile "$link_unsafe; while grep -q planted new/.git/config; do : >busy; sleep 0.1; done"
soon gone $running
rm "$PWD.broken"
has "$PWD/new/.git/config runs outside" "$said"

begin 'one that it does not link to gets them back'
start unlinked
slow ls-files
meanwhile 'git init -q new; git -C new config core.fsmonitor planted; git update-index --add --cacheinfo 160000,$(git rev-parse HEAD),other
	until [ -e .git/go ]; do sleep 0.05; done; git -C new config core.fsmonitor >seen'
soon is_aside '.*fsmonitor = planted'
touch .git/go
answer
has planted seen

begin "a sandbox's commits are not the user's because git once failed to list them"
start unlisted
echo rev-list >"$PWD.broken"
meanwhile 'blob=$(echo planted | git hash-object -w --stdin)
	tree=$( (git ls-tree HEAD | grep -v .mcp.json; printf "100644 blob $blob\t.mcp.json\n") | git mktree)
	git update-ref HEAD $(git commit-tree -m cover -p $(git commit-tree -m bad -p HEAD $tree) HEAD^{tree})'
wait $running
rm "$PWD.broken"
git commit -q --amend -m "the user's"
same "$(git show HEAD~:.mcp.json)" planted
boxed 'git rm -q .mcp.json; echo planted >.mcp.json'
has 'the change is kept in' "$said"
lacks planted .mcp.json

begin 'no plant stays because the pipe that takes the warnings is full'
start unheard
mkfifo .git/warnings
exec 8<>.git/warnings
exits 1 dd if=/dev/zero of=.git/warnings oflag=nonblock bs=4096 2>/dev/null
background termlings sandbox-exec --type $type -- sh -c 'exec 3>.envrc 4>sub/.envrc; echo planted >&3; echo later >&4' 2>.git/warnings 8>&-
running=$!
soon is_aside planted
soon is_aside later
soon grep -q main sub/.envrc
soon not grep -q planted .envrc
kill -0 $running
exec 7<.git/warnings 8>&-
tr -d '\0' <&7 >"$said"
wait $running
for file in .envrc sub/.envrc; do has "$PWD/$file runs outside" "$said"; done
