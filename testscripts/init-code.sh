#!/bin/sh
# What init does for a project that has code, in git or not yet.
. "$(dirname "$0")/lib.sh"
needs git

enter() {
	mkdir -p "$SCRATCH/$1"
	cd "$SCRATCH/$1" || exit
}
go_project() {
	enter "$1"
	touch go.mod main.go
	git init -q
	git add .
	git commit -qm first
}
land_setting() { jget "settings.land.$1" .termlings/workspace.json; }
team() { (cd .termlings/agents && echo *); }

begin 'a repository with code gets the coding team, a reviewer and a check'
go_project go
termlings init --yes >out 2>err
same "$(team)" 'dev-1 dev-2 lead reviewer'
same "$(land_setting review) $(land_setting check)" 'reviewer go test ./...'
has 'the check is: go test ./...' err
same "$(termlings create qa --json | jget reportsTo)" agent:lead

begin 'settings that exist stay'
land_settings '{"check": "true", "review": "owner"}'
termlings init --force --check false --setup 'make deps' >out 2>err
same "$(land_setting review) $(land_setting check) $(jget setup .termlings/spawn.json)" 'owner true make deps'
has 'keeping the check' err
termlings init --force --setup other >out 2>err
same "$(jget setup .termlings/spawn.json)" 'make deps'

begin 'an empty flag clears a proposal, and init says what that means'
go_project cleared
termlings init --check '' --template startup-team >out 2>err
lacks '"land"' .termlings/workspace.json
has 'commits will land untested' err
termlings init --force >out 2>err
test ! -e .termlings/agents/lead

begin 'outside git the offer commits no secret, and the proposals can be changed'
enter node
mkdir node_modules config
echo '{"scripts": {"test": "node --test"}}' >package.json
touch index.js package-lock.json .env .env.example config/tls.key node_modules/a.js
terminal termlings init --name Me --goal Ship --runtime builtin
shows "Run 'git init' here?"
press '\r'
shows 'Commit 4 files?'
shows 'left out'
press '\r\r'
shows '[npm test]'
press 'npm run lint\r'
shows '[npm ci]'
press 'none\r'
ends 0
same "$(git ls-tree -r --name-only HEAD | xargs)" '.env.example index.js package-lock.json package.json'
same "$(team) $(land_setting check)" 'dev-1 dev-2 lead reviewer npm run lint'
lacks '"setup"' .termlings/spawn.json

begin 'nothing is made unasked, and the guided start offers it once'
enter plain
touch main.go
termlings init --runtime builtin >out 2>err
test ! -e .git
same "$(team)" 'designer developer growth pm support'
terminal termlings spawn pm --guided
decline_git
shows 'Connect a model'
press '\033'
ends 1
terminal termlings spawn pm --guided
shows 'Connect a model'
press '\033'
ends 1
test ! -e .git

begin 'keys and records stay ignored on a branch from before init'
go_project old
git worktree add -q "$SCRATCH/linked"
enter 'linked/apps/[web] 1'
termlings init >/dev/null 2>&1
exposed() {
	mkdir -p .termlings/store .termlings/browser
	touch .termlings/.env .termlings/store/a .termlings/browser/a
	rm -f .termlings/.gitignore
	git add -An . | grep -cE '\.env|store/|browser/' || true
}
same "$(exposed)" 0
git add -An . | grep -q SOUL.md
for mend in init 'spawn --quiet --agent pm -- true'; do
	: >"$SCRATCH/old/.git/info/exclude"
	test "$(exposed)" -ge 3
	# shellcheck disable=SC2086 # several words
	termlings $mend >/dev/null 2>&1
	same "$(exposed)" 0
done
