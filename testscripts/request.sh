#!/bin/sh
. "$(dirname "$0")/lib.sh"

agent dev
agent boss 'manage_agents: true'
ask() { as dev termlings request "$@" --json >asked.json && jget id asked.json; }
mode() { find "$1" -perm 600; }

begin 'a question is pending, then answered once, by the operator alone'
id=$(ask confirm Deploy to the shop now?)
same "$(jget question asked.json)" 'Deploy to the shop now?'
exits 2 as dev termlings request check "$id" >out
exits 2 as dev termlings request wait "$id" --timeout 50ms >out
refuses 'only the operator' as boss termlings request answer "$id" yes
refuses 'only the operator' as boss termlings request dismiss "$id"
refuses 'yes or no' termlings request answer "$id" maybe
background as dev termlings request wait "$id" >waited 2>waited.err
waiter=$!
termlings request answer "${id#req-}" Y --note 'After lunch.' >out
wait "$waiter"
same "$(cat waited) $(termlings request check "$id" 2>err)" 'yes yes'
mailed dev 'Answer: yes'
mailed dev 'After lunch.'
refuses 'already resolved' termlings request answer "$id" no
refuses 'no request' termlings request check req-nothing

begin 'a choice is by text or number, and a dismissal exits 3'
refuses '2 to 50 options' as dev termlings request choice Which? one
id=$(ask choice 'Which store?' sqlite postgres)
refuses 'none of the options' termlings request answer "$id" 3
termlings request answer "$id" 2 >out
same "$(termlings request check "$id")" postgres
id=$(ask choice 'How many?' 2 1)
echo 1 | termlings request answer "$id" >out
same "$(termlings request check "$id")" 1
id=$(ask confirm 'Buy a boat?')
termlings request dismiss "$id" Not ours to say. >out
exits 3 termlings request wait "$id" >out 2>err
mailed dev 'is dismissed: Buy a boat?'
same "$(termlings request list --json | jget '#') $(termlings request list --all --json | jget '#')" '0 4'

begin 'a secret goes to a private file and nowhere else'
id=$(ask env SHOP_KEY 'To test' https://example.invalid/keys)
same "$(ask env SHOP_KEY)" "$id"
refuses history termlings request answer "$id" hunter0
# shellcheck disable=SC2016 # a value that a shell must not expand
echo 'hunter1 $(x)' | termlings request answer "$id" --json >said 2>&1
termlings request check "$id" >>said
as dev termlings request env SHOP_KEY >>said
has 'Already set' said
secrets=$(grep -rl hunter . "$HOME")
case $secrets in "$HOME"/.local/state/termlings/agents/*/secrets/env) ;; *) fail "it is in $secrets" ;; esac
# shellcheck disable=SC2016
same "$(sh -c 'set -a; . "$0"; echo "$SHOP_KEY"' "$secrets") $(mode "$secrets")" "hunter1 \$(x) $secrets"
mailed dev 'for you alone'

begin 'on a terminal it is not shown, and Ctrl-C leaves the echo on'
id=$(ask env SHOP_KEY --replace)
terminal termlings request answer "$id"
shows hidden
press 'hun\003'
ends 1
terminal termlings request answer "$id"
shows hidden
press 'hunter2\rhunter3\r'
ends 1
terminal termlings request answer "$id"
shows hidden
press 'hunter4x\177\r'
ends 0
lacks hunter "$TERMINAL/screen"
grep -qx SHOP_KEY=hunter4 "$secrets"

begin "an app's key goes to the workspace, whatever was asked"
id=$(ask env STRIPE_API_KEY --scope project)
echo hunter5 | termlings request answer "$id" >out
same "$(grep -rl hunter5 .) $(mode .termlings/.env)" './.termlings/.env .termlings/.env'
mailed dev 'kept from agents'
ask env SHARED --internal >out
same "$(jget envScope asked.json)" agent

begin 'bad and steering names are refused, also in a record that another wrote'
refuses 'cannot name a variable' as dev termlings request env 'NOT A NAME'
for name in PATH LD_PRELOAD TERMLINGS_EXEC_PATH https_proxy STRIPE_BASE_URL; do
	refuses 'steers programs' as dev termlings request env $name --scope termlings
done
echo '{"type": "env", "status": "pending", "varName": "9x"}' >.termlings/store/requests/req-old.json
echo value | refuses 'cannot name a variable' termlings request answer req-old
exits 2 termlings request check req-old >out

id=$(ask env LATER)

begin 'a damaged request is named, and the others are still listed'
echo '{' >.termlings/store/requests/req-old.json
termlings request list >out 2>err
has "$id" out
has req-old.json:1 err
refuses req-old.json:1 termlings request dismiss req-old
