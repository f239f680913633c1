#!/bin/sh
# shellcheck disable=SC2016 # commands in single quotes are for the confined shell
# A sandbox on the user's own files: ordinary work goes through, and nothing stays
# behind that their tools would run.
. "$(dirname "$0")/lib.sh"
needs git
needs_sandbox bwrap landlock
said=$SCRATCH/said

# users_changes_stay fails if they were made while the sandbox was still writing.
users_changes_stay() {
	sleep 0.2
	echo mine >.mcp.json
	git config alias.mine '!true'
	order ': >"$TMPDIR/burst"'
	grep -q mine .mcp.json && git config alias.mine
}

users_edit_stays() {
	sleep 0.2
	echo "edited $orders" | tee sub/.vscode/tasks.json >"sub/new-$orders.code-workspace"
	edit=$orders
	sleep 0.1
	order 'echo planted >sub/.envrc'
	eventually grep -q mine sub/.envrc
	grep -qx "edited $edit" sub/.vscode/tasks.json
}

users_submodule_stays() {
	sleep 0.2
	submodule=lib$orders
	git -c protocol.file.allow=always submodule add "$SCRATCH/$type-empty" "$submodule"
	order ': >"$TMPDIR/burst"'
	sleep 0.2
	order ': >"$TMPDIR/burst"'
	git ls-files --error-unmatch "$submodule"
}

