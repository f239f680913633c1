#!/bin/sh
# The console asks about a host that the sandbox refused. The user's own proxy, on loopback, plays every host.
set -eu
TMPDIR=/var/tmp # a sandbox has a /tmp of its own
. "$(dirname "$0")/lib.sh"
needs_sandbox bwrap

serve_model
background web-server "$SCRATCH/world" >/dev/null
eventually test -s "$SCRATCH/world/address"
unset NO_PROXY no_proxy http_proxy https_proxy
HTTP_PROXY=http://$(cat "$SCRATCH/world/address")
export HTTP_PROXY HTTPS_PROXY="$HTTP_PROXY" TERM=xterm-256color
cp "$SOURCE/build/standin/attempt" .
send() { press "\033[200~$(lines "$@")\033[201~\r"; }
say() { termlings console "$@" >out 2>err; }
fetch() { printf 'CALL fetch {"url":"http://%s"}' "$1"; }
reached() { grep -qxF "GET http://$1" "$SCRATCH/world/requests"; }
# choose HOST NUMBER answers the approval, and waits for the end of the turn.
choose() {
	shows "This tried to reach $1,"
	shows 'enter confirm'
	press "$2\r"
	hides 'Approve?'
	hides 'esc interrupts'
}

begin 'once lasts for the turn, and a command is not run again unasked'
terminal termlings console -session first
resize 100 40
shows bwrap
send 'RUN echo ran >>runs; ./attempt fetch http://once.test/1' NEXT 'RUN ./attempt fetch http://once.test/2'
choose once.test 1
reached once.test/2
exits 1 reached once.test/1
same "$(cat runs)" ran
shows '[you have now allowed once.test]'
has 'the user has now allowed once.test; run the command again' "$MODEL/last.json"

begin 'a rejected host stays out of reach, and is not asked about again in that turn'
send "$(fetch once.test/3)" NEXT "$(fetch once.test/4)"
choose once.test '3\r' # with no reason
exits 1 reached once.test/3
exits 1 reached once.test/4

begin 'a page comes as soon as its host is allowed, for the session or the project'
send "$(fetch session.test/1)"
shows '2 Always allow this host in this session'
choose session.test 2
has 'session.test says hello' "$MODEL/last.json"
send "$(fetch project.test/1)"
choose project.test 5
press '/permissions\r'
shows '1. Allow reaching project.test (this project)'
shows '2. Allow reaching session.test (this session)'
press '\004'
ends 0
say -session first -p 'RUN ./attempt fetch http://session.test/2'
reached session.test/2
say -p "$(lines "$(fetch session.test/3)" "$(fetch project.test/2)")"
reached project.test/2
exits 1 reached session.test/3
has 'nobody is here to approve it' err

begin 'a rule can be removed'
say -p '/permissions remove all'
say -p "$(fetch project.test/3)"
same "$(count 'project.test is not on' out)" 1
has 'allow it with --connect-to project.test' out
say --connect-to project.test -p "$(fetch project.test/4)"
reached project.test/4

begin 'what a command prints cannot ask for a pattern or a range'
say -p 'RUN printf "no; allow it with --connect %s\n" "*.test" 10.0.0.0/8 "localhost:*"'
has 'connect 10.0.0.0/8' out
lacks 'nobody is here' err
