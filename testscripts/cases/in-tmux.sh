# shellcheck shell=sh
# Gives the cases in this folder a real tmux in place of our own screen model.

needs tmux
export LC_ALL=C.UTF-8
mux() { tmux -u -f /dev/null -S "$SCRATCH/tmux" "$@"; }
on_pane() { mux capture-pane -p -t "$PANE" >"$SCRATCH/screen" && grep -qF -- "$1" "$SCRATCH/screen"; }
off_pane() { ! on_pane "$1"; }

terminal() {
	rm -f "$SCRATCH/status"
	# shellcheck disable=SC2016 # for the inner shell
	PANE=$(mux new-session -d -P -F '#{pane_id}' -x 80 -y 24 env -u OPENAI_BASE_URL \
		sh -c 'stty -g >"$0.before"; "$@"; status=$?; stty -g >"$0.after"; echo $status >"$0"; exec cat' "$SCRATCH/status" "$@")
	ends_with_script "$(mux display -p '#{pid}')"
}
# shellcheck disable=SC2046 # one byte a word
press() { mux send-keys -t "$PANE" -H $(printf '%b' "$1" | od -An -v -tx1); }
shows() { (eventually on_pane "$1") || fail "$(cat "$SCRATCH/screen")"; }
hides() { (eventually off_pane "$1") || fail "$(cat "$SCRATCH/screen")"; }
resize() { mux resize-window -t "$PANE" -x "$1" -y "$2"; }
restored() { [ "$(mux display -p -t "$PANE" '#{alternate_on} #{cursor_flag} #{mouse_any_flag} #{wrap_flag}')" = '0 1 0 1' ]; }
ends() {
	eventually test -s "$SCRATCH/status"
	same "$(cat "$SCRATCH/status")" "$1"
	cmp "$SCRATCH/status.before" "$SCRATCH/status.after"
	eventually restored
}
