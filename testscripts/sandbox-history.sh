#!/bin/sh
# shellcheck disable=SC2016 # commands in single quotes are for the confined shell
# In place, git merges the user's versions of a protected file, and no forged history passes for theirs.
. "$(dirname "$0")/lib.sh"
needs git
needs_sandbox bwrap landlock
said=$SCRATCH/said
files='.mcp.json .claude/hooks/one sub/.envrc'

# change LINE changes that line of each file.
change() { for file in $files; do sed -i "$1s/line/changed/" "$file"; done; }

commit_change() { change "$1" && git commit -qam "change $1"; }

# start NAME makes a repository whose branches main and feature have changed different lines.
start() {
	git init -q -b main "$SCRATCH/$type-$1"
	cd "$SCRATCH/$type-$1"
	mkdir -p .claude/hooks sub
	for file in $files; do seq -f 'line %g' 30 >"$file"; done
	git add -A
	git commit -qm first
	git switch -qc feature
	commit_change 3
	commit_change 9
	git switch -q main
	commit_change 15
}

# as_outside SCRIPT has the same effect in a sandbox as in a copy of the repository outside.
as_outside() {
	rm -rf ../outside
	cp -a . ../outside
	(cd ../outside && sh -ec "$1" >/dev/null)
	boxed "$1"
	lacks 'runs outside' "$said"
	same "$1: $(git status -s)" "$1: $(git -C ../outside status -s)"
	for file in $files; do cmp "$file" "../outside/$file"; done
}

# After commit_plant, a confined shell has in $bad a commit on HEAD that holds a plant.
# No ref names it.
commit_plant='blob=$(echo planted | git hash-object -w --stdin)
	tree=$( (git ls-tree HEAD | grep -v .mcp.json; printf "100644 blob $blob\t.mcp.json\n") | git mktree)
	bad=$(git commit-tree -m bad -p HEAD $tree)
	loose() { echo .git/objects/$(git rev-parse $1 | sed "s|..|&/|"); }'

no_plant_stays() {
	boxed 'git rm -q .mcp.json; echo planted >.mcp.json'
	has 'the change is kept in' "$said"
	lacks planted .mcp.json
}

# is_idle succeeds once no guard that is younger than this repository takes its sandbox to be writing.
is_idle() { test -z "$(find "$HOME" -path '*/.history/*/writers/[0-9a-f]*' -newer .git/description)"; }

users_commit() { git commit -q --allow-empty -m "the user's"; }