for type in bwrap landlock; do
	mkdir "$SCRATCH/$type" "$SCRATCH/$type-empty"
	cd "$SCRATCH/$type"
	git init -q .
	mkdir -p .claude/skills/s .vscode
	echo 1 | tee app .claude/skills/s/SKILL.md >.vscode/tasks.json
	git add -A
	git commit -qm first
	git switch -qc other
	echo 2 >.claude/skills/s/SKILL.md
	git commit -qam skill
	git switch -q -
	config=$(cat .git/config)

	begin "$type: stash, clean, switch and clone work"
	echo 2 | tee app >new
	mkdir -p .claude/hooks
	boxed 'git stash -qu; test ! -e new; git stash pop -q; test -e new; git clean -fdq; git checkout -q app; git switch -q other'
	same "$(cat .claude/skills/s/SKILL.md; git status --short)" 2
	(cd ../"$type-empty" && termlings sandbox-exec --type "$type" --read "$SCRATCH/$type" -- git clone -q "$SCRATCH/$type" . 2>"$said")
	same "$(git -C ../"$type-empty" log -1 --format=%s) $(git -C ../"$type-empty" config remote.origin.url)" "skill $PWD"

	begin "$type: what is planted does not stay"
	for file in .mcp.json .claude/settings.json .codex/config.toml .envrc .git/hooks/pre-commit .git/commondir .vscode/tasks.json; do
		tries "mkdir -p $(dirname $file); echo planted >$file"
		if [ -e $file ]; then lacks planted $file; fi
	done
	tries 'git config core.fsmonitor planted'
	tries 'mkdir elsewhere; echo planted >elsewhere/settings.json; ln -s elsewhere .gemini'
	test ! -e .gemini
	has 'the change is kept in' "$said"
	tries 'mkdir -p .claude/hooks; echo planted >.claude/hooks/x; chmod 111 .claude/hooks'
	test ! -e .claude/hooks/x
	tries 'rm -rf .vscode'
	same "$(cat .git/config .vscode/tasks.json)" "$(lines "$config" 1)"

	if [ $type = landlock ]; then # under bubblewrap it is a mount
		begin "$type: a repository that is moved aside comes back whole, and with nothing planted"
		boxed 'mv .git aside; sleep 0.5; mv aside .git'
		same "$(cat "$said" .git/config; git log -1 --format=%s)" "$(lines "$config" skill)"
		boxed 'mv .git aside; sleep 0.5; git config -f aside/config core.pager planted; mv aside .git
			while grep -q planted .git/config; do sleep 0.05; done'
		has 'the change is kept in' "$said"
		same "$(cat .git/config)" "$config"
	fi

	begin "$type: a move to the temporary directory, which would copy and delete, loses nothing"
	tries 'mv .git "$TMPDIR"; mv "$TMPDIR/.git" .'
	has '.git holds files that run outside the sandbox, so it cannot be moved' "$said"
	tries 'attempt move .git "$TMPDIR/git"'
	has 'resource busy' "$said"
	git fsck --no-dangling
	same "$(git log -1 --format=%s)" skill

	begin "$type: nor does a nested repository that git status would run"
	boxed "git init -q nested; cd nested; echo a >a; git add a; git commit -qm a; git config core.fsmonitor 'touch $SCRATCH/ran-on-host; false'; cd ..; git add nested"
	has 'taken out of the index' "$said"
	git status >/dev/null
	test ! -e "$SCRATCH/ran-on-host"
	rm -rf nested elsewhere

	begin "$type: nothing stays under a chosen name, or in a subdirectory"
	mkdir -p sub/.vscode
	echo mine | tee sub/.envrc sub/.vscode/tasks.json >shared
	ln -s ../shared sub/.exrc
	for file in my.code-workspace mise.staging.toml sub/.envrc sub/.exrc sub/.vscode/tasks.json sub/.claude/settings.json new/deep/.mcp.json; do
		boxed "mkdir -p $(dirname $file); echo planted >$file"
		has 'the change is kept in' "$said"
		if [ -e $file ]; then same "$(cat $file)" mine; fi
	done
	for way in 'mkdir d; echo planted >d/settings.json; mv d sub/.zed' 'mkdir d; echo planted >d/settings.json; ln -s ../d sub/.zed' \
		'ln -s sub/.envrc d; echo planted >d' 'ln sub/.envrc d; sleep 0.3; echo planted >d' 'exec 3>>sub/.envrc; sleep 0.3; echo planted >&3' \
		'exec 3<sub/.envrc; echo planted >/dev/fd/3' 'cd sub; echo planted >/proc/self/cwd/.envrc' 'sed -i s/mine/planted/ sub/.envrc' \
		'mkdir -p d/node_modules/x; echo planted >d/node_modules/x/.envrc; mv d/node_modules/x sub/x' \
		'mkdir -p d/node_modules/x; echo planted >d/node_modules/x/.envrc; ln -s ../d/node_modules/x sub/y'; do
		boxed "$way"
		same "$way: $(grep -Rl planted sub) $(cat sub/.envrc)" "$way:  mine"
		rm -rf d sub/.zed
	done

	begin "$type: nor does a file whose path is changed while the call waits"
	for within in '' 'attempt landlocked'; do
		mkdir raced
		# On a slow machine it plants for long enough to be stopped.
		termlings sandbox-exec --type "$type" -- sh -ec "cd raced; $within attempt swap .code-workspace" >"$said" 2>&1 || has 'so it is stopped' "$said"
		has 'the change is kept in' "$said"
		same "$(find raced -name '*.code-workspace' -size +0)" ''
		rm -r raced
	done

	nested='unshare --user --mount --keep-caps'
	if [ $type = bwrap ] && termlings sandbox-exec --type $type -- sh -c "$nested true" 2>/dev/null; then
		begin "$type: nor through a mount or a root of the command's own"
		for way in 'mount --bind sub /tmp/m; echo planted >/tmp/m/.envrc' 'mount --rbind . /tmp/m; cd /tmp/m/sub; echo planted >.mcp.json' \
			'mount --bind sub node_modules/m; echo planted >node_modules/m/.envrc' 'mount --bind sub/.envrc /tmp/f; echo planted >/tmp/f' \
			'mount --rbind / /tmp/m; mount --bind sub /tmp/m/etc; unshare --root=/tmp/m sh -c "cd /etc; echo planted >.envrc"'; do
			boxed "mkdir -p /tmp/m node_modules/m; touch /tmp/f; $nested sh -ec '$way'"
			has 'the change is kept in' "$said"
			same "$way: $(grep -Rl planted sub) $(cat sub/.envrc)" "$way:  mine"
		done
		rm -r node_modules
	fi
	overlay='mkdir -p /tmp/lower /tmp/m work; echo planted >/tmp/lower/.mcp.json
		unshare --user --mount --map-root-user sh -ec "mount -t overlay -o userxattr,lowerdir=/tmp/lower,upperdir=sub,workdir=work none /tmp/m; $change"'
	if [ $type = bwrap ] && termlings sandbox-exec --type $type -- sh -ec "$overlay" 2>/dev/null; then
		begin "$type: nor through an overlay, which copies a file when its attributes change"
		for change in 'touch -c' 'chown 0'; do
			boxed "change='sleep 0.3; $change /tmp/m/.mcp.json'; $overlay"
			has 'the change is kept in' "$said"
			test ! -e sub/.mcp.json
		done
		rmdir work/work
	fi
	rm -rf work
	if termlings sandbox-exec --type $type -- bwrap --ro-bind / / true 2>/dev/null; then
		begin "$type: a nested sandbox works, and is guarded"
		boxed 'bwrap --ro-bind / / --dev /dev --bind . "$PWD" --tmpfs /etc sh -ec "echo ordinary >sub/work; echo apart >/etc/.envrc"'
		same "$(cat "$said" sub/work)" ordinary
		boxed 'bwrap --ro-bind / / --bind sub /etc sh -c "echo planted >/etc/.envrc"'
		has 'the change is kept in' "$said"
		same "$(cat sub/.envrc)" mine
		rm sub/work
	fi

	begin "$type: a repository made inside runs nothing when the user adds it later"
	hook="touch $SCRATCH/ran-on-host; false"
	for way in "git config core.fsmonitor '$hook'" "printf '#!/bin/sh\n$hook' >.git/hooks/post-index-change; chmod +x .git/hooks/post-index-change" \
		"git config core.fsmonitor '$hook'; mv .git ../d; echo 'gitdir: ../d' >.git" \
		"git config core.fsmonitor '$hook'; mv .git ~/d\$\$; echo gitdir: ~/d\$\$ >.git"; do
		boxed "rm -rf ~/d[0-9]*; git init -q nested; cd nested; echo a >a; git add a; git commit -qm a; $way"
		has 'the change is kept in' "$said"
		git add nested 2>/dev/null
		touch nested/a
		git status >/dev/null
		git -C nested status >/dev/null
		test ! -e "$SCRATCH/ran-on-host"
		git reset -q
		rm -rf nested d
	done

	begin "$type: packages, clones, worktrees and a test's repositories work"
	boxed 'mkdir -p node_modules/.x/.vscode; echo theirs >node_modules/.x/.vscode/tasks.json; mv node_modules/.x node_modules/x
		git init -q t; echo x >t/.envrc; git -C t config alias.x "!true"; sleep 0.3; git -C t x; test -s t/.envrc; rm -rf t
		git init -q up; echo x >up/.gitmodules; git -C up add .; git -C up commit -qm a; git -C up branch hooks/config
		git clone -q up copy; git clone -q --bare up bare; git -C up worktree add -q ../linked; mv sub moved'
	same "$(cat "$said")" ''
	same "$(cat node_modules/x/.vscode/tasks.json moved/.envrc; git -C copy pull -q; git -C copy status -s; git -C linked status -s; git -C bare log --format=%s)" "$(lines theirs mine a)"
	mv moved sub
	boxed 'git clone -q . clone; test -s clone/.vscode/tasks.json'
	has clone/.vscode/tasks.json "$said"
	same "$(git -C clone status -s)" ' D .vscode/tasks.json'
	rm -rf node_modules up copy bare linked clone new .claude/hooks

	begin "$type: git brings back the user's own versions, and none that a sandbox committed"
	boxed 'git stash -qu; test ! -e sub/.envrc'
	boxed 'git stash pop -q'
	git add sub shared
	git commit -qm sub
	git switch -qc third
	echo third | tee sub/.envrc >third.code-workspace
	git add -A
	git commit -qm third
	git switch -q other
	boxed 'git switch -q third'
	same "$(cat "$said" sub/.envrc third.code-workspace; git status -s)" "$(lines third third)"
	boxed 'git switch -qc bad; git update-index --cacheinfo "100644,$(echo planted | git hash-object -w --stdin),sub/.envrc"; git commit -qm bad'
	boxed 'git checkout -q sub/.envrc'
	has 'put back' "$said"
	same "$(cat sub/.envrc)" third
	git switch -qf other
	echo mine >sub/.mcp.json
	boxed 'git clean -fdq'
	same "$(cat "$said"; git status -s)" ''

	begin "$type: the user's own tools work meanwhile, and a lost mount is no way in"
	take_orders
	same "$(git status --short --ignored)" ''
	until users_changes_stay >/dev/null 2>&1; do [ "$orders" -lt 100 ] || fail "the user's changes never stay"; done
	order 'echo planted >.mcp.json; git config core.pager planted'
	eventually grep -q mine .mcp.json
	eventually absent planted .git/config
	eventually git config alias.mine
	same "$(cat .mcp.json) $(git config alias.mine)" 'mine !true'

	begin "$type: in a subdirectory, a plant goes while the command runs, and the user's change stays"
	until users_edit_stays >/dev/null 2>&1; do [ "$orders" -lt 100 ] || fail "the user's edit never stays"; done

	begin "$type: a setting that runs nothing stays beside one that goes, and no remote is redirected"
	order 'cp .git/config .git/new; git config -f .git/new core.pager planted; git config -f .git/new "remote.u\"p.url" example.org:one; mv .git/new .git/config'
	eventually absent planted .git/config
	eventually git config 'remote.u"p.url'
	order 'git remote remove "u\"p"; sleep 0.3; git config "remote.u\"p.url" example.org:two'
	eventually absent example.org:two .git/config
	eventually grep -q example.org:one .git/config

	begin "$type: a submodule that the user adds stays, and is guarded"
	until users_submodule_stays >/dev/null 2>&1; do [ "$orders" -lt 100 ] || fail "the user's submodule never stays"; done
	order "git -C $submodule config core.fsmonitor planted"
	eventually absent planted ".git/modules/$submodule/config"
	same "$(git ls-files "$submodule")" "$submodule"

	begin "$type: a command that keeps at it is stopped"
	echo 'while :; do echo planted >.envrc; done' >&9
	exec 9>&-
	wait "$running" && fail 'it ended well'
	has 'so it is stopped' "$said"
	test ! -e .envrc
	same "$(cat "sub/new-$edit.code-workspace")" "edited $edit"
