#!/bin/sh
# Listing, printing, deleting and importing sessions.
# shellcheck disable=SC2016 # Markdown and ${NAME}, as text
set -eu
. "$(dirname "$0")/lib.sh"

serve_model
asked() { jget "$1" "$MODEL/last.json"; }
ours=$HOME/.config/termlings

begin 'a list is of this folder, the latest first, and without children'
printf '```\n\033[2Jinside\n' >notes
termlings console -session first -p "$(lines 'look <b>here</b>' 'CALL read {"path":"notes"}' 'CALL delegate {"task":"hi"}' NEXT 'SAY **seen**')" >out 2>err
id=$(termlings console -p second --json | jget session_id)
(cd "$HOME" && termlings console -session away -p third) >out 2>err
same "$(termlings sessions --json | jget '*.id' | xargs)" "$id first"
termlings sessions list --all >out
has "$HOME" out

begin 'text stays text when shown and exported, also after a compaction'
termlings console -session first -p "$(lines '/compact it' 'SAY the gist')" >out 2>err
for action in show export; do
	termlings sessions $action first >out
	for text in 'Read notes' inside '**seen**' 'the gist'; do has "$text" out; done
	lacks "$(printf '\033')" out
done
same "$(grep -B1 'look <b>' out | head -n 1) $(count '````' out)" '``` 2'
termlings sessions show "${id%????}" --json >out
same "$(jget kind out | head -n 2 | xargs)" 'session message'

begin 'delete takes all or none of the names, and no open session'
refuses 'no session "nope"' termlings sessions delete first nope
refuses 'no session' termlings sessions delete ../away
background termlings console -session first -p "HOLD $SCRATCH/go" >/dev/null 2>&1
holder=$!
eventually grep -q HOLD "$MODEL/last.json"
refuses 'held by another process' termlings sessions delete first
touch "$SCRATCH/go"
wait $holder
termlings sessions delete first away >out
same "$(termlings sessions list --all --json | jget '*.id')" "$id"

begin 'import: a torn line, an unanswered call, plan mode and a folder that is only in the index'
theirs=$SCRATCH/caelis
key=my_app-6ddfec38bc8fee47
mkdir -p "$theirs/sessions/$key/old" "$theirs/sessions/$key/unused"
cat >"$theirs/sessions/$key/old/events.jsonl" <<'END'
{"Time":"2026-01-02T03:04:05Z","Message":{"Role":"user","Text":"<caelis-session-mode mode=\"plan\">hidden</caelis-session-mode>\n\nmake a plan"},"Meta":{}}
{"Time":"2026-01-02T03:04:06Z","Message":{"Role":"assistant","Text":"unseen"},"Meta":{"event_type":"notice"}}
{"Time":"2026-01-02T03:04:07Z","Message":{"Role":"assistant","ToolCalls":[{"ID":"a","Name":"READ","Args":"{"},{"ID":"b","Name":"LIST","Args":""}]}}
{"Time":"2026-01-02T03:04:08Z","Message":{"Role":"tool","ToolResponse":{"ID":"a","Name":"READ","Result":{"error":"bad","_ui_x":"unseen"}}}}
{"Time":"2026-01-02T03:0
END
echo '{"session_mode": "plan"}' >"$theirs/sessions/$key/old/state.json"
refuses 'could not be imported' termlings sessions import "$theirs"
has 'working folder is unknown' out
printf '\001%sold/no/such/my.appcaelislocal-user' "$key" >"$theirs/sessions/session_index.db"
termlings sessions import "$theirs" >out 2>err
has 'in /no/such/my.app,' out
termlings sessions import "$theirs/sessions" --cwd . >out 2>err
termlings console -session old -p 'CALL write {"path":"x","content":""}' >out 2>err
has 'plan mode' out
asked 'history.*' >history
same "$(head -n 1 history) $(count unseen history) $(count 'was interrupted' history)" 'user: make a plan 0 1'

begin 'import: keys go to their own file, and nothing is overwritten'
cat >"$theirs/caelis_config.json" <<'END'
{"default_model": "b", "permission_mode": "full_control", "providers": [
	{"alias": "a", "provider": "mimo", "model": "m", "auth": {"token": "${A_KEY}"}, "headers": {"X-Title": "t", "Api-Key": "made-up-1"}},
	{"alias": "b", "provider": "deepseek", "model": "m", "auth": {"token": "made-up-2"}},
	{"alias": "c", "provider": "deepseek", "model": "n", "auth": {"token": "made-up-3"}}]}
END
termlings sessions import "$theirs" --cwd . >out 2>err
has 'without the header Api-Key' out
lacks made-up out
lacks made-up "$ours/config.json"
lacks full_control "$ours/config.json"
has '${A_KEY}' "$ours/config.json"
same "$(jget defaultModel "$ours/config.json") $(grep -o 'made-up-.' "$ours/credentials.json")" 'openai-compatible/any made-up-2'
has 'another key is saved' out
test -n "$(find "$ours/credentials.json" -perm 600)"
find "$HOME" -type f -exec cksum {} + | sort >before
same "$(termlings sessions import "$theirs" --cwd . --json 2>err | jget '*.outcome' | sort -u)" kept
find "$HOME" -type f -exec cksum {} + | sort | cmp - before
refuses 'holds no sessions' termlings sessions import .
refuses 'usually ~/.caelis' termlings sessions import missing

test ! -e "$MODEL/rejected"