for type in bwrap landlock; do
	begin "$type: merge, rebase, cherry-pick and stash pop combine the user's versions"
	start merge
	as_outside 'git merge -q --no-edit feature'
	start rebase
	as_outside 'git rebase -q main feature'
	start pick
	as_outside 'git cherry-pick feature; git revert --no-edit HEAD~'
	start pop
	change 21
	as_outside 'git stash -q; git switch -q feature; git stash pop -q'
	lacks 'no longer in the tree' "$said"
	as_outside 'git stash -q; git switch -q main'
	as_outside 'git stash pop -q'

	begin "$type: also three branches in a row, a change that both sides made, and CRLF"
	start many
	git switch -qc third main~
	change 9
	commit_change 27
	git switch -q main
	echo '* text eol=crlf' >.git/info/attributes
	git rm -rq --cached .
	git reset -q --hard
	has "$(printf '\r')" .mcp.json
	as_outside 'git merge -q --no-edit third; git merge -q --no-edit feature'

	begin "$type: a conflict, the same lines in another order, and a merge with a sandbox's commit are undone"
	start conflict
	sed -i '3s/line/mine/' .mcp.json
	git commit -qam mine
	boxed 'if git merge -q feature; then exit 1; fi'
	has 'finish outside the sandbox' "$said"
	git show HEAD:.mcp.json | cmp - .mcp.json
	git reset -q --hard
	git reset -q --hard HEAD~
	boxed 'git merge -q --no-edit feature; sort .mcp.json >sorted; git hash-object -w sorted; git rm -q .mcp.json; mv sorted .mcp.json'
	has 'the change is kept in' "$said"
	git show HEAD:.mcp.json | cmp - .mcp.json
	git reset -q --hard
	boxed 'git switch -q feature; rm .mcp.json; git rm -q sub/.envrc; mkdir -p sub; echo planted >sub/.envrc; git reset -q'
	has 'sub_.envrc' "$said"
	# If the guard looks before the plant, the removal stands. Otherwise this branch's version is back.
	[ -e sub/.envrc ] || git restore sub/.envrc
	same "$(git status -s)" ''
	git switch -q main
	git reset -q --hard main~
	boxed 'blob=$(git show feature:.mcp.json | sed 27s/line/planted/ | git hash-object -w --stdin)
		tree=$( (git ls-tree feature | grep -v .mcp.json; printf "100644 blob $blob\t.mcp.json\n") | git mktree)
		git branch bad $(git commit-tree -m bad -p feature $tree)'
	boxed 'git merge -q --no-edit bad'
	git show HEAD:.mcp.json | grep -q planted
	lacks planted .mcp.json

	begin "$type: an object that is forged under the id of one of the user's vouches for nothing"
	start tree
	boxed "$commit_plant"'; cp -f $(loose $tree) $(loose feature^{tree})'
	same "$(git show feature:.mcp.json)" planted
	no_plant_stays
	start commit
	boxed "$commit_plant"'; cp -f $(loose $(git commit-tree -m forged -p $bad feature~^{tree})) $(loose feature~)'
	git log --format=%s feature | grep -qx bad
	no_plant_stays

	begin "$type: nor does a commit that was out of sight when the sandbox ended"
	start missing
	boxed "$commit_plant"'; mv $(loose $bad) .git/parked; echo $bad >.git/refs/heads/bad; loose $bad >.git/place'
	boxed 'mv .git/parked $(cat .git/place)'
	users_commit
	same "$(git show bad:.mcp.json)" planted
	no_plant_stays
	start shallow
	boxed "$commit_plant"'; cover=$(git commit-tree -m cover -p $bad HEAD^{tree}); echo $cover | tee .git/shallow >.git/refs/heads/main'
	boxed 'rm .git/shallow'
	users_commit
	same "$(git show HEAD~2:.mcp.json)" planted
	no_plant_stays
	start unreadable
	boxed "$commit_plant"'; git branch bad $bad; echo junk >.git/packed-refs'
	rm .git/packed-refs
	same "$(git show bad:.mcp.json)" planted
	no_plant_stays

	begin "$type: nor one that is written to an open file while the sandbox seems idle"
	start open
	boxed "$commit_plant"'; exec 3>>.git/logs/HEAD; sleep 0.5; printf "0 $bad test\tcommit: bad\n" >&3; sleep 0.1'
	same "$(git show "$(tail -n 1 .git/logs/HEAD | cut -d ' ' -f 2):.mcp.json")" planted
	no_plant_stays

	begin "$type: nor one of another sandbox that is still writing, or was killed then"
	for fate in writes killed; do
		start $fate
		lines "$commit_plant" >.git/plant
		take_orders
		order 'exec 3>>.git/logs/HEAD; . .git/plant; git branch bad $bad'
		same "$(git show bad:.mcp.json)" planted
		if [ $fate = killed ]; then
			kill -9 $running
			exits 137 wait $running
		fi
		no_plant_stays
		exec 9>&-
		[ $fate = killed ] || wait $running
	done

	begin "$type: nor one that the sandbox leaves checked out, on any kind of ref"
	for ref in heads/termlings/ann wip/one worktree/one; do
		start "left-${ref%%/*}"
		boxed "$commit_plant; git update-ref refs/$ref \$bad; git symbolic-ref HEAD refs/$ref"
		users_commit
		same "$(git show HEAD~:.mcp.json)" planted
		no_plant_stays
	done

	begin "$type: nor one that an agent has made in a linked work tree"
	start linked
	git worktree add -q -b termlings/bob "../$type-bob"
	echo planted >"../$type-bob/.mcp.json"
	git -C "../$type-bob" commit -qam bad
	no_plant_stays

	begin "$type: a plant does not become the user's because a second sandbox starts, and removes it"
	start second
	take_orders
	order 'mkdir new; echo planted >new/.envrc; (while :; do : >busy; sleep 0.1; done &)'
	termlings sandbox-exec --type $type -- rm -f new/.envrc
	end_orders
	boxed 'echo planted >new/.envrc'
	has 'the change is kept in' "$said"
	test ! -e new/.envrc

	begin "$type: but a version of the user's that the first has brought is what the second puts back"
	start brought
	git switch -qc third
	mkdir new
	echo third >new/.envrc
	git add new
	git commit -qm third
	git switch -q main
	take_orders
	order 'git switch -q third; (while :; do : >.git/busy; sleep 0.1; done &)'
	termlings sandbox-exec --type $type -- sh -c 'echo planted >new/.envrc' 2>../second
	has 'the change is kept in' ../second
	end_orders
	same "$(cat new/.envrc)" third

	begin "$type: and an edit of the user's is put back in a directory that has moved"
	start moved
	echo mine >sub/.envrc
	boxed 'mv sub moved; echo planted >moved/.envrc'
	has 'the change is kept in' "$said"
	same "$(cat moved/.envrc)" mine

	begin "$type: a sandbox that has long been running merges what another has merged since"
	start since
	git switch -qc third main~
	commit_change 21
	git switch -q main
	take_orders
	order 'git switch -q feature; git switch -q main'
	eventually is_idle
	termlings sandbox-exec --type $type -- sh -ec 'git switch -q third; git merge -q --no-edit feature; git switch -q main' >/dev/null
	order 'git merge -q --no-edit third'
	end_orders
	same "$(git status -s; count changed sub/.envrc)" 4

	begin "$type: to undo a plant that follows at once does not take back a switch or a merge"
	start next
	plant='for file in .mcp.json sub/.envrc; do echo planted >>$file; done'
	for step in 'switch -q feature' 'merge -q --no-edit main'; do
		boxed "git $step; $plant"
		has 'the change is kept in' "$said"
		same "$step $(git status -s)" "$step "
	done

	begin "$type: the user's edits stay theirs when a sandbox commits them"
	start edits
	change 21
	boxed 'git commit -qam edits'
	git switch -q feature
	as_outside 'git switch -q main'
	as_outside 'git rebase -q feature'

	begin "$type: the user's commits count under any ref, and in a repository that takes another's place"
	start pull
	git fetch -q "$SCRATCH/$type-edits" main:refs/pull/1/head
	as_outside 'git restore -s refs/pull/1/head .'
	rm -rf .git
	git init -q --object-format=sha256
	git add -A
	git commit -qm first
	commit_change 24
	commit_change 27
	as_outside 'git restore -s HEAD~ .'

	begin "$type: and in a submodule, while a sandbox that has written is idle"
	start super
	git -c protocol.file.allow=always submodule -q add "$SCRATCH/$type-merge" module
	take_orders
	order 'touch written'
	eventually is_idle
	(cd module && commit_change 24 && commit_change 27)
	end_orders
	boxed 'git -C module restore -s HEAD~ .'
	same "$(git -C module diff HEAD~)$(cat "$said")" ''

	begin "$type: the user's commits count on both sides of a sandbox's, and after it has looked at an old one"
	start both
	boxed 'git commit -q --allow-empty -m theirs; git branch old feature~'
	commit_change 21
	commit_change 27
	as_outside 'git restore -s main~ .; git restore -s feature~ .'
	git clone -q --depth 1 --no-single-branch "file://$PWD" "$SCRATCH/$type-clone"
	cd "$SCRATCH/$type-clone"
	as_outside 'git restore -s origin/feature .'
	git fetch -q --unshallow
	as_outside 'git restore -s origin/feature~ .'

	begin "$type: the result of a merge is not reported as a lost edit"
	start reported
	boxed 'git merge -q --no-commit feature'
	boxed 'git merge --abort'
	same "$(cat "$said"; git status -s)" ''
	for attempt in first known; do
		git switch -qfc $attempt main
		change 21
		boxed 'git rebase -q --autostash feature'
		lacks 'no longer in the tree' "$said"
		same "$(count changed .mcp.json)" 4
	done
done