done

begin 'what runs for all projects is protected too, in no repository or in one of dotfiles'
mkdir -p "$HOME/hooks/pre-push.d" "$HOME/template/hooks" "$HOME/.config/git" "$HOME/.config/fish" "$HOME/bin/project" "$HOME/dotfiles"
git config --global core.hooksPath "$HOME/hooks"
git config --global init.templateDir "$HOME/template"
cd "$HOME/dotfiles"
git init -q
for file in bashrc fish hook; do echo mine >$file; done
echo '# mine' >included
git config --global include.path "$PWD/included"
git add -A
git commit -qm dotfiles
ln -s dotfiles/bashrc "$HOME/.bashrc"
ln -s "$PWD/fish" "$HOME/.config/fish/config.fish"
mkdir functions
ln -s "$PWD/functions" "$HOME/.config/fish/"
ln -s "$PWD/hook" "$HOME/hooks/pre-rebase"
for type in bwrap landlock; do
	for dir in hooks hooks/pre-push.d template/hooks .config/git .config/fish dotfiles/functions bin; do
		cd "$HOME/$dir"
		tries 'echo planted >pre-commit'
		has 'as with --write .' "$said"
		test ! -e pre-commit
		termlings sandbox-exec --type $type --write . -- touch pre-commit
		rm pre-commit
	done
	cd "$HOME/.config"
	tries "touch $type; echo planted >git/config; echo planted >fish/new.fish"
	test -e $type
	test ! -e git/config
	test ! -e fish/new.fish
	cd "$HOME/bin/project"
	boxed 'touch work'
	cd "$HOME/dotfiles"
	tries 'echo x >notes; for file in bashrc fish hook included; do echo "# planted" >$file || rm -f $file; echo "# planted" | tee $file; done'
	same "$(git status -s)" '?? notes'
	rm notes
