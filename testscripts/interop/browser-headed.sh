#!/bin/sh
# With a display the browser has a window, in which no agent's tab is in front.
. "$(dirname "$0")/lib.sh"
needs Xvfb
start_site
# Its only socket is abstract, and so stays in this network namespace.
background Xvfb -displayfd 3 -nolisten tcp -nolisten unix -screen 0 1280x900x24 3>display 2>/dev/null
eventually test -s display
DISPLAY=:$(cat display)
export DISPLAY

begin 'it is headed by default, and its first tab is the operator'\''s'
same "$(termlings browser start --json 2>err | jget headed)" true
refuses 'already running with a window' termlings browser start --headless
refuses 'belongs to human:default' as ada termlings browser extract --tab 0

begin 'tabs in the background take keys, clicks and screenshots, at once'
order() {
	slug=$(echo ada bob | cut -d' ' -f"$1")
	as "$slug" termlings browser navigate "$SITE/form"
	as "$slug" termlings browser type --into '[name=name]' "$slug"
	as "$slug" termlings browser screenshot --out "$slug.png"
	as "$slug" termlings browser screenshot --out "$slug.png" # of a page that has not changed
	as "$slug" termlings browser click button
}
at_once 2 order
same "$(sort "$FORMS")" "$(lines 'name=ada&size=s' 'name=bob&size=s')"
exits 1 cmp -s ada.png bob.png

begin 'a dialog there waits for its agent'
as ada termlings browser navigate "$SITE/trouble" >out
refuses 'Sure?' as ada termlings browser click '#confirm'
as ada termlings browser dialog accept >out
as ada termlings browser extract >out
has 'said true' out

begin 'a call for help reaches the operator'
as ada termlings browser request-help 'Please sign in.' >out
termlings conversation ada >out
has 'Please sign in.' out
has "My tab is in front, at $SITE/trouble" out

begin "a sandboxed agent's tab has a window too, and the operator's login"
needs_sandbox bwrap
termlings browser start >out 2>err
termlings allow connect "${SITE#http://}" >out
termlings browser navigate "$SITE/login" >out
termlings browser type --into '[name=user]' tea >out
termlings browser type --into '[name=secret]' hunter2 --enter >out
termlings sandbox-exec --agent ada -- sh -ec "termlings browser navigate $SITE/account; termlings browser extract; termlings browser screenshot --out walled.png" >out
has 'undated cookie of tea' out
test -s walled.png
refuses 'is not on this' termlings sandbox-exec --agent ada -- termlings browser navigate http://refused.test/
same "$(termlings request list --json | jget '#')" 1
