#!/bin/sh
# Checkpoints, /diff and /rewind.
# shellcheck disable=SC2016 # Markdown, and commands for the agent's shell
set -eu
. "$(dirname "$0")/lib.sh"
needs git

serve_model
termlings sandbox-exec -- true ||
	echo '{"defaultModel": "openai-compatible/any", "permissionMode": "full_control"}' >"$HOME/.config/termlings/config.json"
export TERM=xterm-256color
say() { termlings console -session work -p "$(lines "$@")" >out 2>err; }
history() { jget 'history.*' "$MODEL/last.json" >"$SCRATCH/history"; }
git_state() { find .git -type f -exec cksum {} + | sort; }
git init -q .
lines out err .env >.gitignore
seq 30 >numbers
echo 'echo hello' >greet.sh
echo KEY=1 >.env
git add . && git commit -qm first
echo stashed >>greet.sh && git stash -q
echo staged >staged && git add staged

begin 'a turn that only talks or reads takes no checkpoint'
say 'CALL read {"path":"numbers"}' 'CALL read {"path":".env"}'
test ! -e "$HOME/.local/state/termlings/checkpoints"
say /diff
has 'No file has been changed' out

begin "/diff shows what tools and commands changed, and not the user's changes"
lines '#!/bin/sh' "touch $SCRATCH/ran" cat >"$SCRATCH/trap" && chmod +x "$SCRATCH/trap"
git config core.fsmonitor "$SCRATCH/trap"
git config filter.trap.clean "$SCRATCH/trap"
echo '* filter=trap eol=crlf' >.gitattributes
git_state >"$SCRATCH/git"
say 'CALL edit {"path":"numbers","old":"20","new":"twenty"}' 'CALL edit {"path":".env","old":"1","new":"2"}'
echo mine >notes
say 'RUN mkdir made; printf new >made/file; rm staged; chmod +x greet.sh; echo ran' NEXT 'SAY {results}'
same "$(cat out)" ran
say /diff
for line in '@@ -17,7 +17,7 @@' +twenty +KEY=2 'new mode 100755' 'deleted file mode' '5 files changed.'; do has "$line" out; done
lacks notes out
cp out "$SCRATCH/patch"
say '/diff 3'
lacks twenty out
has made/file out

begin '/rewind puts the files back, and can be undone'
say /rewind
has '3. `RUN mkdir made' out
refuses 'may want to keep greet.sh, staged, made/file' termlings console -session work -p '/rewind 2 files'
say '/rewind 2 files overwrite'
same "$(sed -n 20p numbers) $(cat .env staged notes | xargs)" '20 KEY=1 staged mine'
test ! -e made && test ! -x greet.sh
say hello
history
has 'put these files back' "$SCRATCH/history"
has 'RUN mkdir made' "$SCRATCH/history"
cp -R . "$SCRATCH/copy"
say '/rewind undo'
same "$(sed -n 20p numbers) $(cat made/file)" 'twenty new'

begin "git's own files are untouched, nothing that they name was run, and the diff applies"
git_state | cmp - "$SCRATCH/git"
test ! -e "$SCRATCH/ran"
(cd "$SCRATCH/copy" && rm -r .git .gitattributes && git apply "$SCRATCH/patch" && cmp numbers ../project/numbers && cmp made/file ../project/made/file)
git status >/dev/null
test -e "$SCRATCH/ran"
git config --unset core.fsmonitor
rm .gitattributes

begin "the user's later edits are not discarded unasked"
echo 'my line' >>numbers
refuses 'may want to keep numbers' termlings console -session work -p '/rewind 2'
test -e made
refuses 'did you mean' termlings console -session work -p '/rewind 2 fils'
refuses 'no message "9"' termlings console -session work -p '/rewind 9'
say '/rewind 2 files keep'
has 'Kept as they are: `greet.sh`, `made/file`, `numbers`, `staged`' out
same "$(cat .env made/file)" "$(lines KEY=1 new)"
say '/rewind 2 files overwrite'
same "$(tail -n 1 numbers)" 30
say '/rewind undo'
same "$(tail -n 1 numbers)" 'my line'

