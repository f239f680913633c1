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
