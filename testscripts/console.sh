#!/bin/sh
# Headless turns: input, output, failures and flags.
set -eu
. "$(dirname "$0")/lib.sh"
needs git

begin 'with no model it says how to connect one, and stores nothing'
exits 1 termlings console -input hello >out 2>err
has 'no model is connected' err
has '-model PROVIDER/NAME' err
test ! -s out
same "$(find "$HOME" -name log.jsonl)" ''

serve_model
config=$HOME/.config/termlings/config.json
asked() { jget "$1" "$MODEL/last.json"; }

begin 'a command that only looks leaves no session'
termlings console -p /status >out
has 'Last turn' out
same "$(find "$HOME" -name log.jsonl)" ''

begin 'the answer alone is printed'
termlings console -p "$(lines 'THINK hmm' 'SAY let me look' 'CALL list {}' NEXT 'SAY all clear')" >out 2>err
same "$(cat out)" 'all clear'
test ! -s err

begin 'the flag and standard input are joined, and either will do'
printf -- '-old\r\n+new\r\n' | termlings console -input 'review this' >out
same "$(asked user)" "$(lines 'review this' '' -old +new)"
echo 'SAY piped' | termlings console >out
same "$(cat out)" piped
exits 1 termlings console 2>err
has 'give a request with -input' err
terminal termlings console -input 'SAY on a terminal'
shows 'on a terminal'
ends 0

begin 'an answer cannot drive the terminal'
termlings console -p "$(printf 'SAY a\033]0;title\007b')" >out
lacks "$(printf '\033')" out

begin 'json is one object, and jsonl every event'
termlings console -format json -p 'SAY hello' >out
same "$(wc -l <out | tr -d ' ') $(jget output out) $(jget stop_reason out)" '1 hello end_turn'
same "$(jget prompt_tokens out)" "$(asked tokens)"
jget session_id out | grep -q '^s-'
termlings console -format jsonl -p "$(lines 'CALL list {}' NEXT 'SAY listed')" >out
same "$(jget type out | uniq | xargs)" 'session update result'
has '"sessionUpdate":"tool_call"' out
same "$(tail -1 out | jget output)" listed

begin 'failures exit 1, with JSON if that was asked for'
fails() {
	wanted=$1
	shift
	exits 1 termlings console -format json "$@" >out 2>err
	jget error out >cause
	has "$wanted" cause
	has "$wanted" err
}
fails 'bad request' -p 'FAIL 400 bad request'
fails 'context window' -p OVERFLOW
fails refused -p "$(lines 'SAY no' 'STOP refusal')"
fails nope -p hi -model nope/x
fails 'tool provider' -p hi -tool-providers shell_tool
same "$(jget hint out | count shell_tools -)" 1
fails 'policy provider' -p hi -policy-providers allow_all
fails 'policy provider' -p hi -policy-providers ''
fails 'permission mode' -p hi -permission-mode yolo
fails 'sandbox type' -p hi -sandbox-type docker
fails 'cannot be a name' -p hi -session ../escape
fails 'no input'

begin 'a retry is told of, and its first attempt is no part of the answer'
termlings console -p "$(lines 'SAY half' CUT 'SAY  and whole')" >out 2>err
same "$(count half out) $(count halfhalf out)" '1 0'
test -s err

begin 'budgets end a turn'
three_steps=$(lines 'CALL list {"depth":1}' NEXT 'CALL list {"depth":2}' NEXT 'SAY end')
fails 'limit of steps' -max-steps 2 -p "$three_steps"
same "$(jget usage.requests out) $(jget stop_reason out)" '2 max_turn_requests'
fails 'limit of tokens' -max-tokens 10 -p "$three_steps"
same "$(jget usage.requests out) $(jget stop_reason out)" '1 max_tokens'
same "$(termlings console -max-steps 3 -p "$three_steps")" end

begin 'providers select tools and guards'
termlings console -p hi >out
same "$(asked 'tools.*' | xargs)" 'read plan task delegate propose_plan list glob search edit write shell task_input fetch'
termlings console -p hi -tool-providers shell_tools >out
same "$(asked 'tools.*' | xargs)" 'read plan task delegate propose_plan shell task_input fetch'
termlings console -p 'CALL write {"path":"x","content":""}' -tool-providers none >out
has 'no tool named "write"' out
echo mine >notes
overwrite='CALL write {"path":"notes","content":"theirs"}'
termlings console -p "$overwrite" -policy-providers read_before_write >out
has mine notes
termlings console -p "$overwrite" -policy-providers command_guard,loop_guard >out
has theirs notes

begin 'flags never rewrite the config'
cp "$config" before
termlings console -p hi -permission-mode full_control -model openai-compatible/other -sandbox-type auto >out
same "$(asked model)" other
cmp before "$config"
termlings console -p /status -context-window 12345 >out
has 'Mode: default' out
has 'Model: openai-compatible/any' out
has 'of 12345 tokens' out

begin 'the prompt has its parts in order'
git init -q .
mkdir -p "$HOME/.agents" sub extra/linked .agents/skills/deploy sub/.claude/skills
echo part-global >"$HOME/.agents/AGENTS.md"
echo part-above >../AGENTS.md
printf '\357\273\277part-root\r\n' >AGENTS.md
echo part-sub >sub/AGENTS.md
lines --- 'description: >' '  part-project' '  skill' --- part-body >.agents/skills/deploy/SKILL.md
lines --- 'description: part-linked' --- >extra/linked/SKILL.md
ln -s "$PWD/extra/linked" sub/.claude/skills/linked
mkdir -p "$SCRATCH/skills/mine"
lines --- 'description: part-configured' --- >"$SCRATCH/skills/mine/SKILL.md"
(cd sub && termlings console -p hi -system-prompt part-fragment -skills-dirs "$SCRATCH/skills") >out
same "$(asked system | grep -o 'part-[a-z]*' | xargs)" 'part-global part-root part-sub part-fragment part-configured part-linked part-project'
asked system >instructions
has 'part-project skill' instructions
has require_escalated instructions

begin 'instructions that are a link to a key stay unread'
mkdir "$HOME/.ssh"
echo private-key >"$HOME/.ssh/id"
ln -sf "$HOME/.ssh/id" AGENTS.md
termlings console -p hi >out 2>err
lacks private-key "$MODEL/last.json"
has 'skipped instructions' err

test ! -e "$MODEL/rejected"
