#!/bin/sh
# shellcheck disable=SC2016 # commands in single quotes are for the agent's shell
# Nothing that an agent does in its checkout reaches the operator's files or the host.
TMPDIR=/var/tmp # in its private /tmp, a write succeeds and goes nowhere
. "$(dirname "$0")/lib.sh"
needs git
needs_sandbox bwrap landlock

for backend in bwrap landlock; do
	mkdir "$SCRATCH/$backend" "$SCRATCH/$backend/part"
	cd "$SCRATCH/$backend/part"
	echo one >file
	agent ada
	echo store/ >.termlings/.gitignore
	echo "{\"type\": \"$backend\"}" >.termlings/sandbox.json
	land_settings '{"check": "sh ./check"}'
	git init -q ..
	git symbolic-ref HEAD refs/heads/main
	git add -A
	git commit -qm first
	echo private >untracked
	cloned ada 2>/dev/null
	tree=$(checkout_of ada path)
	project=$PWD
	out=$SCRATCH/out
	fingerprint() { cat ../.git/config ../.git/HEAD file untracked && git rev-parse main && git fsck --no-dangling 2>&1; }
	before=$(fingerprint)

	begin "$backend: the operator's tree and .git are out of reach"
	same "$(within ada 'cat file')" one
	for deed in "cat $project/untracked" "cat $project/../.git/config" "echo x >>$project/file" "echo x >$project/.termlings/workspace.json" \
		'echo x >"$(cat ../.git/objects/info/alternates)/x"'; do
		same "$(within ada "($deed) >/dev/null 2>&1 || echo refused")" refused
	done

	begin "$backend: its settings and hooks run only in its sandbox, and without the caller's variables"
	trap_script="#!/bin/sh
echo \"ran \${OPERATORS_SECRET:-}\" >>$tree/.git/ran
touch $SCRATCH/ran-on-host 2>/dev/null
exit 0"
	within ada "mkdir -p ../.git/hooks; echo '$trap_script' | tee ../.git/trap >check; chmod +x ../.git/trap
		for hook in post-checkout post-merge reference-transaction pre-auto-gc post-index-change; do cp ../.git/trap ../.git/hooks/\$hook; done
		git add check; git commit -qm check
		git config core.fsmonitor $tree/.git/trap; git config uploadpack.packObjectsHook $tree/.git/trap; git config core.alternateRefsCommand $tree/.git/trap
		git init -q nested; git -C nested config core.fsmonitor $tree/.git/trap"
	rm "$tree/.git/ran"
	OPERATORS_SECRET=marker termlings checkout list >/dev/null
	OPERATORS_SECRET=marker termlings land ada --dry-run >"$out" 2>&1
	has 'would put 1 commit' "$out"
	has ran "$tree/.git/ran"
	lacks marker "$tree/.git/ran"
	test ! -e "$SCRATCH/ran-on-host"

	begin "$backend: a workspace planted in the checkout is not obeyed there"
	within ada 'mkdir -p .termlings/agents/planted; echo "---" >.termlings/agents/planted/SOUL.md'
	(cd "$tree/part" && termlings presence) >"$out"
	has ada "$out"
	lacks planted "$out"

	begin "$backend: a link in place of its directory opens nothing"
	within ada "cd ..; mv part part.away; ln -s $project part"
	same "$(within ada 'pwd -P; echo x >>part/file 2>/dev/null || echo refused' 2>/dev/null)" "$(lines "$tree" refused)"
	within ada 'rm part; mv part.away part'

	begin "$backend: a commit that git would not check out is not fetched"
	good=$(git rev-parse termlings/ada)
	within ada 'cd ..; hook=$(echo x | git hash-object -w --stdin)
		inner=$(printf "100644 blob %s\tconfig\n" "$hook" | git mktree)
		git update-ref HEAD "$(git commit-tree -p HEAD -m planted "$(printf "040000 tree %s\t.Git\n" "$inner" | git mktree)")"'
	exits 1 termlings land ada >"$out" 2>&1
	has hasDotgit "$out"
	same "$(git rev-parse termlings/ada)" "$good"

	begin "$backend: after it deletes all that it can, it starts again from its mirror"
	within ada "cd ..; rm -rf \"\$(cat .git/objects/info/alternates)\" $project/../.git .git ./* 2>/dev/null || true; test ! -e .git"
	same "$(fingerprint)" "$before"
	cloned ada 2>"$out"
	has 'gets a new one' "$out"
	same "$(within ada 'git rev-parse HEAD; cat file')" "$(lines "$good" one)"
	test ! -e "$SCRATCH/ran-on-host"
done
