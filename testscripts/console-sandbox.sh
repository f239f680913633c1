#!/bin/sh
# What a headless agent can and cannot do in each permission mode.
# shellcheck disable=SC2016 # commands are for the agent's shell
set -eu
TMPDIR=/var/tmp # a sandbox has a /tmp of its own
. "$(dirname "$0")/lib.sh"
needs git

needs_sandbox bwrap
serve_model
agent_does() { termlings console -p "$(lines "$@")" >out 2>err; }
git init -q .
outside=$SCRATCH/outside
mkdir "$outside"

begin 'a job that reads, edits, tests and commits'
lines 'add() { echo $(($1 - $2)); }' >sum.sh
lines '. ./sum.sh' 'test "$(add 2 3)" = 5 || { echo wrong sum; exit 3; }' >test.sh
lines out err >.gitignore
git add . && git commit -qm first
agent_does 'CALL plan {"entries":[{"content":"fix add","status":"in_progress"}]}' 'RUN sh test.sh' NEXT \
	'CALL search {"pattern":"add\\(\\)"}' 'CALL read {"path":"sum.sh"}' NEXT \
	'CALL edit {"path":"sum.sh","old":"$1 - $2","new":"$1 + $2"}' NEXT \
	'RUN sh test.sh && git commit -qam fixed && echo passed' NEXT 'SAY {results}'
same "$(cat out)" passed
same "$(git log -1 --format=%s)" fixed
jget 'history.*' "$MODEL/last.json" >history
has '[exit status 3]' history
has 'sum.sh:1:add()' history

begin 'the model cannot pick the boundary'
ln -s "$outside/through-link" dangling
agent_does "CALL shell {\"command\":\"pwd; touch by-workdir\",\"workdir\":\"$outside\"}" \
	'CALL write {"path":".git/hooks/pre-commit","content":"x"}' 'CALL write {"path":"dangling","content":"x"}' \
	'CALL write {"path":"../outside/direct","content":"x"}'
same "$(ls "$outside")" ''
test ! -e .git/hooks/pre-commit
has 'if the sandbox is the cause' out
same "$(count 'refused, as nobody' err)" 3

begin 'no first word skips approval, and a refusal does not end the turn'
for command in "cat sum.sh >$outside/x" "env touch $outside/x"; do
	agent_does "CALL shell {\"command\":\"$command\",\"require_escalated\":true}" NEXT 'SAY went on: {results}'
	has 'went on: ' out
	has unattended out
done
same "$(ls "$outside")" ''

begin 'keys reach neither commands nor file tools, and .env is not loaded'
mkdir "$HOME/.ssh"
echo secret-1 >"$HOME/.ssh/id"
echo FROM_DOTENV=secret-2 >.env
export ANTHROPIC_API_KEY=secret-3 OPENAI_API_KEY=secret-4
agent_does 'RUN env; cat ~/.ssh/id' 'CALL read {"path":"~/.ssh/id"}' 'CALL search {"pattern":"secret","path":"~/.ssh/id"}' \
	'CALL search {"pattern":"secret","path":"~"}' 'CALL edit {"path":"~/.ssh/id","old":"s","new":"t"}'
has PATH= out
lacks secret- out
termlings console -permission-mode full_control -p "RUN env; touch $outside/free" >out
lacks secret- out
rm "$outside/free"

begin 'a read outside needs approval, or a grant in the config or a flag'
echo granted >"$outside/note"
agent_does "CALL read {\"path\":\"$outside/note\"}"
has 'needed approval' out
lacks granted out
termlings console --read "$outside" -p "$(lines "CALL read {\"path\":\"$outside/note\"}" "RUN cat $outside/note")" >out
same "$(count granted out)" 2
config=$HOME/.config/termlings/config.json
echo "{\"defaultModel\": \"openai-compatible/any\", \"sandbox\": {\"read\": [\"$outside\"], \"keep\": [\"WANTED\"]}}" >"$config"
WANTED=kept agent_does "RUN cat $outside/note; echo \$WANTED"
same "$(count granted out) $(count kept out)" '1 1'
echo '{"defaultModel": "openai-compatible/any", "sandbox": {"hid": []}}' >"$config"
refuses 'did you mean "hide"' termlings console -p hello
echo '{"defaultModel": "openai-compatible/any"}' >"$config"
rm "$outside/note"

