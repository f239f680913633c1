#!/bin/sh
. "$(dirname "$0")/lib.sh"

agent ada 'dna: 0c41a7e'
agent noisy
agent old 'dna: 11b93d2'
store=.termlings/store
flag_file() { echo "$store/presence/$(termlings presence "$1" --json | jget sessionId).typing.json"; }
flag_is() { [ "$(jget typing "$(flag_file "$1")")" = "$2" ]; }

begin 'a line for each agent, offline until started'
termlings presence --json >out
same "$(jget online out | tr '\n' ' ')" 'false false false '
same "$(count '"why":"not started"' out)" 3

begin '--watch streams each change, for as long as it has a reader'
termlings presence --watch | head -n 1 >out
background termlings presence --watch --json >changes
eventually grep -q '"old"' changes
# shellcheck disable=SC2016 # for the agent's shell
termlings spawn --quiet --agent ada -- sh -c 'while read -r line; do [ "$line" != reply ] || termlings message owner done; done'
termlings spawn --quiet --agent noisy -- sh -c 'trap "echo repaint" WINCH; while :; do echo tick; sleep 0.1; done'
eventually grep -q '"agent":"ada".*"online":true' changes

begin 'keys set the flag, which is rewritten in place and clears by itself'
same "$(jget source "$(flag_file ada)")" terminal
flag_is ada false
ln "$(flag_file ada)" same-file
terminal termlings attach ada
press 'hi\r'
eventually grep -q '"typing":true' changes
eventually flag_is ada false
cmp same-file "$(flag_file ada)"

begin 'output alone, all this while, has not set it'
exits 1 grep -q '"agent":"noisy".*"typing":true' changes
flag_is noisy false

begin 'mail sets it, and sending a message clears it'
termlings message ada --wait hello >/dev/null
flag_is ada true
press 'reply\r'
shows 'sent to human:default'
flag_is ada false

begin 'deleted files come back'
rm -r "$store/sessions" "$store/presence" "$store/launchers" 2>err || has 'not empty' err # they can come back that soon
termlings presence wait ada --until online --timeout 60 >/dev/null
eventually test -s "$(flag_file ada)"
termlings stop ada >/dev/null
eventually grep -q '"agent":"ada".*"why":"stopped"' changes

begin 'a session of Termlings 0.3.19 counts by its DNA, until it is stale'
now=$(date +%s)
old_session() { echo "{\"sessionId\":\"tl-0000beef\",\"dna\":\"11b93d2\",\"lastSeenAt\":${1}000}" >"$store/sessions/tl-0000beef.json"; }
old_flag() { echo "{\"typing\":true,\"source\":\"terminal\",\"updatedAt\":${1}000}" >"$store/presence/tl-0000beef.typing.json"; }
old_session "$now"
old_flag $((now - 13))
status_is old online true
status_is old typing false
old_flag "$now"
status_is old typing true
termlings message old hi >/dev/null
status_is old typing false
old_session $((now - 36))
status_is old online false
test ! -e "$store/sessions/tl-0000beef.json"

begin 'wait refuses what can never happen'
exits 1 termlings presence wait nobody 2>err
exits 1 termlings presence wait ada --until idel 2>err
has 'did you mean "idle"' err

begin 'a runtime whose context is still to be typed is not idle'
agent slow
ln -s "$(command -v puppet)" codex
PUPPET_DEAF=9 termlings spawn --quiet --no-sandbox --agent slow -- ./codex -p own 2>err
exits 1 termlings presence wait slow --until idle --timeout 300ms 2>err
has 'has mail waiting' err
