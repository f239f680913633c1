#!/bin/sh
# shellcheck disable=SC2016 # commands in single quotes are for the agent's shell
. "$(dirname "$0")/lib.sh"

echo one >shared
echo built >.gitignore
lines 'echo checking' 'test ! -e built' 'touch built' 'test ! -e broken || { echo it is broken; exit 4; }' >check
repository ada bob
git config --global user.useConfigOnly true
land_settings '{"check": "sh check"}'
cloned ada bob
subjects() { git log --format=%s main | tr '\n' ' '; }

begin 'there must be a commit, on the right branch, of your own'
refuses 'no agent was named' termlings land
refuses 'no commit that main lacks' termlings land ada
refuses 'commit them first' within ada 'echo x >loose; termlings land'
refuses 'you are on topic' within ada 'rm loose; git switch -qc topic; termlings land'
refuses 'ada is on topic' termlings land ada
within ada 'git switch -q termlings/ada'
refuses 'may not land the work of bob' within ada 'termlings land bob'

begin 'commits are rebased and checked, keep their author, and name the agent and the task'
first=$(termlings task create First --assign ada --json | jget id)
second=$(termlings task create Second --assign bob --depends "$first" --json | jget id)
echo mine >operators
git add operators
git commit -qm operators
within ada "termlings task claim $first >/dev/null; echo a >a; git add a
	GIT_AUTHOR_NAME='Añá Author' GIT_AUTHOR_DATE='2001-02-03T04:05:06+07:00' git commit -qm a -m 'Signed-off-by: Me
Termlings-Agent: bob'"
refuses '1 unlanded commit' within ada "termlings task status $first completed"
within ada 'termlings land --dry-run' >out
has 'moved nothing' out
same "$(subjects)" 'operators first '
within ada 'termlings land --json' >out
landed=$(jget id out)
same "$(jget state out) $(jget checked.commit out)" "landed $(git rev-parse main)"
same "$(subjects)$(cat a)$(git status --porcelain -uno)" 'a operators first a'
same "$(git log -1 --format='%an %aI%n%(trailers)')" "$(lines 'Añá Author 2001-02-03T04:05:06+07:00' 'Signed-off-by: Me' 'Termlings-Agent: ada' "Termlings-Task: $first")"
same "$(termlings task show "$first" --json | jget commits.0)" "$(git rev-parse main)"
same "$(within ada 'git rev-parse HEAD')" "$(git rev-parse main)"
eventually mailed ada "$landed of ada put 1 commit on main"

begin 'whoever starts a dependent task has its code'
within ada "termlings task status $first completed" >/dev/null
within bob 'echo mine >a'
refuses 'you lack the code' within bob 'termlings task next'
same "$(within bob "cat a; rm a; termlings task claim $second >/dev/null; cat a")" "$(lines mine a)"

begin 'a conflict moves nothing, and names the files and the next step'
commits ada shared ada
commits bob shared bob
termlings land ada >/dev/null
exits 1 within bob 'termlings land' >out
has 'Files: shared' out
has 'git pull --rebase origin main' out
eventually mailed bob 'Files: shared'
same "$(cat shared)" ada
within bob 'git pull -q >/dev/null 2>&1 || { echo both >shared; git add shared; GIT_EDITOR=true git rebase --continue; } >/dev/null 2>&1; termlings land' >/dev/null
same "$(cat shared)" both

begin 'what has landed does not land again, though its author has not caught up'
commits ada more
same "$(checkout_of ada ahead)" 1
termlings land ada >/dev/null
termlings land ada >out
has 'put 1 commit' out
same "$(subjects)" 'more shared shared a operators first '

begin 'a failed check moves nothing, and gives the end of its output'
commits bob broken
exits 1 within bob 'termlings land' >out
has "'sh check' exited with status 4" out
has 'it is broken' out
eventually mailed bob 'it is broken'
test ! -e broken
termlings task status "$second" completed --unlanded 'for now' >/dev/null
termlings task show "$second" >out
has 'Not landed: 1 commit on termlings/bob' out
within bob 'git reset -q --hard origin/main'

begin 'a check sees only the commit, and the caches of checks whose commits have landed'
land_settings '{"keep": ["kept"], "check": "mkdir -p kept tagged other; test -e tagged/CACHEDIR.TAG || touch tagged/CACHEDIR.TAG; for d in kept tagged other ~/c; do mkdir -p $d; mktemp -p $d >/dev/null; ls $d | grep -c tmp; done | xargs; test ! -e broken"}'
commits bob warms
termlings land bob >/dev/null
commits bob broken
for _ in once again; do
	exits 1 termlings land bob >out
	has '2 2 1 2' out
