#!/bin/sh
# An agent tests its own pages in a real Chromium.
. "$(dirname "$0")/lib.sh"
start_site
ada() { as ada termlings browser "$@"; }
said() { same "$(ada extract | head -n 1)" "said $1"; }

begin 'a page that throws on load says so, to navigate, snapshot and console'
ada navigate "$SITE/broken" >out 2>err
has "page error: Uncaught Error: no root component <$SITE/broken:7>" out
has "page error: GET got HTTP 404 <$SITE/missing.js>" out
ada snapshot --tree >out 2>err
has 'no root component' err
ada console >out
has 'info: cart has 2 items {total: 5}' out
same "$(ada console --errors --json | jget 'messages.*.kind' | paste -sd' ' -)" 'request browser exception'

begin 'an action reports the errors that it caused, once'
ada navigate "$SITE/workbench" >out
lacks error out
ada click '#fail' >out
has 'TypeError: save failed' out
has /nowhere/at/all out
ada hover '#tip' >out
lacks error out
said hovered

begin 'chords, but none for the clipboard'
ada press Control+Shift+k >out
said 'true true K KeyK'
refuses clipboard ada press Control+v
said 'true true K KeyK'

begin 'scrolling and the viewport'
ada scroll down --by 300 >out
said 'at 300'
ada scroll '#end' >out
said 'far down'
ada scroll top >out
said 'at 0'
ada viewport 390x844 --mobile >out
said 390x844
refuses 'not a size' ada viewport wide
ada viewport reset >out

begin 'waiting'
ada click '#slow' >out
ada wait '#late' --text 'All done' --url workbench >out
ada extract >out
has 'All done' out
ada wait --gone '#slow' >out
refuses 'in time' ada wait --text never --timeout 300ms

begin 'uploading, to a hidden field or through a button'
echo one >a.txt
echo two >b.txt
ada upload '#file' a.txt >out
said 'a.txt one'
ada upload '#choose' b.txt >out
said 'b.txt two'
refuses 'only one file' ada upload '#file' a.txt b.txt
refuses 'no file field' ada upload '#tip' a.txt

begin 'a sandboxed agent uploads and saves only within its work tree'
echo private >"$SCRATCH/outside.txt"
ln -s "$SCRATCH/outside.txt" link.txt
walled() { termlings sandbox-exec --agent ada -- "$@"; }
termlings allow connect "${SITE#http://}" >out
walled termlings browser navigate "$SITE/workbench" >out
walled termlings browser upload '#file' a.txt >out
refuses 'work tree' walled termlings browser upload '#file' link.txt
same "$(walled termlings browser extract | head -n 1)" 'said a.txt one'
walled test -s "$(walled termlings browser screenshot --json | jget path)"
walled termlings browser tabs close >out

begin 'reload, back and forward'
ada reload >out
said nothing
same "$(ada back --json | jget title)" Broken
same "$(ada forward --json | jget title)" Workbench
refuses 'no further' ada forward
