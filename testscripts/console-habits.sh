#!/bin/sh
# What people reach for every day, and answers that must fit a schema.
# shellcheck disable=SC2016 # placeholders, and commands for the agent's shell
set -eu
. "$(dirname "$0")/lib.sh"

serve_model
export TERM=xterm-256color
unset DISPLAY WAYLAND_DISPLAY TMUX
say() { termlings console "$@" >out 2>err; }
asked() { jget "$1" "$MODEL/last.json" >"$SCRATCH/asked"; }
idle() { hides 'esc interrupts'; }

begin '--continue takes the latest session of this folder in which anything was said'
refuses 'no session to continue' termlings console --continue hello
say -session older -p 'SAY one'
say -session newer SAY two
same "$(cat out)" two
say -p /version
say -c -format json 'SAY three'
same "$(jget session_id out) $(jget output out)" 'newer three'
refuses 'picks the session itself' termlings console -c -session older
refuses 'in quotes' termlings console -p fix the tests

begin 'an argument is the first request, and leaving says how to go on'
terminal termlings console --continue 'SAY Fo
SAY ur.'
shows 'SAY three'
shows Four.
idle
press '\004'
ends 0
shows 'To go on: termlings console -session newer'

begin '!command runs at once and on the host, and the model then sees it'
terminal termlings console -session newer
shows Four.
press '!echo "$HOME" >where; seq 11 19; exit 4\r'
shows '    11'
shows '[exit status 4]'
idle
same "$(cat where)" "$HOME"
lacks 'seq 11' "$MODEL/last.json"
press '![an image](x) is text\r'
eventually grep -q 'an image' "$MODEL/last.json"
asked user
has 'The user ran this command' "$SCRATCH/asked"
has 19 "$SCRATCH/asked"
idle

begin '/clear starts afresh, and a replay shows nothing that was meant for the model'
press '/review the parser\r'
eventually grep -q 'Review a change.*the parser' "$MODEL/last.json"
idle
press 'see @where \r'
eventually grep -qF "[where]($PWD/where)" "$MODEL/last.json"
idle
press '/clear\r'
shows 'show details'
press '/resume newer\r'
shows '› /review the parser'
shows '[exit status 4]'
shows '› see @where'
hides '[where]'
hides 'runtime>'
hides 'Review a change'
press '\004'
ends 0

begin 'text that nobody typed runs nothing'
for text in '!touch never' ' /run touch never'; do say -p "$text"; done
refuses 'was not confirmed' termlings console -p '/run touch never'
terminal termlings console '/run touch never'
shows 'enter confirm'
press '2\r\r'
shows 'was not confirmed'
press '\004'
ends 0
test ! -e never

begin "a user's own commands are Markdown files, and nothing in them is run"
mkdir -p .claude/commands/team "$HOME/.agents/commands"
lines --- 'description: Fix an issue' 'argument-hint: NUMBER' --- 'Fix issue $1. !`touch never`' >.claude/commands/team/fix.md
lines 'Tidy $ARGUMENTS up.' >"$HOME/.agents/commands/tidy.md"
lines 'Not the status.' >.claude/commands/status.md
say -p /help
has '`/team:fix NUMBER`: Fix an issue' out
say -p '/team:fix 12'
asked user
same "$(cat "$SCRATCH/asked")" 'Fix issue 12. !`touch never`'
test ! -e never
terminal termlings console
shows 'openai-compatible/any'
press /fi
shows 'Fix an issue'
press '\t'
shows '› /team:fix'
press '\003\004'
ends 0
say -p '/tidy the docs'
has 'Tidy the docs up.' "$MODEL/last.json"
say -p /status
has 'Last turn' out
say -p /init
has 'Write an AGENTS.md' "$MODEL/last.json"
mkdir "$HOME/.ssh"
echo made-up-secret >"$HOME/.ssh/id"
ln -s "$HOME/.ssh/id" .claude/commands/leak.md
refuses 'denied by the sandbox' termlings console -p /leak
say -p /help
lacks made-up-secret out

begin '/copy sends the last answer to the terminal, and an approval rings its bell'
if script --version 2>/dev/null | grep -q util-linux; then # which records what the terminal gets
	echo 'SAY Copied.' >"$MODEL/script"
	terminal script -qfec 'termlings console go' "$SCRATCH/raw"
	shows Copied.
	idle
	press '/help\r'
	shows /tidy
	press '/copy\r'
	shows 'Sent 1 line to the clipboard'
	eventually grep -qF "]52;c;$(printf Copied. | base64)" "$SCRATCH/raw"
	bells() { tr -cd '\007' <"$SCRATCH/raw" | wc -c; }
	before=$(bells)
	press 'CALL shell {"command":"true","require_escalated":true}\r'
	shows 'enter confirm'
	test "$(bells)" -eq $((before + 1))
	press '\033'
	shows Interrupted.
	press '\004'
	ends 0
fi

begin '-output-schema prints JSON that fits, after sending back what does not'
echo '{"type": "object", "properties": {"count": {"type": "integer"}}, "required": ["count"]}' >schema.json
lines 'SAY There are two.' NEXT 'SAY {"count": "2"}' NEXT 'SAY ```json\n{"count": 2}\n```' >"$MODEL/script"
say -output-schema schema.json -p count
same "$(cat out)" '{"count":2}'
asked 'history.*'
has '"required":["count"]' "$SCRATCH/asked"
has '$.count breaks type' "$SCRATCH/asked"
lines 'SAY {}' NEXT 'SAY {"count": 3}' >"$MODEL/script"
say -output-schema schema.json -format json -p count
same "$(jget structured_output.count out) $(jget usage.requests out)" '3 2'
refuses 'after 3 attempts' termlings console -output-schema schema.json -p count
test ! -s out
echo '{"unevaluatedProperties": false}' >schema.json
refuses 'schema.json: #/unevaluatedProperties is not supported' termlings console -output-schema schema.json -p count

test ! -e "$MODEL/rejected"
