#!/bin/sh
# Sessions across processes, crashes and signals.
set -eu
. "$(dirname "$0")/lib.sh"
needs ps

serve_model
asked() { jget "$1" "$MODEL/last.json"; }
log_of() { find "$SCRATCH" -path "*/$1/log.jsonl"; }
run() { termlings console -permission-mode full_control "$@"; }

begin 'a name starts a session and then continues it, with the same prefix'
termlings console -session work -p 'SAY one' >out 2>err
has 'started session work' err
asked body.tools >tools
asked system >instructions
termlings console -session work -p 'SAY two' -format json >out 2>err
has 'continuing session work' err
same "$(jget resumed out) $(jget session_id out)" 'true work'
same "$(asked 'history.*')" "$(lines 'user: SAY one' 'assistant: one' 'user: SAY two')"
asked system | cmp - instructions
asked body.tools | cmp - tools

begin 'names belong to a folder and a store, and ids may be shortened'
mkdir other
(cd other && termlings console -session work -p hi) >out 2>err
has 'started session' err
termlings console -session work -store-dir "$SCRATCH/store" -p hi >out 2>err
has 'started session' err
test -s "$SCRATCH"/store/*/work/log.jsonl
id=$(termlings console -p hi --json | jget session_id)
same "$(termlings console -session "${id%????}" -p hi --json 2>err | jget session_id)" "$id"
exits 1 termlings console -session s-0123456789ab -p hi 2>err
has 'no session "s-0123456789ab"' err

begin 'full control is not inherited, plan mode is, and the model is told'
run -session modes -p hi >out 2>err
termlings console -session modes -p hi >out 2>err
asked user | grep -q 'Commands run in a sandbox'
termlings console -session modes -permission-mode plan -p hi >out 2>err
termlings console -session modes -p 'CALL write {"path":"x","content":""}' >out 2>err
has 'plan mode' out
test ! -e x

begin 'what was read is remembered'
echo old >file
termlings console -session reader -p 'CALL read {"path":"file"}' >out 2>err
termlings console -session reader -p 'CALL edit {"path":"file","old":"old","new":"new"}' >out 2>err
has new file

begin 'a torn last line costs only itself, twice over'
for answer in three four; do
	printf '{"kind":"message","message":{"ro' >>"$(log_of modes)"
	termlings console -session modes -p "SAY $answer" >out 2>err
	has 'skipped a damaged line' err
done
asked 'history.*' | grep -q 'assistant: three'

begin 'a session has one writer, and kill -9 in the second of three calls loses nothing'
# shellcheck disable=SC2016 # for the agent's shell
calls=$(lines 'RUN echo first-done' 'RUN echo $$ >shell.pid; ps -o ppid= -p $PPID >acp.pid; exec sleep 600' 'RUN touch third')
termlings console -permission-mode full_control -session crash -format json -p "$calls" >crashed 2>err &
console=$!
eventually test -s acp.pid
exits 1 run -session crash -p intruder 2>err
has 'held by another process' err
kill -9 "$(tr -d ' ' <acp.pid)"
exits 1 wait $console
jget error crashed | grep -q 'status 137'
eventually gone "$(cat shell.pid)"
run -session crash -p 'SAY back' >out 2>err
asked 'history.*' >history
same "$(count 'tool: first-done' history) $(count 'was interrupted' history) $(count intruder history)" '1 2 0'
test ! -e third
has '"state":"interrupted"' "$(log_of crash)"

begin 'a signal cancels the turn and its command'
rm shell.pid acp.pid
termlings console -permission-mode full_control -session signal -format json -p "$calls" >out 2>err &
console=$!
eventually test -s acp.pid
kill $console
exits 1 wait $console
same "$(jget stop_reason out)" cancelled
gone "$(cat shell.pid)"
test ! -e third

begin 'killing the console leaves no process'
rm shell.pid acp.pid
termlings console -permission-mode full_control -session signal -p "$calls" >out 2>err &
console=$!
eventually test -s acp.pid
kill -9 $console
eventually gone "$(tr -d ' ' <acp.pid)"
eventually gone "$(cat shell.pid)"
run -session signal -p hi >out 2>err

begin 'a log cut at any line gives a valid request'
log=$(log_of crash)
cp "$log" whole
for kept in $(seq "$(wc -l <whole)"); do
	head -n "$kept" whole >"$log"
	same "$(run -session crash -p 'SAY fine' 2>err)" fine
done

begin 'a session with reasoning, calls and an image moves between all the providers'
printf GIF89a.. >picture
url=$(cat "$MODEL/url")
export ANTHROPIC_BASE_URL="$url" GEMINI_BASE_URL="$url"
for model in anthropic/large gemini/large openai/large openai-compatible/large anthropic/large; do
	script=$(lines 'THINK hmm' 'CALL read {"path":"picture"}' 'CALL plan {"entries":[]}' NEXT "SAY by $model")
	same "$(termlings console -session wires -model $model -p "$script" 2>err)" "by $model"
done
same "$(jget wire "$MODEL/requests.jsonl" | sort -u | xargs) $(asked images)" 'anthropic chat gemini responses 5'

test ! -e "$MODEL/rejected"
