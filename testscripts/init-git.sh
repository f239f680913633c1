#!/bin/sh
. "$(dirname "$0")/lib.sh"

needs git
root=$PWD
export TMPDIR="$root/tmp"
mkdir tmp template
commit() { git -C "$root/template" add -A && git -C "$root/template" commit -qm change; }

cd template
git init -q
mkdir -p agents/ann agents/bob agents/linked humans/default brand store/sessions
printf '%s\n' --- 'name: Ann' 'dna: 0c41a7e' 'hobby: chess' --- 'Be kind.' >agents/ann/SOUL.md
cp agents/ann/SOUL.md agents/bob
printf '%s\n' --- 'name: Author' 'title: Editor' --- >humans/default/SOUL.md
echo 'Print the book.' >GOAL.md
echo '{}' | tee brand/brand.json store/sessions/tl-1.json >workspace.json
echo KEY=1 >.env
cp agents/ann/SOUL.md "$root/private"
ln -s "$root/private" agents/linked/SOUL.md
ln -s "$root/private" README.md
ln -s "$root" agents/all
commit
git tag v1

begin 'it copies the team, and no link'
mkdir "$root/a"
cd "$root/a"
termlings init --template "file://$root/template" --name Marta >out 2>err
same "$(cd .termlings/agents && echo *)" 'ann bob'
same "$(find .termlings -type l)" ''
has 'agents/linked/SOUL.md, which is a symbolic link' err
lacks 'Be kind' .termlings/README.md
same "$(cat .termlings/GOAL.md)" 'Print the book.'
test -f .termlings/brand/brand.json
test ! -e .termlings/.env
test ! -e .termlings/store/sessions
same "$(jget projectName .termlings/workspace.json)" a
has 'name: Marta' .termlings/humans/default/SOUL.md
has 'title: Editor' .termlings/humans/default/SOUL.md

begin 'only a DNA that is taken changes'
cmp .termlings/agents/ann/SOUL.md "$root/template/agents/ann/SOUL.md"
lacks 0c41a7e .termlings/agents/bob/SOUL.md
same "$(grep -v '^dna: ' .termlings/agents/bob/SOUL.md)" "$(grep -v '^dna: ' .termlings/agents/ann/SOUL.md)"

begin 'a failure leaves nothing'
mkdir "$root/b"
cd "$root/b"
refused() {
	exits 1 termlings init --template "$1" 2>../err
	has "$2" ../err
	same "$(ls -A)$(ls -A "$TMPDIR")" ''
}
refused "file://$root/missing" 'clone the template'
refused "file://$root/template#missing" 'clone the template'
refused "file://$root/template#--quiet" 'branch --quiet not found'
refused 'git+--version' 'is not a git URL'
echo '{"runtimes": {"x": {}}}' >../template/spawn.json
commit
refused "file://$root/template" 'in the template: spawn.json: runtimes.x'
echo 'no front matter' >../template/agents/bob/SOUL.md
commit
refused "file://$root/template" 'in the template: agents/bob/SOUL.md:1:'
rm -r ../template/agents
commit
refused "file://$root/template" 'there is no agents/SLUG/SOUL.md'

begin 'a tag picks the commit'
termlings init --template "git+file://$root/template#v1" --json >out 2>err
same "$(jget 'added.#' out)" 2

begin "a project's own .termlings serves as a template, and its commands are pointed out"
cd "$root/template"
agent solo
echo '{"runtimes": {"sh": {"default": {"command": "sh"}}}}' >.termlings/spawn.json
commit
mkdir "$root/c"
cd "$root/c"
termlings init --template "file://$root/template" >out 2>err
grep -qE '^dna: [0-9a-f]{7}$' .termlings/agents/solo/SOUL.md
cmp .termlings/spawn.json "$root/template/.termlings/spawn.json"
