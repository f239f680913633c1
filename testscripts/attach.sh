#!/bin/sh
# shellcheck disable=SC2016 # commands in single quotes are for the agent's shell
. "$(dirname "$0")/lib.sh"

agent ada
modes='printf "\033[?1049h\033[?1000h\033[?2004h\033[?25l\033[>1u"'

begin 'attach repaints the screen, passes keys and size, and detaches'
termlings spawn --quiet --agent ada -- sh -c "$modes"'; echo earlier 世界; while read -r line; do echo "got $line $(stty size)"; done'
eventually sh -c 'termlings attach --print ada | grep -q "earlier 世界"'
terminal termlings attach ada
shows 'earlier 世界'
press 'one\r'
shows 'got one 24 80'
resize 100 30
resized() { press 'two\r' && grep -q 'got two 30 100' "$TERMINAL/screen"; }
eventually resized
press '\035'
ends 0
status_is ada online true

begin 'the terminal is restored when the launcher is killed'
terminal termlings attach ada
shows 'got two'
kill -9 "$(session ada launcherPid)"
ends 1

begin 'without a terminal or a launcher, attach says what to do'
termlings stop ada >out
exits 1 termlings attach ada 2>err
has 'termlings spawn ada' err

begin '--inline undoes the modes of a program that crashes, and passes on its status'
terminal termlings spawn --inline --agent ada -- sh -c "$modes"'; echo listening; read -r line; kill -SEGV $$'
shows listening
press '\r'
ends 139
status_is ada online false

begin 'Ctrl-C goes to the program'
terminal termlings spawn --inline --agent ada -- sh -c 'trap "echo interrupted" INT; echo listening; until read -r line; do :; done; exit 7'
shows listening
press '\003'
shows interrupted
press '\r'
ends 7

begin 'an inline agent ends with its terminal'
terminal termlings spawn --inline --agent ada -- sh -c 'echo listening; exec cat'
shows listening
kill $!
termlings presence wait ada --until offline --timeout 60 >/dev/null

begin 'piped, --inline loses no output'
termlings spawn --inline --agent ada -- seq 100000 </dev/null >out
same "$(tr -d '\r' <out | cksum)" "$(seq 100000 | cksum)"
