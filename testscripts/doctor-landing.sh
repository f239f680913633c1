#!/bin/sh
. "$(dirname "$0")/lib.sh"
needs git

# Stand-ins, so that no real runtime is run.
mkdir "$SCRATCH/bin"
printf '#!/bin/sh\necho 9.9.9\n' | tee "$SCRATCH/bin/claude" >"$SCRATCH/bin/codex"
chmod +x "$SCRATCH"/bin/*
PATH=$SCRATCH/bin:$PATH

# finds TEXT... has doctor print each of them about landing.
finds() {
	termlings doctor >all || true
	sed -n '/^Landing/,$p' all >out
	for finding; do has "$finding" out; done
}

begin 'a repository with no commit'
agent qa
git init -q
finds 'warning repository' 'make a first commit'

begin 'sound settings have nothing to mend'
repository
land_settings '{"check": "true", "review": "qa"}'
finds 'work lands on main' 'qa approves'
lacks warning out
lacks problem out

begin 'each fault is named'
land_settings '{"chek": "true", "review": "gone", "branch": "release"}'
finds 'problem settings.land' 'warning check' 'warning review' 'no branch "release"'
land_settings '{}'
git checkout -q --detach
printf '#!/bin/sh\ncase $* in *" version") echo git version 2.37.9 ;; *) exec "%s" "$@" ;; esac\n' "$(command -v git)" >"$SCRATCH/bin/git"
chmod +x "$SCRATCH/bin/git"
finds 'problem target' 'install git 2.38'
