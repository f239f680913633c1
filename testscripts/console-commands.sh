#!/bin/sh
# The runtime's slash commands.
set -eu
. "$(dirname "$0")/lib.sh"

serve_model
config=$HOME/.config/termlings/config.json
asked() { jget "$1" "$MODEL/last.json"; }
log_of() { find "$SCRATCH" -path "*/$1/log.jsonl"; }
say() { termlings console -session work "$@" >out 2>err; }

begin 'a fork has the whole history and its output, and the old session is untouched'
say -permission-mode full_control -p "$(lines 'RUN seq 90000' NEXT 'SAY one')"
say -p 'SAY two'
cp "$(log_of work)" before
say -input /fork -format json
fork=$(jget session_id out)
same "$(jget forked_from out)" work
termlings console -session "$fork" -p 'SAY three' >out 2>err
asked 'history.*' >history
has 'assistant: one' history
has 'assistant: two' history
saved=$(sed -n 's/.*the whole output is in \(.*\)]$/\1/p' history)
termlings console -session "$fork" -p "CALL read {\"path\":\"$saved\",\"offset\":45678,\"limit\":1}" >out 2>err
has '45678	45678' out
cmp before "$(log_of work)"

begin 'a side question sees the context and is not stored'
say -p "$(lines '/btw which?' 'SAY that one')"
same "$(cat out)" 'that one'
asked 'history.*' | grep -q 'assistant: two'
cmp before "$(log_of work)"
refuses 'needs a question' termlings console -p /btw

begin '/model saves what it is told to, and no flag'
cat >"$config" <<'END'
{"version": 1, "models": [{"alias": "a", "provider": "openai-compatible", "model": "large"},
	{"alias": "b", "provider": "openai-compatible", "model": "small", "effort": "low", "apiKey": "${B_KEY}"}]}
END
export B_KEY=made-up
cp "$config" before
say -model b -sandbox-type auto -permission-mode full_control -p /model
has 'a, b' out
refuses 'no reasoning effort' termlings console -session work -p '/model use a ultra'
refuses 'nope' termlings console -session work -p '/model del a nope'
say -p '/model del'
cmp before "$config"
say -permission-mode full_control -sandbox-type auto -p '/model use b high'
termlings console -p hi >out
same "$(asked model) $(asked effort)" 'small high'
lacks full_control "$config"
lacks sandboxType "$config"
lacks made-up "$config"
say -p '/model del b'
say -p hi
same "$(asked model)" large

begin '/sandbox saves only a type that works'
refuses 'sandbox type' termlings console -p '/sandbox jail'
say -p /sandbox
lacks sandboxType "$config"
if termlings sandbox-exec -- true; then
	say -model openai-compatible/any -p '/sandbox AUTO'
	same "$(jget sandboxType "$config")" auto
	lacks openai-compatible/any "$config"
fi

test ! -e "$MODEL/rejected"
