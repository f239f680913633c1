#!/bin/sh
# The tools of language servers, against a stand-in.
set -eu
TMPDIR=/var/tmp # a sandbox has a /tmp of its own
. "$(dirname "$0")/lib.sh"

needs_sandbox bwrap
serve_model
asks() {
	termlings console -experimental-lsp -permission-mode "${MODE:-default}" -p "$(printf '%s\nNEXT\n' "$@")" >/dev/null 2>err
	jget 'history.*' "$MODEL/last.json" >out
}
# server NAME ENCODING installs the stand-in in the project.
server() {
	mkdir -p node_modules/.bin
	lines '#!/bin/sh' "touch $SCRATCH/escaped 2>/dev/null" "lsp-server $2 $SCRATCH" >"node_modules/.bin/$1"
	chmod +x "node_modules/.bin/$1"
}
none_left() { ! pgrep -f "^lsp-server .* $SCRATCH\$"; }
needs pgrep
server gopls utf-8
server pyright-langserver utf-16
server clangd utf-32
for file in a.go 'a #1.py' a.c; do printf '"é😀設" one BAD\r\n"😀😀😀" a b one c\r\n' >"$file"; done

begin 'the tools need the flag, and no server starts before its use'
termlings console -p 'SAY hi' >out
jget tools "$MODEL/last.json" >out
lacks lsp_ out
asks 'SAY hi'
jget tools "$MODEL/last.json" >out
has lsp_references out
test ! -e started-by-lsp

begin 'in plan mode a server cannot write the project'
MODE=plan asks 'CALL lsp_diagnostics {"path":"a.go"}'
has 'a.go:1:11: error: a bad word [7]' out
test ! -e started-by-lsp

begin 'columns are characters in every encoding, with several servers at once in the sandbox'
asks "$(for file in a.go 'a #1.py' a.c; do echo "CALL lsp_definition {\"path\":\"$file\",\"line\":2,\"column\":11}"; done)" \
	'CALL lsp_definition {"path":"a.go","line":2,"symbol":"b"}' 'CALL lsp_definition {"path":"a.go","line":2,"symbol":"two"}'
same "$(count ':1:7: "é😀設" one BAD' out)" 3
has 'a.go:2:9: ' out
has 'that is not on line 2 of a.go' out
test -e started-by-lsp
test ! -e "$SCRATCH/escaped"
none_left

begin "a change tells of its file's errors, and of none where there are none or no server"
asks 'CALL write {"path":"new.go","content":"fine\nBAD\n"}'
has 'Created new.go (2 lines).' out
has 'new.go:2:1: error: a bad word' out
asks 'CALL read {"path":"new.go"}' 'CALL edit {"path":"new.go","old":"BAD","new":"good"}' 'CALL write {"path":"notes.txt","content":"BAD"}'
has 'Edited new.go' out
has 'Created notes.txt' out
lacks 'now reports' out
rm new.go
none_left

begin 'changes reach the server, and one that crashed is started again'
check='CALL lsp_diagnostics {"path":"a.go"}'
asks "$check" 'RUN echo fine >a.go' "$check" 'RUN echo CRASH >a.go' "$check" 'RUN echo a BAD >a.go' "$check"
has 'a.go:1:11: error' out
has 'no problems in a.go' out
has 'gopls: it ended with status 1' out
has 'out of memory' out
has 'a.go:1:3: error' out

begin 'hidden, missing and foreign files are refused by name'
mkdir "$HOME/.ssh"
echo BAD >"$HOME/.ssh/key.go"
touch notes.txt
asks "$(for file in "$HOME/.ssh/key.go" gone.go notes.txt; do echo "CALL lsp_diagnostics {\"path\":\"$file\"}"; done)"
has 'denied by the sandbox' out
has 'no such file' out
has 'no language server reads notes.txt' out

begin 'under full_control a server runs on the host, and still ends with a killed session'
MODE=full_control
background termlings console -experimental-lsp -permission-mode "$MODE" -p "$(lines "$check" NEXT 'RUN touch waiting; sleep 300')" >out 2>err
eventually test -e waiting
test -e "$SCRATCH/escaped"
exits 1 none_left >/dev/null
kill -KILL "$(pgrep -P $!)"
eventually none_left
