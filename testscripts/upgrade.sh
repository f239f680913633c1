#!/bin/sh
# shellcheck disable=SC2016 # commands in single quotes are for the agent's shell
# What the first release left of agents that it started with --worktree.
. "$(dirname "$0")/lib.sh"
needs git
git config --global protocol.file.allow always

begin 'an agent resumes its conversation in the checkout that its worktree became, and lands'
serve_model
repository ada bob cy dee eve fay gus hal ida jo kai kim
first_release_agent ada builtin "$(first_release_home ada)/builtin/current-967712"
sessions=$(first_release_home ada)/builtin/sessions/ada-d8314fcb7d4e1002
mkdir -p "$sessions/s-15e8dde7b09d"
echo s-15e8dde7b09d >"$(first_release_home ada)/builtin/current-967712"
cat >"$sessions/s-15e8dde7b09d/log.jsonl" <<END
{"kind":"session","ts":1700000000001,"session":{"version":1,"id":"s-15e8dde7b09d","cwd":"$PWD/.termlings/worktrees/ada"},"settings":{"mode":"default","model":"openai-compatible/any"}}
{"kind":"message","ts":1700000000002,"message":{"role":"user","parts":[{"text":"said before the upgrade"}]}}
{"kind":"state","ts":1700000000002,"state":"running"}
{"kind":"message","ts":1700000000003,"message":{"role":"assistant","parts":[{"text":"ok"}]},"usage":{"input":4001,"output":20,"reasoning":5}}
{"kind":"state","ts":1700000000003,"state":"completed"}
END
echo unfinished >.termlings/worktrees/ada/work
# The choice of a worktree holds, even if the team is to share the project's directory.
echo '{"checkout": "shared", "default": {"runtime": "builtin", "preset": "auto"}}' >.termlings/spawn.json
same "$(termlings spawn ada --allow-host-yolo --json | jget 0.outcome)" resumed
termlings message ada 'RUN git add work && git commit -qm finished && termlings land' >/dev/null
eventually git cat-file -e main:work
same "$(git log -1 --format=%s) $(cat work)" 'finished unfinished'
tail -n 1 "$MODEL/requests.jsonl" >out
has 'said before the upgrade' out
termlings presence wait ada --timeout "${PATIENCE:-60}s" >/dev/null # until land has ended
termlings stop ada
rm .termlings/spawn.json

begin 'a read-only directory moves too'
old_worktree bob
mkdir -p .termlings/worktrees/bob/cache/module
echo kept >.termlings/worktrees/bob/cache/module/file
chmod -R a-w .termlings/worktrees/bob/cache
cloned bob
same "$(within bob 'cat cache/module/file')" kept
test ! -e .termlings/worktrees/bob

begin 'the branch of a worktree that was deleted by hand goes on following its agent'
old_worktree cy
git -C .termlings/worktrees/cy commit -q --allow-empty -m before
rm -r .termlings/worktrees/cy
cloned cy
commits cy after
cloned cy
same "$(git log -2 --format=%s termlings/cy)" "$(lines after before)"

begin "an agent gets its own stashes, and the operator's stay as they are"
old_worktree fay
(cd .termlings/worktrees/fay && echo older >work && git stash -q && git switch -qc side && echo newer >extra && git stash push -qum named)
echo mine >work
git stash -q
cloned fay
same "$(within fay 'git stash list | grep -c .; git stash pop -q; cat extra; git stash pop -q; cat work; git branch --show-current' | grep -v 'up to date')" "$(lines 2 newer older side)"
same "$(git stash list | grep -c .)" 3

begin 'the placeholders of a sandbox that was killed are removed, and nothing else'
old_worktree gus
for dir in . .termlings/worktrees/gus; do
	mkdir -m 1750 "$dir/.mcp.json" "$dir/.claude"
	mkdir "$dir/.codex"
	echo kept >"$dir/.claude/notes"
done
cloned gus
check='test ! -e .mcp.json; test -d .codex; cat .claude/notes'
same "$(sh -ec "$check") $(within gus "$check")" 'kept kept'
rm -r .claude .codex

begin 'a rebase of another branch can be finished'
old_worktree hal
(
	cd .termlings/worktrees/hal
	echo first >work
	git commit -qam first
	git switch -qc topic HEAD~
	echo second >work
	git commit -qam second
	exits 1 git rebase termlings/hal >/dev/null 2>&1
)
cloned hal
within hal 'git add work; GIT_EDITOR=true git rebase --continue' >out 2>err
same "$(within hal 'git branch --show-current; git log -2 --format=%s')" "$(lines topic second first)"

begin 'a repository in place of the .git file is kept'
old_worktree ida
(cd .termlings/worktrees/ida && rm .git && git init -q && git commit -q --allow-empty -m own)
cloned ida 2>err
same "$(git --git-dir="$(sed -n 's/.*which is now in //p' err)" log --format=%s)" own

begin 'files outlast a move that fails, even if the emptied worktree is then deleted'
old_worktree jo
echo unsaved >.termlings/worktrees/jo/draft
mkdir ../failing
printf '#!/bin/sh\ncase "$*" in *"stash list"*) exit 1 ;; esac\nexec %s "$@"\n' "$(command -v git)" >../failing/git
chmod +x ../failing/git
refuses 'may already be in' env PATH="$SCRATCH/failing:$PATH" termlings spawn --agent jo -- true
git worktree remove --force .termlings/worktrees/jo
cloned jo 2>err
has unsaved "$(sed -n 's/.*its files are in //p' err)/draft"

begin 'or if its files are checked out there again'
old_worktree kai
edited=$(git -C .termlings/worktrees/kai ls-files | head -n 1)
echo unsaved >".termlings/worktrees/kai/$edited"
refuses 'may already be in' env PATH="$SCRATCH/failing:$PATH" termlings spawn --agent kai -- true
git -C .termlings/worktrees/kai restore .
cloned kai 2>err
same "$(cat "$(checkout_of kai path)/$edited")" unsaved
git show "HEAD:$edited" | cmp - "$(sed -n 's/.*they are kept in //p' err)/$edited"

begin 'submodules that the worktree never filled are checked out'
for name in inner lib; do
	git init -q "../$name"
	echo "$name" >"../$name/file"
	[ "$name" = inner ] || git -C ../lib submodule -q add ../inner inner
	git -C "../$name" add .
	git -C "../$name" commit -qm "$name"
done
git submodule -q add ../lib vendor/lib
git submodule -q update --init --recursive
git commit -qm submodules
old_worktree dee
cloned dee
same "$(within dee 'cat vendor/lib/file vendor/lib/inner/file; git status --short')" "$(lines lib inner)"

begin 'submodules that the agent worked in keep their commits and changes'
old_worktree eve
git -C .termlings/worktrees/eve submodule -q update --init --recursive
git -C .termlings/worktrees/eve submodule -q foreach --recursive 'git commit -q --allow-empty -m "in $name"; echo more >>file; git add file'
cloned eve
same "$(within eve 'cd vendor/lib; git log -1 --format=%s; git diff --cached --name-only')" "$(lines 'in vendor/lib' file)"
same "$(within eve 'cd vendor/lib/inner; git log -1 --format=%s; git status --short')" "$(lines 'in inner' 'M  file')"

begin 'a submodule that the agent cloned by hand keeps its commits'
old_worktree kim
git clone -q ../lib .termlings/worktrees/kim/vendor/lib
git -C .termlings/worktrees/kim/vendor/lib commit -q --allow-empty -m 'by hand'
cloned kim
same "$(within kim 'git -C vendor/lib log -1 --format=%s')" 'by hand'
