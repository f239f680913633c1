#!/bin/sh
# shellcheck disable=SC2016 # commands in single quotes are for the agent's shell
TMPDIR=/var/tmp
. "$(dirname "$0")/lib.sh"
needs bash
needs_sandbox auto

repository ada bob
mkdir "$HOME/data"
echo rows >"$HOME/data/table"
export DATABASE_URL=made-up
termlings spawn --quiet --agent ada -- puppet
cloned bob
output=$(checkout_of ada path)/ada.log.output

# ada_runs COMMAND has the running agent run it, into the file out.
ada_runs() {
	rm -f "$output"
	termlings message ada "RUN ($1) 2>&1; echo status \$?" >/dev/null
	eventually grep -q '^status' "$output"
	termlings presence wait ada --timeout 60 >/dev/null
	cp "$output" out
}
pending() { termlings request list --json | jget 0.id; }

begin 'an agent asks for a path, and has it after a yes'
ada_runs 'cat ~/data/table || termlings request access read ~/data "for the report"'
lacks rows out
termlings request list >out
has 'May ada read ~/data? Its reason: for the report' out
termlings request answer "$(pending)" yes >/dev/null
ada_runs 'cat ~/data/table'
has rows out
exits 1 within bob "cat $HOME/data/table" 2>err

begin 'a no grants nothing, and some things cannot be asked for'
within bob 'termlings request access keep DATABASE_URL tests' >/dev/null
termlings request answer "$(pending)" no >/dev/null
same "$(termlings allow list --json | jget '*.value')" "$(printf '~%s' /data)"
refuses 'keys, records or settings' within bob "ln -s $PWD/.termlings/.env link; termlings request access read \$PWD/link why"
refuses 'key of an app' within bob 'termlings request access keep STRIPE_API_KEY why'
refuses 'only the operator' within bob 'termlings allow keep DATABASE_URL'

begin 'the operator grants and takes back, also what does not exist yet'
termlings allow keep DATABASE_URL --agent bob >/dev/null
termlings allow write "$HOME/reports/new" >/dev/null 2>err
has 'spawn --respawn ada' err
same "$(within bob 'echo "$DATABASE_URL" >~/reports/new/note' && cat "$HOME/reports/new/note")" made-up
termlings allow keep DATABASE_URL --agent bob --remove >/dev/null
same "$(within bob 'echo "${DATABASE_URL:-none}"')" none
refuses 'has no grant' termlings allow keep DATABASE_URL --agent bob --remove

begin 'writing in the project is refused, since a checkout would not get it'
refuses 'only by landing commits' termlings allow write data
refuses 'outside the project' within bob "termlings request access write $PWD/data why"
cp .termlings/sandbox.json granted
printf '{"write": ["%s/data"]}' "$PWD" >.termlings/sandbox.json
termlings allow list >out 2>err
has 'has no effect' err
termlings allow write data --remove >/dev/null 2>err
lacks data .termlings/sandbox.json
mv granted .termlings/sandbox.json

begin 'a secret reaches only the asker, with no restart, and no commit can take it'
session=$(termlings presence ada --json | jget sessionId)
ada_runs 'termlings request env SHOP_KEY why'
echo hunter2 | termlings request answer "$(pending)" >/dev/null
ada_runs 'bash -c "echo \${SHOP_KEY#hun}"; git add -A; git grep --cached -c hunter'
has ter2 out
has 'status 1' out
status_is ada sessionId "$session"
same "$(within ada 'echo "$SHOP_KEY"')" hunter2
secrets=$(within ada 'echo "$TERMLINGS_SECRETS"')
same "$(within bob "cat $secrets 2>/dev/null || bash -c 'echo \${SHOP_KEY:-none}'")" none

begin 'a later agent of the same name inherits nothing'
termlings stop ada >/dev/null
termlings agents remove ada --force >/dev/null
agent ada
cloned ada 2>err
same "$(within ada "cat $HOME/data/table 2>/dev/null || echo \${SHOP_KEY:-none}")" none
