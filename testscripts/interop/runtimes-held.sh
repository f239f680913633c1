#!/bin/sh
# Mail waits for a turn, a dialog or a person's draft, and arrives afterwards.
. "$(dirname "$0")/lib.sh"
needs tmux

start_runtimes
# This puts text that nobody typed in Claude Code's empty composer.
export CLAUDE_CODE_ENABLE_PROMPT_SUGGESTION=1
echo '/*-approved' >>.git/info/exclude # or a reminder to land it would come as mail

in_tmux() { tmux -u -S "$SCRATCH/tmux" "$@"; }
keys() { in_tmux send-keys -t "$runtime" "$@"; }
attached() { in_tmux capture-pane -p -t "$runtime" | grep -q '[^ ]'; }
in_shell_mode() { on_screen "$runtime" '!' && grep -q '^!' "$SCRATCH/screen"; }

# stays_held TEXT sends a message, and gives the launcher time to deliver it wrongly.
stays_held() {
	exits 1 termlings message "$runtime" "$1" --wait --timeout 2s >out 2>err
	termlings inbox "$runtime" --json >out
	same "$(jget 'pending.*.text' out)" "$1"
	lacks "$1" "$MODEL/$runtime.user"
	exits 1 on_screen "$runtime" "$1"
}

arrives() {
	settled "$runtime"
	once "$1" "$MODEL/$runtime.user"
}

for runtime in claude codex; do
	agent "$runtime"
	case $runtime in
	claude) termlings spawn --agent claude -- claude --permission-mode manual ;;
	codex) termlings spawn --agent codex -- codex --ask-for-approval on-request ;;
	esac
	settled "$runtime"
	tree=$(checkout_of "$runtime" path)
	in_tmux new-session -d -s "$runtime" -x 100 -y 30 termlings attach "$runtime"
	eventually attached

	begin "$runtime: mail waits for the end of a turn"
	termlings message "$runtime" "HOLD $PWD/$runtime-released" --wait
	termlings presence wait "$runtime" --until working --timeout 1m
	stays_held 'sent during a turn'
	touch "$runtime-released"
	arrives 'sent during a turn'

	begin "$runtime: mail at a permission prompt approves nothing"
	termlings message "$runtime" "ASK touch $runtime-approved"
	termlings presence wait "$runtime" --until blocked --timeout 1m
	stays_held 'y 1 sent at a prompt'
	termlings presence "$runtime" --json >out
	same "$(jget state out)" blocked
	test ! -e "$tree/$runtime-approved"

	begin "$runtime: it arrives once a person has approved"
	keys Enter
	arrives 'y 1 sent at a prompt'
	test -e "$tree/$runtime-approved"

	begin "$runtime: or refused"
	termlings message "$runtime" "ASK touch $runtime-refused"
	termlings presence wait "$runtime" --until blocked --timeout 1m
	stays_held 'sent before a refusal'
	keys Escape
	arrives 'sent before a refusal'
	test ! -e "$tree/$runtime-refused"

	begin "$runtime: a draft holds mail, wherever its cursor is"
	keys 'half a thought'
	eventually on_screen "$runtime" 'half a thought'
	keys C-a
	stays_held 'sent over a draft'
	keys Enter
	arrives 'sent over a draft'
	same "$(grep -cx 'half a thought' "$MODEL/$runtime.user")" 1

	begin "$runtime: so does shell mode"
	keys '!'
	eventually in_shell_mode
	stays_held 'sent in shell mode'
	keys BSpace
	arrives 'sent in shell mode'

	begin "$runtime: so does the model picker"
	keys /model
	eventually on_screen "$runtime" /model
	keys Enter
	eventually on_screen "$runtime" Select
	stays_held 'sent at the picker'
	keys Escape
	arrives 'sent at the picker'

	termlings stop "$runtime"
done