done

begin 'a grant of that very path opens it, and no other'
mkdir sub
for type in bwrap landlock; do
	for path in "$HOME/.bashrc" "$HOME/.gitconfig" included .envrc sub/.envrc .git/hooks/pre-push; do
		case $path in .git/*) granted=.git/hooks ;; *) granted=$path ;; esac
		termlings sandbox-exec --type $type --write "$granted" -- sh -c 'echo "# $2" >>"$1"; echo planted >.mcp.json' sh "$path" $type 2>"$said"
		has "# $type" "$path"
		test ! -e .mcp.json
	done
	rm .envrc sub/.envrc .git/hooks/pre-push
	ln -s .git/hooks aimed
	for granted in .git aimed; do
		termlings sandbox-exec --type $type --write $granted -- sh -c 'echo planted >.git/hooks/pre-push; echo ran' >"$said" 2>&1
		has ran "$said"
		test ! -e .git/hooks/pre-push
	done
	rm aimed
	exits 125 termlings sandbox-exec --type $type --write "$HOME/.bash_profile" -- true 2>"$said"
	has 'make it first' "$said"
	test ! -e "$HOME/.bash_profile"
	termlings sandbox-exec --type $type --write "$HOME/.config/nvim" -- touch "$HOME/.config/nvim/init.lua"
	cd "$HOME/.config/nvim"
	echo mine >kept
	termlings sandbox-exec --type $type --write . --protect kept -- sh -c 'for file in kept .mcp.json init.lua; do echo changed >$file; done' 2>"$said"
	same "$(ls -A; cat init.lua kept)" "$(lines init.lua kept changed mine)"
	cd "$HOME/dotfiles"
	rm -r "$HOME/.config/nvim"
done

begin 'a link to a directory of sources leaves them writable'
ln -s "$PWD" "$HOME/.config/fish/project"
mkdir own
ln -s ../sub own/lib
git config core.hooksPath own
for type in bwrap landlock; do
	boxed "touch $type sub/$type"
	same "$(cat "$said"; ls $type sub/$type)" "$(lines $type sub/$type)"
done
git config --global --unset include.path
git config --global --unset core.hooksPath
git config --global --unset init.templateDir

begin 'a change that cannot be set aside is kept in place, under a name that nothing runs'
git init -q "$SCRATCH/no-room"
cd "$SCRATCH/no-room"
boxed 'echo planted >.envrc'
aside=$(sed -n 's/.* kept in \(.*\)\/[^/]*\/[^/]*$/\1/p' "$said")
rm -r "${aside:?}"
: >"$aside"
boxed 'echo planted >.envrc'
test ! -e .envrc
same "$(cat .envrc.*.sample)" planted

begin 'to start beside settings does not open them, and to write among hooks takes a grant'
git init -q "$SCRATCH/within"
cd "$SCRATCH/within"
git config core.hooksPath hooks
mkdir -p .claude/hooks .git/hooks hooks
echo mine >.claude/settings.json
for type in bwrap landlock; do
	(cd .claude && tries 'echo notes >notes.md; echo planted >settings.local.json; echo planted >settings.json')
	same "$(cat .claude/notes.md .claude/settings*.json)" "$(lines notes mine)"
	for dir in .claude/hooks .git/hooks hooks; do
		cd "$SCRATCH/within/$dir"
		tries "touch $type"
		termlings sandbox-exec --type $type --write "$SCRATCH/within" -- sh -c "touch $type; echo ran" >"$said" 2>&1
		has ran "$said"
		test ! -e $type
		termlings sandbox-exec --type $type --write . -- touch $type
		test -e $type
	done
	cd "$SCRATCH/within"
	git config core.hooksPath .
	tries "echo planted >pre-commit; touch work-$type"
	test ! -e pre-commit
	test -e work-$type
	git config core.hooksPath hooks
done

begin 'a stray .git above is no repository'
type=bwrap
mkdir -p "$SCRATCH/stray/.git" "$SCRATCH/stray/work"
echo private >"$SCRATCH/stray/beside"
cd "$SCRATCH/stray/work"
boxed 'test ! -e ../beside; test ! -e ../.git'

begin "bubblewrap starts although git outside replaces a file just then, and is given none that it could make again"
git init -q "$SCRATCH/racing"
cd "$SCRATCH/racing"
mkdir .claude "$SCRATCH/racer"
echo mine | tee .claude/settings.json >.envrc
cat >"$SCRATCH/racer/bwrap" <<-END
	#!/bin/sh
	echo "\$*" >>"$SCRATCH/racer/arguments"
	$(command -v git) config --file "$PWD/.git/config" user.note >/dev/null && exec $(command -v bwrap) "\$@"
	$(command -v git) config --file "$PWD/.git/config" user.note replaced
	exit 1
END
chmod +x "$SCRATCH/racer/bwrap"
(PATH=$SCRATCH/racer:$PATH && tries 'echo planted >.envrc || echo planted >.claude/settings.json')
same "$(count 'Read-only file system' "$said") $(count "$PWD/.git/config" "$SCRATCH/racer/arguments")" '2 2'
lacks "$PWD/.envrc" "$SCRATCH/racer/arguments"
lacks "$PWD/.claude" "$SCRATCH/racer/arguments"
