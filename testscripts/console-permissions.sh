#!/bin/sh
# Rules that spare the user a question, and plan mode.
# shellcheck disable=SC2016 # for the agent's shell
set -eu
TMPDIR=/var/tmp # a sandbox has a /tmp of its own
. "$(dirname "$0")/lib.sh"
needs git
needs_sandbox bwrap

serve_model
export TERM=xterm-256color
git init -q .
outside=$SCRATCH/outside
mkdir "$outside" sub
send() { press "\033[200~$1\033[201~\r"; }
on_host() { printf 'CALL shell {"command":"%s","require_escalated":true}' "$1"; }
say() { termlings console "$@" >out 2>err; }
# choose NUMBER answers the approval, and waits for the end of the turn.
choose() {
	shows 'enter confirm'
	press "$1\r"
	hides 'Approve?'
	hides 'esc interrupts'
}

begin 'an approval offers a prefix, for the session or the project'
terminal termlings console -session first
resize 100 40
shows bwrap
send "$(on_host "touch $outside/a")"
shows '2 Always allow "touch …" in this session'
choose 2
send "$(on_host "touch $outside/b && mkdir $outside/c")"
shows '5 Always allow "mkdir …" in this project'
choose 5
test -e "$outside/b" && test -d "$outside/c"
press '/permissions\r'
shows '1. Allow mkdir … (this project)'
shows '2. Allow touch … (this session)'
press '\004'
ends 0
same "$(git status --porcelain)" ''

begin "a session's rule lasts in it and its forks, and a project's in every session there"
say -session first -p "$(on_host "touch $outside/resumed")"
say -session first -p /fork -format json
say -session "$(jget session_id out)" -p "$(on_host "touch $outside/forked")"
(cd sub && say -p "$(lines "$(on_host "touch $outside/never")" "$(on_host "mkdir $outside/below")")")
(cd "$outside" && termlings console -p "$(on_host "mkdir $outside/never")" 2>&1) | grep -q 'refused, as nobody'
same "$(cd "$outside" && echo *)" 'a b below c forked resumed'

begin 'a compound command is allowed only if each part is'
never=$outside/never
for command in "mkdir -p x; touch $never" "mkdir -p x | touch $never" "mkdir -p x\\ntouch $never" "mkdir -p \$(touch $never)" "mkdir -p x >$never" \
	"mkdir -p x & touch $never" "mkdirs $never" "PATH=. mkdir $never" "cd $outside && mkdir never"; do
	say -p "$(on_host "$command")"
	has 'refused, as nobody' err
done
say -p "CALL shell {\"command\":\"mkdir never\",\"workdir\":\"$outside\",\"require_escalated\":true}"
has 'refused, as nobody' err
test ! -e "$never"
say -p "$(on_host "mkdir $outside/d && mkdir '$outside/e; f' 2>&1")"
test -d "$outside/e; f"

begin 'no rule lifts the guard, or plan mode'
echo '/permissions allow git reset' | say -ui line
has '2. Allow `git reset …` (this project)' out
say -p "$(on_host 'git reset --hard')"
has 'refused, as nobody' err
say -permission-mode plan -p "$(on_host "mkdir $never")"
has 'plan mode' out
test ! -e "$never"

begin 'neither the agent nor a single turn can make a rule, and a damaged file grants nothing'
rules=$(find "$HOME/.config/termlings/permissions" -name '*.json')
cp "$rules" "$SCRATCH/before"
say -p "$(lines "RUN echo ran; echo {} >$rules" "CALL write {\"path\":\"$rules\",\"content\":\"{}\"}")"
has ran out
refuses 'was not confirmed' termlings console -p '/permissions allow touch'
echo '/permissions allow a; b' | say -ui line
has 'not the start of one plain command' out
cmp "$rules" "$SCRATCH/before"
echo '{"allow": [{"prefix": "mkdir"}' >"$rules"
say -p "$(on_host "mkdir $never")"
has 'its rules are not used' err
test ! -e "$never"
cp "$SCRATCH/before" "$rules"

begin '/permissions removes a rule'
refuses 'no rule "3"' termlings console -p '/permissions remove 1 3'
say -p '/permissions remove 1'
has 'Removed `mkdir …`' out
say -p "$(on_host "mkdir $never")"
has 'refused, as nobody' err

begin 'plan mode runs commands, which can change nothing and reach nothing'
echo seen >note
port=${OPENAI_BASE_URL##*:}
try="RUN cat note; git status -s note; echo x >note; git add note; (exec 3<>/dev/tcp/127.0.0.1/${port%/v1}) && echo reached"
for type in bwrap landlock; do
	termlings sandbox-exec --type $type -- true 2>/dev/null || continue
	say -policy-providers none -sandbox-type $type -permission-mode plan -p "$try"
	has seen out
	has '?? note' out
	lacks reached out
	same "$(cat note) $(git ls-files)" 'seen '
done
say -policy-providers none -permission-mode full_control -p "$try"
has reached out
same "$(cat note) $(git ls-files)" 'x note'

begin 'a plan can be sent back, and once approved is carried out'
propose() { printf 'CALL propose_plan {"plan":"## The %s plan\\n- **Write** it"}' "$1"; }
say -permission-mode plan -p "$(lines "$(propose first)" 'CALL write {"path":"made","content":""}')"
has 'not approved' out
test ! -e made
terminal termlings console -permission-mode plan
shows '· plan'
lines "$(propose first)" NEXT "$(propose second)" NEXT 'CALL write {"path":"made","content":""}' NEXT 'SAY Built.' >"$MODEL/script"
send 'build it'
shows '• Write it'
shows 'enter confirm'
same "$(count '• Write it' "$TERMINAL/screen")" 1
press '2\rsmaller\r'
shows 'The second plan'
has 'not approved: smaller' "$MODEL/last.json"
shows '1 Approve and go, in the mode default'
choose 1
shows Built.
shows '· default'
hides 'Carry it out'
test -e made
press '\004'
ends 0

rm "$MODEL/script"

begin "no sandbox or approval shows an MCP server's tokens"
mkdir -p "$HOME/.config/termlings/mcp-logins"
login=$HOME/.config/termlings/mcp-logins/a.json
echo '{"accessToken": "made-up-token"}' >"$login"
say -read "$HOME" -p "$(lines "RUN echo ran; cat $login" "CALL read {\"path\":\"$login\"}")"
has ran out
lacks made-up-token out
lacks 'nobody is here' err

test ! -e "$MODEL/rejected"
