#!/bin/sh
# What a launcher relies on in the console of a teammate.
# shellcheck disable=SC2016 # for the agent's shell
set -eu
. "$(dirname "$0")/lib.sh"
needs script

serve_model -quirks vllm
export TERM=xterm-256color
mail() { press "\033[200~[termlings mail $1 from Bob]\n$2\n[end of mail]\033[201~"; }
states() { grep -ao '7501;state=[a-z]*' "$SCRATCH/raw" | cut -d= -f2 | xargs; }
states_are() { [ "$(states)" = "$1" ]; }
log() { cat "$HOME"/.local/state/termlings/sessions/*/*/log.jsonl; }
logged() { log | grep -qF -- "$1"; }
console='termlings console -teammate -ui tui -permission-mode full_control'
if script -V >/dev/null 2>&1; then # util-linux's
	terminal script -qfc "$console" "$SCRATCH/raw"
else
	# shellcheck disable=SC2086 # the words of a command
	terminal script -qF "$SCRATCH/raw" $console
fi
eventually states_are idle

begin 'mail that comes while the model writes reaches it at the next step of that turn'
mail a "HOLD $SCRATCH/go\nCALL list {}"
eventually states_are 'idle working'
mail b 'Mind the @plums.'
eventually logged '"kind":"queued"'
touch "$SCRATCH/go"
eventually states_are 'idle working done'
has 'Mind the @plums.' "$MODEL/last.json"
same "$(log | grep -c '"state":"completed"')" 1

begin "kitty's Esc interrupts, and the state is then idle"
mail c "SAY thinking\nHOLD $SCRATCH/never"
eventually states_are 'idle working done working'
press '\033[27u'
eventually states_are 'idle working done working idle'
shows Interrupted.

begin 'behind the proxy, with a stand-in key, it learns the window from the service'
needs_sandbox auto
agent ada
OPENAI_API_KEY=made-up termlings spawn --agent ada -- builtin --model openai-compatible/small >out
termlings message ada 'RUN echo "in ${TERMLINGS_SANDBOX:+a sandbox}"' >/dev/null
eventually grep -q 'in a sandbox' "$MODEL/last.json"
termlings presence wait ada --until idle --timeout 60s >/dev/null
terminal termlings attach ada
shows sandboxed
press '/status\r'
shows 'of 32000 tokens'
