#!/bin/sh
# Claude Code reaches the team with nothing but a key, and with its own sandbox on.
# shellcheck disable=SC2016 # commands in single quotes are for the agent's shell
. "$(dirname "$0")/lib.sh"
needs claude
needs_sandbox bwrap

repository ada
start_model
export ANTHROPIC_BASE_URL="$MODEL_URL" ANTHROPIC_API_KEY=made-up-key

# answers WORD ARGUMENT... starts ada and has it write to the operator.
answers() {
	word=$1
	shift
	termlings spawn --new --agent ada "$@" >out 2>err
	lacks 'set up' err
	settled ada
	tell ada "RUN echo $word-\$((6*7)) | termlings message human:default -"
	termlings conversation ada >out
	has "$word-42" out
}
asking='claude --permission-mode manual --allowedTools Bash'

begin 'with a home directory that it has never run in, as in CI'
answers sandboxed -- claude
has 'claude made-up-key ' "$MODEL/tally"
test ! -e "$HOME/.claude.json"

begin 'and on the host'
: >"$MODEL/tally"
# shellcheck disable=SC2086 # its words
answers hosted --no-sandbox -- $asking
has 'claude made-up-key ' "$MODEL/tally"
termlings stop --all >out

begin "with Claude Code's own sandbox on"
command -v socat >/dev/null || { echo 'that needs socat'; exit 0; }
unset ANTHROPIC_API_KEY
configure_claude
echo '{"sandbox": {"enabled": true, "allowUnsandboxedCommands": false}}' >"$HOME/.claude/settings.json"
answers whole -- claude
# shellcheck disable=SC2086 # its words
answers shared --checkout shared -- $asking

begin 'on the host that stays on'
# shellcheck disable=SC2086 # its words
answers inner --checkout shared --no-sandbox -- $asking
tell ada 'RUN echo inner=$SANDBOX_RUNTIME'
has inner=1 "$MODEL/claude.results"
again_as_user
