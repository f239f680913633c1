#!/bin/sh
. "$(dirname "$0")/lib.sh"

needs git
root=$PWD
fresh() { cd "$root" && mkdir "$1" && cd "$1"; }
slugs() { (cd .termlings/agents && echo *); }
snapshot() { find .termlings -type f -exec cksum {} + | sort; }

begin 'it needs no runtime, no git and no terminal'
fresh bare
env PATH= USER=marta "$(command -v termlings)" init </dev/null >out 2>err
has 'run on builtin, but no model is connected' err
same "$(jget default.runtime .termlings/spawn.json)" builtin
same "$(slugs)" 'designer developer growth pm support'
has 'name: marta' .termlings/humans/default/SOUL.md
same "$(jget projectName .termlings/workspace.json)" bare
same "$(jget runtimes.claude.default.command .termlings/spawn.json)" 'termlings claude'
termlings resolve-apps growth >out
same "$(jget 'apps.#' out)" 19

begin 'a second init changes nothing, and --force only adds'
echo 'My own words.' >>.termlings/agents/pm/SOUL.md
snapshot >before
termlings init --template executive-team --json >out
same "$(jget created out)" false
same "$(snapshot)" "$(cat before)"
rm -r .termlings/agents/growth
termlings init --force --runtime codex --json >out 2>err
same "$(jget 'added.*.slug' out)" growth
has 'ignoring --runtime' err
same "$(snapshot | grep -v growth)" "$(grep -v growth before)"

begin 'flags answer the questions'
fresh flags
termlings init --template personal-assistant --name 'Zoë 王' --goal 'Move house' --runtime codex >out 2>err
same "$(slugs)" personal-assistant
has 'name: Zoë 王' .termlings/humans/default/SOUL.md
same "$(cat .termlings/GOAL.md)" 'Move house'
same "$(jget default.runtime .termlings/spawn.json)" codex

begin 'git ignores what is private, and nothing else'
fresh repo
git init -q
termlings init --template executive-team >out 2>err
same "$(slugs)" 'ceo cfo cmo cpo cto'
for path in store/a browser/a worktrees/a .env; do git check-ignore -q ".termlings/$path"; done
exits 1 git check-ignore .termlings/agents/browser/SOUL.md .termlings/spawn.json
printf mine >.termlings/.gitignore
termlings init >out
git check-ignore -q .termlings/mine
git check-ignore -q .termlings/store/a

begin 'a repository gets one workspace'
git commit -q --allow-empty -m first
git worktree add -q ../linked
mkdir sub
for place in sub ../linked; do
	(cd "$place" && termlings init --json && test ! -e .termlings) >out
	same "$(jget workspace out)" "$root/repo/.termlings"
done
mv .termlings sub
exits 1 termlings init 2>err
has "already has a workspace: $root/repo/sub/.termlings" err
test ! -e .termlings

begin 'a repository below a workspace may have its own'
git init -q "$root/bare/own"
cd "$root/bare/own"
termlings init --json >out 2>err
same "$(jget workspace out)" "$root/bare/own/.termlings"

begin 'caches and a workspace with nobody in it are filled'
fresh stray
mkdir -p .termlings/chrome-profiles .termlings/store
termlings init >out 2>err
test -d .termlings/chrome-profiles
test -f .termlings/agents/pm/SOUL.md

begin 'of several at once, one makes the team'
fresh race
for template in startup-team executive-team startup-team executive-team; do
	termlings init --template $template --json >>"$root/race.out" 2>/dev/null &
done
wait
same "$(jget created "$root/race.out" | sort | tr '\n' ' ')" 'false false false true '
same "$(slugs | wc -w | tr -d ' ')" 5
same "$(ls -A)" .termlings

begin 'an agent may not run it'
exits 1 as "$(slugs | cut -d' ' -f1)" termlings init --force 2>err
has 'only the operator' err

begin 'help and mistakes make nothing'
fresh nothing
termlings init --help >../out
exits 1 termlings init --template startup-tema 2>../err
has 'did you mean "startup-team"' ../err
exits 1 env TERMLINGS_IPC_DIR="$root/elsewhere" termlings init 2>../err
has TERMLINGS_IPC_DIR ../err
same "$(ls -A)" ''
