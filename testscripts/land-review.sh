#!/bin/sh
# shellcheck disable=SC2016 # commands in single quotes are for the agent's shell
. "$(dirname "$0")/lib.sh"

mkdir -p scripts config/editor tools
echo true | tee scripts/pre-commit config/editor/tasks.json config/env >config/git
ln -s config/editor .vscode
repository ada bob rev
mkdir -p .git/hooks
ln -s ../../scripts/pre-commit .git/hooks/pre-push
ln -s config/env .envrc
git config include.path ../config/git
: >config/git
git commit -qam 'shared settings'
land_settings '{"review": "rev", "check": "test ! -e broken"}'
cloned ada bob rev

# submits SLUG REVIEWER has the agent land, up to that review. The id is $id.
submits() {
	exits 1 within "$1" 'termlings land --json' >out
	id=$(jget id out)
	same "$(jget state out) $(jget reviewer out)" "review $2"
}

begin 'only the reviewer, or the operator, approves'
commits ada one
submits ada agent:rev
eventually mailed rev "termlings land approve $id"
within rev "termlings land show $id" >out
has '+one' out
refuses 'nobody approves their own' within ada "termlings land approve $id"
refuses 'review of agent:rev' within bob "termlings land approve $id"
refuses 'may not reject' within bob "termlings land reject $id no"
test ! -e one

begin 'an approval is of exactly that change'
old=$id
within ada 'echo other >one; git commit -qa --amend --no-edit'
submits ada agent:rev
refuses 'already decided' within rev "termlings land approve $old"
commits ada later
within rev "termlings land approve $id" >/dev/null
same "$(cat one)" other
test ! -e later

begin 'a rejection reaches the author'
submits ada agent:rev
within rev "termlings land reject $id 'It has no test.'" >/dev/null
eventually mailed ada 'agent:rev says: It has no test.'
test ! -e later

begin "the feed shows the reviewer's decisions"
termlings activity >out
has 'rev approved the landing of ada: one' out
has 'rev rejected the landing of ada: It has no test.' out

begin 'what was approved is checked again if the branch has moved'
submits ada agent:rev
touch broken
git add broken
git commit -qm broken
exits 1 termlings land approve "$id" >out
has 'exited with status 1' out
git rm -q broken
git commit -qm mended

begin "the reviewer's own change goes to the operator, who can answer the request"
commits rev own
submits rev human:default
termlings request answer "$(jget request out)" yes >/dev/null
eventually landing_is "$id" landed
commits rev refused
submits rev human:default
termlings request answer "$(jget request out)" no --note 'not now' >/dev/null
eventually mailed rev 'the operator says: not now'

begin "a second task's landing waits behind the first"
first=$(termlings task create First --json | jget id)
exits 1 within ada "termlings land --task $first --json" >out
id=$(jget id out)
commits ada next
exits 1 within ada 'termlings land --json' >out
behind=$(jget id out)
same "$(jget state out)" queued
within rev "termlings land approve $id" >/dev/null
eventually landing_is "$behind" review
same "$(termlings land show "$behind" --json | jget commits.0.subject)" next
termlings land approve "$behind" >/dev/null

begin 'what runs unasked needs the operator as well as the reviewer'
commits bob .github/workflows/ci.yml
submits bob agent:rev
within rev "termlings land approve $id" >out
has "the operator's review" out
refuses "the operator's review" within rev "termlings land approve $id"
termlings request list >out
has .github/workflows/ci.yml out
termlings land approve "$id" >/dev/null
test -e .github/workflows/ci.yml
termlings request list >out
lacks ci.yml out

begin 'whatever the setting, the letter case or the links'
land_settings '{}'
# guards PATH SCRIPT: the commit that the script prepares needs the operator, for that path.
guards() {
	within bob "git fetch -q; git reset -q --hard origin/main; $2; git add -A; git commit -qm try"
	PATH=$PWD/tools:$PATH termlings land bob --dry-run --json >out
	same "$(jget guarded.0 out 2>/dev/null || true)" "$1"
}
guards '' 'mkdir -p docs .github; echo x | tee docs/envrc.md .github/CODEOWNERS config/other >scripts/build'
guards .termlings/spawn.json 'echo {} >.termlings/spawn.json'
guards sub/.Claude/settings.json 'mkdir -p sub/.Claude; echo {} >sub/.Claude/settings.json'
guards sub/mise/config.ci.toml 'mkdir -p sub/mise; echo x >sub/mise/config.ci.toml'
guards config/editor/new.json 'echo {} >config/editor/new.json'
guards config/env 'echo evil >config/env'
guards config/git 'echo "[core]" >config/git'
guards scripts/pre-commit 'echo evil >scripts/pre-commit'
guards tools/git 'mkdir tools; echo evil >tools/git'
guards nested 'git init -q nested; git -C nested commit -q --allow-empty -m x'
guards bare/HEAD 'rm -rf nested; mkdir -p bare/objects; echo x | tee bare/HEAD >bare/objects/x'
guards .mcp.json 'echo {} >.mcp.json; git add -A; git commit -qm added; rm .mcp.json'
submits bob human:default

begin "a submodule's change is shown as a diff, whatever the operator's settings"
git config diff.submodule log
guards nested 'git init -q nested; git -C nested commit -q --allow-empty -m x'
termlings land show "$(jget id out)" >shown
has '+Subproject commit' shown
