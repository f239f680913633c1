#!/bin/sh
# shellcheck disable=SC2016 # commands in single quotes are for the agent's shell
# The kinds of repository that people have: each gets a checkout, a check and a landing.
. "$(dirname "$0")/lib.sh"
needs git git-lfs ssh-keygen
git config --global protocol.file.allow always
git config --global init.defaultBranch main

fresh() {
	mkdir "$SCRATCH/$1"
	cd "$SCRATCH/$1"
}

# lands CHECK has ada commit a file, and land it past that check.
lands() {
	land_settings "{\"check\": \"test -f new && $1\"}"
	cloned ada
	commits ada new
	within ada 'termlings land' >"$SCRATCH/out" || fail "$(cat "$SCRATCH/out")"
	same "$(cat new) $(git status --porcelain -uno)" 'new '
	same "$(checkout_of ada ahead) $(checkout_of ada behind)" '0 0'
}

begin 'submodules, also nested, and with their source gone'
fresh inner && git init -q && echo 41 >deep && git add . && git commit -qm inner
fresh lib && git init -q && echo 42 >answer && git submodule -q add ../inner inner && git add . && git commit -qm lib
fresh modules && git init -q && git submodule -q add ../lib vendor/lib && git submodule -q update --init --recursive
repository ada
rm -rf ../lib ../inner
lands 'grep 42 vendor/lib/answer && grep 41 vendor/lib/inner/deep'
(cd vendor/lib && echo 43 >answer && git commit -qam newer)
git commit -qam 'newer library'
cloned ada
same "$(within ada 'git submodule -q update --init --recursive; cat vendor/lib/answer vendor/lib/inner/deep; git status --short')" "$(lines 43 41)"

begin 'Git LFS, in both directions'
fresh lfs && git init -q
git lfs install --local >/dev/null
git lfs track '*.bin' >/dev/null
echo large >old.bin
repository ada
lands 'grep large old.bin'
git init -q --bare "$SCRATCH/remote"
git remote add origin "file://$SCRATCH/remote"
land_settings '{"check": "grep agents new.bin", "after": "git push -q origin main"}'
commits ada new.bin agents
termlings land ada >/dev/null
same "$(cat new.bin)" agents
git show main:new.bin >out
has 'oid sha256' out
same "$(find "$SCRATCH/remote/lfs/objects" -type f | wc -l | tr -d ' ')" 2
echo later >later.bin && git add later.bin && git commit -qm later
same "$(within ada 'git pull -q 2>/dev/null; cat later.bin')" later

begin 'and on another machine'
if termlings sandbox-exec -- true 2>/dev/null; then
	echo "{\"on\": \"env HOME=$SCRATCH/far SHELL=false\"}" >.termlings/spawn.json
	cloned ada
	checkout_of ada path >out
	has "$SCRATCH/far/" out
	echo latest >latest.bin && git add latest.bin && git commit -qm latest
	same "$(within ada 'git pull -q 2>/dev/null; cat old.bin latest.bin')" "$(lines large latest)"
fi

begin 'a shallow clone, and one without old blobs'
fresh deep && echo 1 >f && repository ada && echo 2 >f && git commit -qam second
git config uploadpack.allowFilter true
git clone -q --depth 1 "file://$PWD" ../shallow
git clone -q --filter=blob:none "file://$PWD" ../partial
git clone -q --shared . ../borrowing
for kind in shallow partial borrowing; do
	cd "$SCRATCH/$kind"
	lands 'git log --oneline'
done

begin 'a part of a monorepo'
fresh mono && mkdir -p apps/web && echo top >top && git init -q && cd apps/web
agent ada && echo store/ >.termlings/.gitignore && echo 'local' >.gitignore && echo wanted >local
echo '{"copy": ["local"]}' >.termlings/spawn.json
git add -A ../.. && git commit -qm first
lands 'test -f ../../top && test -f local'
same "$(within ada 'git rev-parse --show-prefix; echo more >>../../top; cat local')" "$(lines apps/web/ wanted)"

begin 'a linked worktree, and one of a bare repository'
fresh primary && git init -q && git commit -q --allow-empty -m first
git clone -q --bare . ../bare.git
git worktree add -q -b feature ../linked
git -C ../bare.git worktree add -q ../of-bare main
for kind in linked of-bare; do
	cd "$SCRATCH/$kind"
	agent ada
	lands true
done
same "$(git -C ../primary log --format=%s main) $(git -C ../primary log -1 --format=%s feature)" 'first new'

begin 'SHA-256, a detached HEAD, and a path with spaces and quotes'
fresh "it's \$odd" && git init -q --object-format=sha256 && repository ada
# Read as SHA-1, such an id leaves a name that sorts after HEAD, and git init trips on it.
until git rev-parse HEAD | grep -q '^.\{41\}[a-f]'; do git commit -q --allow-empty -m again; done
git switch -q --detach
cloned ada
refuses 'no branch to land on' termlings land ada
git switch -q main
lands true

begin "generated hooks and those in .git run for the agent, and none runs on the host"
fresh husky && mkdir -p .husky/_ && echo '*' >.husky/_/.gitignore
echo 'test ! -e bad || { echo the hook refuses; exit 1; }' >.husky/pre-commit
lines '#!/bin/sh' 'sh .husky/pre-commit' >.husky/_/pre-commit
lines '#!/bin/sh' "touch '$SCRATCH/ran-on-host' 2>/dev/null; true" | tee .husky/_/post-merge .husky/_/pre-push >.husky/_/reference-transaction
chmod +x .husky/_/p* .husky/_/r*
repository ada
git config core.hooksPath .husky/_
lands true
exits 1 commits ada bad 2>"$SCRATCH/out"
has 'the hook refuses' "$SCRATCH/out"
if [ -z "${TERMLINGS_SPAWN_SANDBOX:-}" ]; then
	within ada 'git reset -q --hard'
	git init -q --bare "$SCRATCH/husky.git"
	land_settings "{\"after\": \"git push -q $SCRATCH/husky.git main\"}"
	commits ada pushed
	termlings land ada >/dev/null
	same "$(git -C "$SCRATCH/husky.git" log -1 --format=%s main)" pushed
	test ! -e "$SCRATCH/ran-on-host"
fi
fresh hooks && repository ada && mkdir -p .git/hooks
lines '#!/bin/sh' 'echo the hook refuses; exit 1' >.git/hooks/pre-commit && chmod +x .git/hooks/pre-commit
cloned ada
exits 1 commits ada any 2>err
has 'the hook refuses' err

id -un >/dev/null 2>&1 || exit 0 # ssh-keygen refuses a user who has no account, as in release-check
begin 'an operator who signs: the agent commits without the key, and land signs'
mkdir -m 700 "$HOME/.ssh"
ssh-keygen -q -t ed25519 -N '' -f "$HOME/.ssh/made-up"
echo "test@example.invalid $(cat "$HOME/.ssh/made-up.pub")" >"$HOME/signers"
for setting in gpg.format=ssh "user.signingKey=$HOME/.ssh/made-up" commit.gpgSign=true "gpg.ssh.allowedSignersFile=$HOME/signers"; do
	git config --global "${setting%%=*}" "${setting#*=}"
done
fresh signed && repository ada
lands 'git cat-file commit HEAD | grep -q ^gpgsig'
same "$(git log -1 --format=%G?)" G
