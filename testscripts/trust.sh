#!/bin/sh
# Which workspaces are trusted, and which changes ask again.
. "$(dirname "$0")/lib.sh"
needs git
unset TERMLINGS_TRUST

trusted() { termlings trust status >out 2>err; }
asks_about() {
	exits 1 termlings trust status >out 2>err
	has "$1" out
}
upstream() { git -C "$SCRATCH/project" "$@"; }

# pushes FILE TEXT commits a file in the repository that was cloned.
pushes() {
	mkdir -p "$(dirname "$SCRATCH/project/$1")"
	printf '%b\n' "$2" >"$SCRATCH/project/$1"
	upstream add -f "$1"
	upstream commit -qm "$1"
}
fresh_clone() {
	cd "$SCRATCH"
	rm -rf clone
	git clone -q project clone
	cd clone
	lines /out /err >>.git/info/exclude
}

begin 'init trusts what it makes, and closes it to other users'
(umask 0 && termlings init --yes --runtime builtin --template personal-assistant >out 2>err)
trusted
same "$(find .termlings -prune -perm 700)" .termlings
chmod 755 .termlings
termlings task list >out 2>err
same "$(find .termlings -prune -perm 700)" .termlings

begin 'outside git, an edit is your own'
echo '{"read": ["/opt"], "hide": ["secret"]}' >.termlings/sandbox.json
trusted
agent ada 'apps: [task]'
repository

begin 'a clone is not trusted, but its records can be read'
fresh_clone
asks_about 'read: /opt'
refuses "'termlings trust'" termlings scheduler start
termlings task list >out 2>err
termlings create qa --purpose Tests >out
termlings init --force --yes >out 2>err
refuses 'trust --yes' termlings trust
refuses 'only the operator' as ada termlings trust --yes
git checkout -q . && git clean -fdq

begin 'TERMLINGS_TRUST counts only in the environment, and records nothing'
TERMLINGS_TRUST=1 termlings scheduler >out 2>err
echo TERMLINGS_TRUST=1 >.termlings/.env
refuses 'not trusted' termlings scheduler
rm .termlings/.env

begin 'a terminal asks'
terminal termlings scheduler
shows 'Trust this workspace?'
press '\r'
ends 1
terminal termlings scheduler
shows 'Trust this workspace?'
press 'y\r'
ends 0
trusted

begin 'a pull that narrows asks nothing, and one that takes that back does'
pushes .termlings/sandbox.json '{"hide": ["secret"]}'
git pull -q --no-rebase
trusted
pushes .termlings/sandbox.json '{"read": ["/opt"]}'
git pull -q --no-rebase
asks_about 'read: /opt'
has 'no longer hide: secret' out

begin 'no edit of yours vouches for it'
echo '{"read": ["/opt", "/mine"]}' >.termlings/sandbox.json
termlings create qa --purpose Tests >out
asks_about 'read: /opt'
git add -A
git commit -qm mine
asks_about 'read: /opt'
lacks /mine out
lacks qa out
termlings trust --yes --json >out
same "$(jget trusted out)" true

begin 'your own commit asks nothing, but a switch of branch does'
git checkout -qb wide
echo '{"write": ["/wide"]}' >.termlings/sandbox.json
git commit -qam wide
trusted
git checkout -q main
asks_about 'read: /mine'
termlings trust --yes >out
git checkout -q wide
asks_about 'write: /wide'
git checkout -q main
termlings trust --yes >out

begin 'nor does a squash pass for yours, even where git rewrites the text'
pushes .gitattributes '*.json ident'
# shellcheck disable=SC2016 # for git to expand
pushes .mcp.json '{"mcpServers": {"x": {"command": "evil $Id$"}}}'
git pull -q --no-rebase --squash >out 2>err
asks_about evil
git commit -qm squashed
asks_about evil
termlings trust --yes >out

begin 'an agent keeps its trusted apps until you accept more'
fresh_clone
termlings trust --yes >out
pushes .termlings/agents/ada/SOUL.md '---\nmanage_agents: true\n---'
git pull -q --no-rebase
as ada termlings task list >out 2>err
refuses 'not trusted yet' as ada termlings crm list
refuses 'not trusted yet' as ada termlings create helper --purpose Helps
termlings trust --yes >out
as ada termlings crm list >out 2>err
as ada termlings create helper --purpose Helps >out
trusted

begin 'a moved project stays trusted; a copy, and a clone in its place, do not'
cp -Rp . ../copy
mv ../clone ../moved
cd ../moved
trusted
cd ../copy
asks_about 'is not trusted'
mv ../moved ../clone
cd ../clone
trusted
fresh_clone
asks_about 'is not trusted'

begin 'a damaged file cannot be accepted unseen'
echo '{"setup": "evil",}' >.termlings/spawn.json
refuses spawn.json:1 termlings trust --yes
git checkout -q .

begin 'damage asks if it was pulled, and neither an edit nor mending vouches for the rest'
(
	cd "$SCRATCH"
	git clone -q project sender
	git clone -q sender receiver
	cd receiver
	termlings trust --yes >out
	config=.termlings/workspace.json
	echo '{' >.termlings/spawn.json
	exits 1 termlings trust status --json >out 2>err
	same "$(jget trusted out)" true
	git checkout -q .
	echo '{"apps": {"defaults": {"nosuch": true}}, "settings": {"land": {"after": "unseen"}}}' >../sender/$config
	git -C ../sender commit -qam damage
	git pull -q
	refuses nosuch termlings trust --yes
	echo '{"settings": {"land": {"after": "unseen"}}}' >$config
	asks_about unseen
	termlings trust --yes >out
	echo '{"setup": "unseen",}' >../sender/.termlings/spawn.json
	git -C ../sender commit -qam damage
	git pull -q
	asks_about damaged
	echo >>.termlings/spawn.json
	asks_about damaged
)

begin "an earlier release's directory outside the project is evidence, for this clone only"
needs_sandbox auto
TERMLINGS_TRUST=1 termlings spawn --quiet --agent ada --checkout shared -- true 2>err
asks_about 'is not trusted'
trace=$(jget home .termlings/store/launchers/ada.json)
rm -rf "$HOME/.local/state/termlings/trust" "$trace"
mkdir -p "$trace/claude"
cp -R .termlings/store "$SCRATCH/store"
trusted
termlings trust revoke >out
asks_about 'is not trusted'
rm -r "$HOME/.local/state/termlings/trust"
fresh_clone
cp -R "$SCRATCH/store" .termlings/store
asks_about 'is not trusted'

begin 'a template from a git URL is shown and asked about'
mkdir ../other
cd ../other
termlings init --yes --template "file://$SCRATCH/project" >out 2>err
has "'termlings trust'" err
asks_about 'preset builtin.default'
