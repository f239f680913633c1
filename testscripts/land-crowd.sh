#!/bin/sh
# Eight agents land five changes each, all at once.
. "$(dirname "$0")/lib.sh"

slugs=$(seq -f 'a%g' 8)
echo mine >operators
# shellcheck disable=SC2086 # one slug a word
repository $slugs
land_settings "{\"after\": \"echo \$TERMLINGS_LAND_COMMIT >>$HOME/after\"}"
# shellcheck disable=SC2086
cloned $slugs
echo uncommitted >>operators

lands_five() {
	# shellcheck disable=SC2016 # for the agent's shell
	within "a$1" 'for n in 1 2 3 4 5; do
		change=$TERMLINGS_AGENT_SLUG-$n
		echo "$change" >"$change"
		git add "$change"
		git commit -qm "$change"
		termlings land
	done'
}

begin 'every landing succeeds'
at_once 8 lands_five

begin "all 40 arrive once, in a line, and each agent's in its order"
git log --reverse --format=%s main >out
same "$(wc -l <out | tr -d ' ') $(git rev-list --merges --count main)" '41 0'
for slug in $slugs; do
	same "$(grep "^$slug-" out)" "$(seq -f "$slug-%g" 5)"
	same "$(cat "$slug"-?)" "$(seq -f "$slug-%g" 5)"
	same "$(mail_of "$slug" | grep -c 'put 1 commit on main')" 5
done
same "$(cat "$HOME/after")" "$(git rev-list --reverse main | tail -n +2)"
same "$(git status --porcelain -- . ':!.termlings')" ' M operators'
queue_is_empty

begin 'a ref that is deleted just as git lists it fails neither a landing nor the catch-up after it'
mkdir "$SCRATCH/bin"
cat >"$SCRATCH/bin/git" <<-END
	#!/bin/sh
	case "\$*" in *--upload-pack=*) mv "$SCRATCH/vanishing" "$PWD/.git/refs/vanishing" 2>/dev/null ;; esac
	case "\$*" in *fetch*origin) mkdir .git/failed-once 2>/dev/null && exit 128 ;; esac
	$(command -v git) "\$@"
	status=\$?
	case "\$*" in *--upload-pack=*) rm -f "$PWD/.git/refs/vanishing" ;; esac
	exit \$status
END
chmod +x "$SCRATCH/bin/git"
commits a1 late
git commit -q --allow-empty -m ahead
: >"$SCRATCH/vanishing" # git reads an empty one as it does one that has gone
(PATH=$SCRATCH/bin:$PATH && within a1 'termlings land' >/dev/null)
test ! -e "$SCRATCH/vanishing"
same "$(git log -1 --format=%s main)" late
test -d "$(checkout_of a1 path)/.git/failed-once"
same "$(git -C "$(checkout_of a1 path)" rev-parse HEAD)" "$(git rev-parse main)"