done
within bob 'git fetch -q; git reset -q --hard origin/main'
commits bob cached

begin 'a check that never ends is stopped'
land_settings '{"check": "echo begun; sleep 600", "timeout": "1s"}'
exits 1 termlings land bob >out
has 'was stopped after 1s' out

begin 'a misspelt setting lands nothing'
land_settings '{"chek": "false"}'
refuses 'did you mean "check"' termlings land bob

begin 'a landing outlives its caller, and landings queue'
mkdir "$SCRATCH/signals"
echo "{\"read\": [\"$SCRATCH/signals\"]}" >.termlings/sandbox.json
land_settings "{\"check\": \"until test -e $SCRATCH/signals/go; do sleep 0.05; done\", \"after\": \"echo \$TERMLINGS_LAND_AGENT \$TERMLINGS_LAND_COMMIT >>$HOME/after\"}"
commits ada queued
exits 1 within bob 'termlings land --timeout 100ms' >out
has 'comes as mail' out
termlings land ada --no-wait >/dev/null
termlings land list --json >out
same "$(jget queue.0.agent out) $(jget queue.1.agent out) $(jget queue.1.state out)" 'bob ada queued'
touch "$SCRATCH/signals/go"
eventually queue_is_empty
same "$(cat "$HOME/after")" "$(lines "bob $(git rev-parse main~)" "ada $(git rev-parse main)")"

begin "a failure of after is the operator's to read"
land_settings '{"after": "echo token-marker; false"}'
commits ada after
within ada 'termlings land' >out
has 'after failed' out
lacks token-marker out
termlings conversation human:default >out
has token-marker out
land_settings '{}'

begin 'the operator hears when damaged settings keep after from running'
land_settings "{\"check\": \"touch check-begun; until test -e $SCRATCH/signals/damaged; do sleep 0.05; done\", \"after\": \"true\"}"
commits ada skipped
termlings land ada --no-wait >/dev/null
check_has_begun() { find "$HOME" -name check-begun | grep -q .; }
eventually check_has_begun
cp .termlings/workspace.json "$SCRATCH/sound"
echo '{' >.termlings/workspace.json
touch "$SCRATCH/signals/damaged"
eventually grep -rqs 'after was not run' .termlings/store
cp "$SCRATCH/sound" .termlings/workspace.json
eventually queue_is_empty
land_settings '{}'

begin 'undo reverts one landing'
termlings land undo "$landed" >/dev/null
test ! -e a
test -e after
same "$(git log -1 --format=%s)" 'Revert "a"'
same "$(git log -1 --format='%(trailers)')" "Termlings-Task: $first"

begin 'the feed says who did what'
termlings activity --json >out
has '"landed 1 commit on main: a"' out
has '"could not land on main: ' out
same "$(termlings activity | grep 'Revert "a"' | grep -c ' ada ')" 0

begin 'commits that were undone are not reported as landed'
commits ada regretted
termlings land undo "$(termlings land ada --json | jget id)" >/dev/null
refuses 'which was undone' termlings land ada

begin 'a commit that the operator has dropped does not come back'
echo secret >secret
git add secret
git commit -qm 'secret, from .termlings/.env'
within ada 'git pull -q; test -e secret'
git reset -q --hard HEAD~
commits ada clean
git merge -q --ff-only termlings/ada 2>/dev/null || true
within ada 'termlings land' >/dev/null
test ! -e secret
test -e clean
within ada 'test ! -e secret'

begin 'merges are made linear, unless they hold changes of their own'
commits bob left
within bob 'git fetch -q; git merge -q --no-edit origin/main; echo x >smuggled; git add smuggled; git commit -q --amend --no-edit'
exits 1 termlings land bob >out
has 'Files: smuggled' out
within bob 'git rm -q smuggled; git commit -q --amend --no-edit'
termlings land bob >/dev/null
same "$(git log -1 --format=%s) $(git rev-list --merges --count main)" 'left 0'

begin 'the target is the branch that the team started on, or the one in the settings'
git switch -qc other
commits ada stays
termlings land ada >/dev/null
test ! -e stays
same "$(git log -1 --format=%s main)" stays
land_settings '{"branch": "nowhere"}'
refuses 'no branch "nowhere"' termlings land ada
land_settings '{"branch": "other"}'
within ada 'git pull -q'
commits ada moves
termlings land ada >/dev/null
test -e moves
test ! -e stays
same "$(git for-each-ref 'refs/termlings/*/landings')" ''
