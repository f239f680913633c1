#!/bin/sh
# shellcheck disable=SC2016 # commands in single quotes are for the agent's shell
# The operator's files follow a landing, and their uncommitted work is never touched.
. "$(dirname "$0")/lib.sh"

for file in edited staged theirs turns-into-dir; do echo one >$file; done
mkdir turns-into-file
echo one >turns-into-file/inner
repository ada bob
cloned ada bob

# waits TEXT has a landing of ada's wait with those words. Its id is $id.
waits() {
	exits 1 termlings land ada --json >out
	id=$(jget id out)
	same "$(jget state out)" waiting
	termlings land show "$id" >out
	has "$1" out
}

begin 'work that is not in the way stays as it is'
echo two >edited
echo two >staged
git add staged
echo new >untracked
touch theirs
within ada 'echo two >theirs; rm -r turns-into-*; mkdir turns-into-dir; echo x | tee turns-into-file >turns-into-dir/x; git add -A; git commit -qm shapes'
termlings land ada >/dev/null
same "$(cat theirs turns-into-file turns-into-dir/x; git status --porcelain)" "$(lines two x x ' M edited' 'M  staged' '?? untracked')"

begin 'an edit in the way makes the landing wait, and others pass it'
commits ada edited ada
waits 'Files: edited'
same "$(cat edited)" two
termlings conversation human:default >out
has 'is in the way' out
commits bob passing
termlings land bob >/dev/null
git checkout -q edited
eventually landing_is "$id" landed
same "$(cat edited passing)" "$(lines ada passing)"

begin 'so does an untracked file, also in place of a directory'
commits ada untracked/below
waits 'Files: untracked'
rm untracked
eventually landing_is "$id" landed

begin 'so does an edit that git has been told to overlook'
for flag in assume-unchanged skip-worktree; do
	git update-index --$flag theirs
	echo mine >theirs
	commits ada theirs $flag
	waits 'Files: theirs'
	same "$(cat theirs)" mine
	git update-index --no-$flag theirs
	git checkout -q theirs
	eventually landing_is "$id" landed
done

begin 'a rejected commit does not land within a later landing'
task=$(termlings task create Unwanted --json | jget id)
echo mine >theirs
commits ada theirs unwanted
exits 1 termlings land ada --task "$task" --json >out
id=$(jget id out)
commits ada on-top
exits 1 termlings land ada --json >out
behind=$(jget id out)
termlings land reject "$id" 'not that' >/dev/null
git checkout -q theirs
eventually queue_is_empty
landing_is "$behind" rejected
lacks unwanted theirs
eventually mailed ada "holds the commits of $id"
within ada 'git fetch -q; git reset -q --hard origin/main'

begin 'if the operator commits what was in the way, the author gets the conflict'
commits ada staged ada
waits 'Files: staged'
git commit -qm mine
eventually landing_is "$id" conflict
within ada 'git fetch -q; git reset -q --hard origin/main'

begin 'an ignored file is not overwritten, even after a yes'
echo local.env >>.git/info/exclude
echo mine >local.env
commits ada local.env ada
exits 1 termlings land ada --json >out
id=$(jget id out)
termlings land approve "$id" >out
has 'Files: local.env' out
same "$(cat local.env)" mine
termlings land reject "$id" 'not that' >/dev/null
within ada 'git reset -q --hard HEAD~'

begin 'a rebase of the branch makes it wait'
GIT_SEQUENCE_EDITOR='echo break >>' git rebase -qi HEAD~ 2>/dev/null
commits ada after-rebase
waits 'middle of a rebase'
git rebase --continue >/dev/null 2>&1
eventually landing_is "$id" landed
test -e after-rebase

begin "so does git's own lock, which is left alone"
touch .git/index.lock
commits ada after-lock
waits index.lock
rm .git/index.lock
eventually landing_is "$id" landed

begin 'the files follow in whichever worktree has the branch'
git switch -qc elsewhere
git worktree add -q "$SCRATCH/second" main
commits ada second
termlings land ada >/dev/null
test ! -e second
same "$(cat "$SCRATCH/second/second"; git -C "$SCRATCH/second" status --porcelain)" second
git worktree remove "$SCRATCH/second"
git switch -q main

begin 'a checkout that fails half way is undone'
git config filter.fails.smudge false
git config filter.fails.clean cat
git config filter.fails.required true
before=$(git rev-parse main; git status --porcelain; cat edited)
within ada 'echo "z filter=fails" >.gitattributes; mkdir b; echo x | tee b/new edited >z; git rm -q passing; git add -A; git commit -qm half'
exits 1 termlings land ada >out
has 'smudge filter fails failed' out
same "$(git rev-parse main; git status --porcelain; cat edited)" "$before"
test ! -e b
test ! -e .git/index.lock
