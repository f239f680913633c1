#!/bin/sh
. "$(dirname "$0")/lib.sh"
needs bash zsh fish

agent developer 'name: "Ada: the first"'
id=$(termlings task create 'Fix it' --json | jget id)
touch notes.txt
make -s -C "$SOURCE" -o build/built install PREFIX="$HOME/.local" TOOLS=termlings >/dev/null
export XDG_DATA_DIRS="$HOME/.local/share"
echo "PS1='ready>'; . '$XDG_DATA_DIRS/bash-completion/completions/termlings'" >"$HOME/.bashrc"
echo "PS1='ready>'; fpath+=('$XDG_DATA_DIRS/zsh/site-functions'); autoload compinit; compinit -u" >"$HOME/.zshrc"
mkdir -p "$HOME/.config/fish"
echo "set fish_autosuggestion_enabled 0; function fish_prompt; echo 'ready>'; end" >"$HOME/.config/fish/config.fish"

# completes TYPED WANTED presses Tab, and then clears the line.
completes() {
	press "termlings $1\t"
	shows "termlings $2"
	press '\005\025'
	hides "termlings $2"
}

for shell in bash zsh fish; do
	begin "$shell completes from the installed script"
	terminal "$shell" -i
	shows 'ready>'
	completes pres presence
	completes 'task cl' 'task claim'
	completes 'task show t' "task show $id"
	completes 'message agent:d' 'message agent:developer'
	completes 'task create "a b" --assign=d' 'task create "a b" --assign=developer'
	completes "'task' cl" "'task' claim"
	completes "message 'agent:d" "message 'agent:developer"
	completes 'sessions import no' 'sessions import notes.txt'
	press 'exit 0\r'
	eventually test -s "$TERMINAL/status"
done