begin 'nor is a file written unasked that programs outside the sandbox run'
echo '{}' >.mcp.json
termlings console -session guarded -permission-mode full_control -p 'RUN rm .mcp.json' >out 2>err
refuses 'may want to keep .mcp.json' termlings console -session guarded -p '/rewind last'
test ! -e .mcp.json
termlings console -session guarded -p '/rewind last overwrite' >out 2>err
rm .mcp.json

begin 'the conversation goes back by itself, past a compaction, and stays so'
say 'RUN seq 3000'
say /compact
has Compacted out
say '/rewind 3 conversation'
say 'CALL write {"path":"numbers","content":""}'
has 'read it first' out
history
has twenty "$SCRATCH/history"
for gone in 'RUN mkdir' '<summary>'; do lacks "$gone" "$SCRATCH/history"; done
same "$(tail -n 1 numbers)" 'my line'

begin 'in the console: pick a message, answer for an edited file, and get the message back'
lines 'func sum(a, b int) int {' '	return a - b' '}' >sum.go
terminal termlings console
resize 90 40
shows 'Ask anything'
lines 'SAY Hello there.' NEXT 'CALL read {"path":"sum.go"}' 'CALL edit {"path":"sum.go","old":"a - b","new":"a + b"}' 'RUN touch extra' NEXT 'SAY Mended.' >"$MODEL/script"
press 'first words\r'
shows 'Hello there.'
hides 'esc interrupts'
press 'mend the sum\r'
shows Mended.
shows '│ 2 +     return a + b'
hides 'esc interrupts'
press '/diff\r'
shows '  sum.go +1 -1'
shows '2 files changed.'
echo '// mine' >>sum.go
press '/rewind\r'
shows 'which message?'
press '\r'
shows 'What should go back?'
press '\r'
shows 'Rewind 1 file that you may want to keep'
shows 'enter confirm'
press '1\r'
shows 'Rewind 1 file that changed while a command ran'
shows 'enter confirm'
press '2\r'
shows 'Put back: extra'
hides Mended.
shows 'Hello there.'
shows '› mend the sum'
has 'a + b' sum.go
test ! -e extra
press '\r'
eventually grep -q 'taken back the conversation' "$MODEL/last.json"
lacks Mended "$MODEL/last.json"
hides 'esc interrupts'
press '\004'
ends 0

begin "an edit that the user makes while a task runs is not rewound unasked"
echo mine >notes
background termlings console -session serving -p "$(lines 'CALL write {"path":"made-by-call","content":""}' 'CALL shell {"command":"echo up; exec sleep 600","until":"up"}' NEXT "HOLD $SCRATCH/edited")" >out 2>err
turn=$!
eventually grep -q 'wait for it' "$MODEL/last.json"
echo later >>notes
touch "$SCRATCH/edited"
wait "$turn"
refuses 'you may want to keep notes' termlings console -session serving -p '/rewind 1'
termlings console -session serving -p '/rewind 1 keep' >out 2>err
same "$(cat notes)" "$(lines mine later)"
test ! -e made-by-call

begin 'nor is one that is saved while a command runs, even to a file that a tool wrote in the same step'
echo mine >notes
lines 'CALL write {"path":"early","content":"tool"}' 'CALL write {"path":"new/plain","content":"tool"}' \
	'RUN touch built; until grep -q later notes; do sleep 0.05; done' 'CALL write {"path":"late","content":"tool"}' NEXT 'SAY Built.' >"$MODEL/script"
terminal termlings console -session saving build
eventually test -e built
echo ' and mine' >>early
echo later >>notes
shows Built.
hides 'esc interrupts'
press '/rewind 1\r'
shows 'Rewind 3 files that changed while a command ran'
shows 'enter confirm'
press '3\r'
for answer in notes:1 built:2 early:1; do
	eventually sh -c 'grep -A 1 "saved one of these" "$1" | grep -q "$2" && grep -q "Rewind it too" "$1"' - "$TERMINAL/screen" "${answer%:*}"
	shows 'enter confirm'
	press "${answer#*:}\r"
done
shows 'Put back: built, late, new/plain'
same "$(cat early notes | xargs)" 'tool and mine mine later'
test ! -e new
press '\003\004'
ends 0

begin 'where there can be no checkpoints, the user is told and the work goes on'
cd "$HOME"
termlings console -permission-mode full_control -p 'RUN touch made' >out 2>err
has '/rewind will not undo changes to files' err
test -e made

test ! -e "$MODEL/rejected"
