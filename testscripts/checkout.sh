#!/bin/sh
# shellcheck disable=SC2016 # commands in single quotes are for the agent's shell
. "$(dirname "$0")/lib.sh"
needs git

begin 'outside git, and before a first commit, agents share the directory'
agent ada
same "$(termlings spawn --dry-run --agent ada -- true | jget cwd)" "$PWD"
refuses 'is not in one' termlings spawn --worktree --agent ada -- true
git init -q .
refuses 'has none yet' termlings spawn --checkout own --agent ada -- true
termlings render-context ada >out
has 'same files' out

begin 'in a repository each agent gets a clone outside the project'
mkdir .claude
echo 1 >.claude/command.md
echo one >file
lines .env 'local.*' generated >.gitignore
lines local.json >.worktreeinclude
repository ada bob
echo secret >.env
echo KEY=secret >.termlings/.env
echo wanted | tee local.json local.other >local.extra
cat >.termlings/spawn.json <<'END'
{"setup": "echo \"$GREETING\" >>generated", "env": {"GREETING": "team"},
 "agents": {"bob": {"copy": ["local.extra", ".env"], "env": {"GREETING": "${TZ} bob"}}}}
END
echo uncommitted >>file
termlings spawn --dry-run --agent ada -- true >out
test ! -e "$(jget cwd out)"
termlings spawn --agent ada -- true >/dev/null 2>err
has 'uncommitted changes: file' err
git checkout -q file
cloned bob
ada=$(checkout_of ada path)
same "$ada" "$(jget cwd out)"
case $ada in "$PWD"/*) fail "$ada is in the project" ;; esac
same "$(within ada 'test -d .git; git symbolic-ref --short HEAD; cat file generated; ls local.*')" "$(lines termlings/ada one team local.json)"
same "$(within bob 'cat generated .env; ls local.*; test ! -e .termlings/.env')" "$(lines 'UTC bob' secret local.extra local.json)"
termlings render-context ada >out
has 'termlings/ada' out
has 'git pull --rebase origin main' out

begin 'a later start keeps the checkout, and does not set it up again'
within ada 'echo draft >draft'
cloned ada
same "$(within ada 'cat draft generated')" "$(lines draft team)"
same "$(checkout_of ada dirty) $(checkout_of bob dirty)" 'true false'

begin 'git works in full, and origin shows the operator and teammates'
echo 2 >.claude/command.md
git commit -qam 'edit a command'
commits bob theirs
same "$(checkout_of bob ahead) $(checkout_of bob behind)" '1 1'
within ada 'git stash -qu; echo two >file; git commit -qam two; git pull -q; git stash pop -q >/dev/null; git clean -fdq; git worktree prune
	git init -q --bare "$TMPDIR/other"; git remote add other "$TMPDIR/other"; git switch -qc topic; git push -qu other topic
	git config branch.topic.merge; git switch -q termlings/ada; git branch -qD topic
	cat .claude/command.md; git show origin/termlings/bob:theirs' >out
same "$(cat out)" "$(lines refs/heads/topic 2 theirs)"
exits 128 within ada 'git push origin HEAD:main' 2>err
has 'termlings land' err

begin 'diff shows committed, uncommitted and untracked work, and nothing of the target'
within ada 'echo three >>file; echo new >untracked'
termlings checkout diff ada >"$SCRATCH/patch"
same "$(git apply --numstat "$SCRATCH/patch" | cut -f3)" "$(lines file untracked)"
same "$(within ada 'git status --short')" "$(lines ' M file' '?? untracked')"

begin 'paths given to apps resolve in the checkout'
within ada 'printf "name\nAda Example\n" >people.csv; termlings crm import people.csv --type person; rm people.csv' >/dev/null
termlings crm list >out
has 'Ada Example' out

begin "it survives the operator's gc, git clean, and a move of the project"
git switch -qc doomed
echo doomed >doomed
git add doomed
git commit -qm doomed
agent cy
git switch -q main
cloned cy
within cy 'git branch kept origin/doomed'
git branch -qD doomed
git reflog expire --expire=now --all
git gc -q --prune=now
mv "$SCRATCH/project" "$SCRATCH/moved"
cd "$SCRATCH/moved"
same "$(within cy 'git fsck --no-dangling 2>&1; git fetch -q; git show kept:doomed')" doomed
same "$(checkout_of ada path)" "$ada"
same "$(cd "$ada" && termlings presence --json | grep -c '"cy"')" 1

begin 'a copy of the project gets checkouts of its own'
cp -R . "$SCRATCH/copy"
(cd "$SCRATCH/copy" && cloned ada && test "$(checkout_of ada path)" != "$ada")
mv "$SCRATCH/moved" "$SCRATCH/project"
cd "$SCRATCH/project"
same "$(checkout_of ada path)" "$ada"
rm -r .termlings/store
same "$(checkout_of ada path)" "$ada"

begin 'the branch is mirrored after each turn and at a stop, and idle work is mentioned once'
termlings spawn --quiet --agent cy -- puppet
cy=$(checkout_of cy path)
mirrored() { [ "$(git log -1 --format=%s termlings/cy)" = "$1" ]; }
termlings message cy 'RUN git commit -q --allow-empty -m turn' >/dev/null
eventually mirrored turn
eventually grep -q '1 unlanded commit' "$cy/cy.log"
termlings message cy 'RUN git commit -q --allow-empty -m again' >/dev/null
eventually mirrored again
within cy 'git commit -q --allow-empty -m last'
refuses 'is running' termlings checkout remove cy --force
termlings stop cy >/dev/null
mirrored last
same "$(termlings conversation cy | count 'only reminder' -)" 1

begin "the operator's own commits on the mirror are not overwritten"
git switch -q termlings/cy
git commit -q --allow-empty -m mine
git switch -q main
commits cy later
termlings checkout list >out 2>err
has 'no longer follows' err
mirrored mine

begin 'remove refuses to lose work unless forced'
refuses 'unlanded commit and uncommitted changes' termlings checkout remove ada
within bob 'git reset -q --hard origin/main; git switch -qc side; git commit -q --allow-empty -m side'
refuses 'commits on other branches' termlings checkout remove bob
within bob 'git switch -q termlings/bob; git branch -qD side'
refuses 'only the operator' as ada termlings checkout remove bob
termlings checkout remove bob >/dev/null
termlings checkout remove ada --force >/dev/null
test ! -e "$ada"
same "$(git branch --list 'termlings/*' --format='%(refname:short)')" termlings/cy

begin 'a failed set-up stops the start, and is tried again'
echo '{"setup": "echo no registry; exit 3"}' >.termlings/spawn.json
refuses 'no registry' termlings spawn --agent ada -- true
echo '{"setup": "touch generated"}' >.termlings/spawn.json
cloned ada
test -e "$ada/generated"

begin 'shared is a choice, and bad values are named'
echo '{"agents": {"ada": {"checkout": "shared"}}}' >.termlings/spawn.json
same "$(termlings spawn --dry-run --agent ada -- true | jget cwd)" "$PWD"
same "$(termlings spawn --dry-run --worktree --agent ada -- true | jget cwd)" "$ada"
echo '{"agents": {"ada": {"checkout": "mine"}}}' >.termlings/spawn.json
refuses 'agents.ada.checkout' termlings spawn --agent ada -- true
echo '{"env": {"HOME": "/"}}' >.termlings/spawn.json
refuses 'env.HOME' termlings spawn --agent ada -- true
rm .termlings/spawn.json

begin 'a worktree of the first release moves into a checkout, with all that it held'
git worktree add -q -b termlings/bob .termlings/worktrees/bob
(cd .termlings/worktrees/bob && echo a >committed && git add committed && git commit -qm committed &&
	echo b >staged && git add staged && echo c >>file && echo d >untracked && echo e >generated)
cloned bob
same "$(within bob 'git log -1 --format=%s; git status --short --ignored')" "$(lines committed ' M file' 'A  staged' '?? untracked' '!! generated')"
test ! -e .termlings/worktrees/bob
same "$(git worktree list | wc -l | tr -d ' ') $(checkout_of bob ahead)" '1 1'

begin 'a stop waits for the git that looks at a checkout after a turn'
agent dee
termlings spawn --quiet --agent dee -- puppet
dee=$(checkout_of dee path)
within dee 'git config core.fsmonitor "touch .git/began; until [ -e .git/go ]; do sleep 0.05; done; sleep 0.5; touch .git/ended; false"'
termlings message dee 'RUN true' >/dev/null
eventually test -e "$dee/.git/began"
touch "$dee/.git/go"
termlings stop dee >/dev/null
test -e "$dee/.git/ended"

# Only sandboxed checkouts share their first set-up.
[ -z "${TERMLINGS_SPAWN_SANDBOX:-}" ] || exit 0
begin "a new team's set-up fails once, and not for each agent in turn"
mkdir -p ../team/.termlings
cd ../team
echo '{"setup": "echo no registry; exit 3", "default": {"runtime": "sh", "preset": "default"}, "runtimes": {"sh": {"default": {"command": "true"}}}}' >.termlings/spawn.json
repository ada bob cy
refuses 'no registry' termlings spawn ada bob cy
same "$(count 'setting up the checkout' err)" 1
has 'ada, bob, cy: the set-up command' err
