#!/bin/sh
# The screen model against tmux, on made-up streams and on a recording of vim.
set -eu
. "$(dirname "$0")/lib.sh"
needs tmux vim

export LC_ALL=C.UTF-8
terminal() { tmux -u -f /dev/null -S "$SCRATCH/tmux" "$@"; }
model() { screentext -cols 40 -rows 10 "$@"; }
pane() { terminal display -p -t "$1" "$2"; }
finished() { [ "$(pane "$1" '#{pane_title}')" = finished ]; }
modes='#{alternate_on} #{cursor_flag} #{insert_flag} #{keypad_flag} #{keypad_cursor_flag} #{mouse_any_flag} #{mouse_all_flag}
#{mouse_sgr_flag} #{origin_flag} #{wrap_flag} #{scroll_region_upper} #{scroll_region_lower} #{pane_tabs}'

terminal new-session -d -s blank -x 40 -y 10 cat
ends_with_script "$(pane blank '#{pid}')"

# play FILE shows a file in a session of the same name.
play() {
	terminal new-session -d -s "$1" -x 40 -y 10 "stty raw -echo; cat $1; printf '\\033]2;finished\\007'; exec cat >/dev/null"
	eventually finished "$1"
}

# look SESSION prints its cells with their styles, its cursor and its modes.
look() {
	terminal capture-pane -p -e -t "$1"
	pane "$1" "#{cursor_x},#{cursor_y} $modes"
}

# compare FILE checks the model's text, cursor, forwarding, repaint and undo.
compare() {
	play "$1"
	same "$(model <"$1")" "$(terminal capture-pane -p -t "$1")"
	same "$(model -show cursor <"$1")" "$(pane "$1" '#{cursor_x},#{cursor_y}')"
	for form in forward repaint; do
		model -show $form <"$1" >"$1-$form"
		play "$1-$form"
		same "$(look "$1-$form")" "$(look "$1")"
	done
	cp "$1" "$1-undo"
	model -show undo <"$1" >>"$1-undo"
	play "$1-undo"
	same "$(pane "$1-undo" "$modes")" "$(pane blank "$modes")"
}

# stream NAME TEXT... compares the joined texts, in which ^ stands for ESC.
stream() {
	name=$1
	shift
	printf '%b' "$@" | tr ^ '\033' >"$name"
	compare "$name"
}
lines=$(seq 1 30 | sed 's/.*/line & of some text\\r\\n/' | tr -d '\n')

begin 'scrolling, wrapping and tabs'
stream wrap "$lines" "$(seq -s ' ' 1 40)" '\r\n' "$(printf '%040d' 1)" '\r\na\tb\tc\bd\r\n^[3g^[5G^H\r\tx^[?7l' "$(seq -s - 1 30)" '\r'

begin 'inserting, deleting, erasing and repeating'
stream edit "$lines" '^[2;3H^[4@ab^[3;3H^[5P^[4;6H^[3X^[5;9H^[K^[6;9H^[1K^[7H^[2L=^[9b^[1H^[M^[9;5H^[J^[4hnew^7^[H*^8!'

begin 'regions and origin mode'
stream region "$lines" '^[3;7r^[7Hone\r\ntwo\r\n^[3H^Mup^[2S^[T^[?6h^[2;4Hin^[20Blow^[20Ahigh'

begin 'wide and combining characters'
stream wide "$(printf '%039d' 1)" '設計レビュー\r\ncafe\0314\0201 🙂 naïve\r\n日本語^[3Gab^[4;10Hend'

begin 'colours, modes and the alternate screen'
stream modes "$lines" '^[?1049h^[H^[1;31mred^[0;2mdim^[0;38;5;200;48;2;1;2;3mrich^[0;4:3;38:2::9:8:7mcurly^[0;7;92mx^[m' \
	'^[c^[6n^]11;?\a^[?1;1003;1006;2004h^[?25l^=^[5;5Hend'
stream back "$lines" '$ ^[?1049h^[Hgone^[?1049lhere'

begin 'a session of vim'
seq 1 200 | sed 's/.*/int 値& = &; \/* é *\//' >text.c
terminal new-session -d -s live -x 40 -y 10 "until [ -e go ]; do sleep 0.05; done; exec vim -N -n -u NONE -i NONE -c 'syntax on' text.c"
terminal pipe-pane -t live "cat >'$PWD/recording'"
touch go
eventually grep -q 'text.c' recording
terminal send-keys -t live 50G C-e C-e C-y dd O 'new line' Escape ':vsplit' Enter C-d ":echo 'all' . 'done'" Enter
eventually grep -q alldone recording
cp recording vim
play vim
same "$(model <vim)" "$(terminal capture-pane -p -t vim)"
model -show repaint <vim >again
play again
same "$(terminal capture-pane -p -t again)" "$(terminal capture-pane -p -t vim)"
model <vim >out
has 値 out