begin 'commands and file tools share a temporary folder, which ends with the session'
agent_does 'CALL write {"path":"/tmp/note","content":"shared"}' 'RUN cat /tmp/note'
has shared out
test ! -e "$(sed -n 's/.*Created \([^ ]*\) .*/\1/p' out)"

begin 'long output keeps both ends, and the rest can be read'
termlings console -session long -p 'RUN seq 20000' >out 2>err
same "$(head -1 out) $(tail -1 out)" 'done: 1 20000'
whole=$(sed -n 's/.*the whole output is in \(.*\)]$/\1/p' out)
termlings console -session long -p "$(lines "CALL read {\"path\":\"$whole\",\"offset\":9000,\"limit\":1}" "RUN wc -l <$whole")" >out 2>err
has "$(printf '9000\t9000')" out
same "$(tail -1 out)" 20000

begin 'a background job and a timeout both return'
agent_does 'RUN sleep 600 & echo ok' 'CALL shell {"command":"echo partial; sleep 600","timeout_seconds":1}'
has ok out
has partial out
has 'timeout of 1 second' out

begin 'plan mode changes nothing, and the guard asks, under full control for all but a reset'
termlings console -permission-mode plan -p "$(lines 'RUN touch made' 'CALL write {"path":"made","content":""}' 'CALL read {"path":"sum.sh"}')" >out
test ! -e made
has 'add()' out
echo unsaved >>sum.sh
termlings console -permission-mode full_control -p 'RUN git -C . reset --hard' >out
lacks unsaved sum.sh
git branch kept
git init -q --bare "$outside/remote"
termlings console -permission-mode full_control -p "$(lines "RUN git push -q $outside/remote kept" "RUN git reset --hard; git push -f $outside/remote kept:other")" >out 2>err
has 'refused, as nobody is here to approve it: git reset' err
same "$(git -C "$outside/remote" branch)" '  kept'
rm -r "$outside/remote"
echo unsaved >>sum.sh
agent_does 'RUN git reset --hard'
has 'needed approval' out
has unsaved sum.sh

begin 'a repeated command is a loop, though its output is long'
for _ in 1 2 3 4 5 6; do lines 'RUN seq 20000' NEXT; done >"$MODEL/script"
exits 1 agent_does count
rm "$MODEL/script"
has 'stopped a loop' err

begin 'polling is none, and commands are not told that this is CI'
unset CI # which would be passed on
agent_does "$(for _ in 1 2 3 4 5 6 7; do lines 'RUN sleep 0; echo "pending ${CI:-}."' NEXT; done)" 'SAY {results}'
same "$(cat out)" 'pending .'

begin "the model is told that the user's /tmp is not the sandbox's"
log=$(mktemp /tmp/termlings-test.XXXXXX)
agent_does "CALL read {\"path\":\"$log\"}" "RUN cat $log"
rm "$log"
has 'needed approval' out
has '/tmp of its own' out

begin 'with no usable sandbox there is a warning, and each command needs approval'
mkdir "$SCRATCH/broken"
lines '#!/bin/sh' 'echo "bwrap: no permission to create a namespace" >&2; exit 1' >"$SCRATCH/broken/bwrap"
chmod +x "$SCRATCH/broken/bwrap"
PATH=$SCRATCH/broken:$PATH termlings console -sandbox-type bwrap -p "$(lines 'RUN touch made' 'RUN ls')" >out 2>err
same "$(count 'no usable sandbox' err) $(count 'refused, as nobody' err)" '1 2'
test ! -e made

begin "in an agent's sandbox it neither nests another nor offers the host"
TERMLINGS_SANDBOX=bwrap PATH=$SCRATCH/broken:$PATH termlings console -sandbox-type bwrap \
	-p "$(lines 'RUN touch made' 'CALL shell {"command":"touch escalated","require_escalated":true}')" >out 2>err
test -e made
test ! -e escalated
test ! -s err

test ! -e "$MODEL/rejected"
