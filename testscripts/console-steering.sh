#!/bin/sh
# What the user can do while the agent works, and with work in the background.
# shellcheck disable=SC2016 # for the agent's shell
set -eu
. "$(dirname "$0")/lib.sh"
needs_sandbox bwrap

serve_model
export TERM=xterm-256color
send() { press "\033[200~$1\033[201~\r"; }
idle() { hides 'esc interrupts'; }
# wait_for FILE is a command that ends once the file exists.
wait_for() { echo "until test -e $1; do sleep 0.05; done"; }
in_background() { send "CALL shell {\"command\":\"$1\",\"wait_seconds\":0}\nNEXT\nSAY Star\nSAY ted $2."; shows "Started $2."; idle; }

terminal termlings console
resize 100 50
shows bwrap

begin 'a correction that is typed before Esc reaches the model, once'
send "RUN $(wait_for never)"
shows '● $ until'
send 'SAY Corr\nSAY ected.'
eventually grep -rq 'SAY ected' "$HOME/.local/state/termlings/sessions"
press '\033'
shows Interrupted.
shows Corrected.
idle
jget 'history.*' "$MODEL/last.json" >out
same "$(count 'SAY ected' out) $(count 'SAY ected' "$TERMINAL/screen")" '1 1'

begin 'commands that need no turn are answered during one, and hold nothing up'
send "RUN $(wait_for first)"
shows '● $ until test -e first'
press '/status\r'
shows 'Last turn: running'
press '/mode plan\r'
shows '· plan'
press '/mode default\r'
shows '· default'
send 'SAY Stee\nSAY red.'
eventually grep -rq 'SAY red' "$HOME/.local/state/termlings/sessions"
touch first
shows Steered.
idle

begin 'a task shows as running, then as failed, and with nothing that is meant for the model'
press '/new\r'
shows 'show details'
in_background "echo build-\$((1+1)); touch printed; $(wait_for second); exit 3" one
shows '● $ echo build'
shows '· 1 task'
hides 'task tool'
eventually test -e printed
press '/tasks t1\r'
shows '    build-2'
touch second
shows '✗ $ echo build'
shows 'task t1: failed, exit status 3'
shows 'Task t1 failed'
hides '· 1 task'

begin '/tasks lists and stops'
in_background "$(wait_for never)" two
press '/tasks\r'
shows "t2: $(wait_for never) (running)"
press '/tasks stop t9\r'
shows 'there is no task "t9"'
press '/tasks stop t2\r'
shows 'Stopped t2.'
hides '· 1 task'

begin 'a task outlasts /fork and /new, and its end is told'
in_background "$(wait_for third); touch survived" three
press '/fork\r'
shows 'Still running in the session before: 1 task'
press '/new\r'
hides Forked
shows '· 1 task'
touch third
eventually test -e survived
shows 'Task t3 is done.'
hides '· 1 task'

begin 'quitting warns of a task'
in_background "$(wait_for never)" four
press '\004'
shows 'Quitting ends 1 running task'
test ! -e "$TERMINAL/status"
press '\004'
ends 0

begin 'a destructive command can be approved'
git init -q .
git commit -q --allow-empty -m one
git commit -q --allow-empty -m two
terminal termlings console
shows bwrap
send 'RUN git reset --hard HEAD~1'
shows 'This is destructive'
shows 'enter confirm'
same "$(git log -1 --format=%s)" two
press '1\r'
shows 'HEAD is now'
same "$(git log -1 --format=%s)" one
idle
press '\004'
ends 0

begin 'a default model that cannot be used leaves the saved ones to choose from'
echo "{\"defaultModel\": \"openai-compatible/small\", \"models\": [{\"alias\": \"local\", \"provider\": \"openai-compatible\", \"model\": \"large\", \"baseUrl\": \"$OPENAI_BASE_URL\"}]}" \
	>"$HOME/.config/termlings/config.json"
terminal env -u OPENAI_BASE_URL termlings console
shows bwrap
press '/model\r'
shows 'Choose a model'
shows '  local'
press '\033'
hides 'Choose a model'
press '\004'
ends 0

test ! -e "$MODEL/rejected"
