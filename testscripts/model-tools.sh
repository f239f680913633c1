#!/bin/sh
# What the built-in runtime tells a model and lets it do: instruction files, patches and web pages.
set -eu
TMPDIR=/var/tmp # a sandbox has a /tmp of its own
. "$(dirname "$0")/lib.sh"

needs_sandbox auto
serve_model
unset NO_PROXY no_proxy http_proxy https_proxy
agent_does() { termlings console -model "openai-compatible/${NAME:-any}" -permission-mode "${MODE:-default}" -p "$(lines "$@")" >out 2>err; }

begin 'the first request is under 14 KB, whichever tools the model gets'
for NAME in gpt-5.5 any; do
	agent_does hi
	size=$(($(jget body "$MODEL/last.json" | wc -c)))
	echo "$NAME: $size bytes"
	test "$size" -lt 14000
done

begin 'CLAUDE.md and what it imports reach the model, but no file from outside'
lines 'Run make check.' '@style.md @~/private' >CLAUDE.md
echo 'Use tabs.' >style.md
echo 'made-up secret' >"$HOME/private"
agent_does hi
has 'Run make check.' "$MODEL/last.json"
has 'Use tabs.' "$MODEL/last.json"
lacks 'made-up secret' "$MODEL/last.json"

begin 'a model that was trained on apply_patch gets it in place of edit'
jget 'tools.*' "$MODEL/last.json" >offered
lacks apply_patch offered
NAME=gpt-5.5
patch() { printf 'CALL apply_patch {"input":"*** Begin Patch\\n%s\\n*** End Patch"}' "$1"; }
agent_does 'CALL read {"file_path":"style.md","limit":"5"}' "$(patch '*** Update File: style.md\n-Use tabs.\n+Use spaces.\n*** Add File: new\n+text')"
same "$(cat style.md new)" "$(lines 'Use spaces.' text)"
jget 'tools.*' "$MODEL/last.json" >offered
exits 1 grep -qx edit offered

begin 'a patch of which one file needs approval changes none without it'
agent_does "$(patch "*** Add File: inside\\n+text\\n*** Add File: $HOME/outside\\n+text")"
has 'nobody is here to approve it' err
test ! -e inside
test ! -e "$HOME/outside"
NAME=any

begin 'a page comes as text'
background site "$SCRATCH/site"
eventually test -s "$SCRATCH/site/url"
SITE=$(cat "$SCRATCH/site/url")
MODE=full_control agent_does "CALL fetch {\"url\":\"$SITE/form\"}"
has '# Order tea' out
lacks '<' out
HTTP_PROXY=$SITE MODE=full_control agent_does 'CALL fetch {"url":"http://through-the-proxy.invalid/form"}'
has '# Order tea' out
agent_does 'CALL fetch {"url":"file:///etc/passwd"}'
has 'url must be an http' out

begin 'in the sandbox it reaches only the hosts on the list, and the model reads the refusal'
background web-server "$SCRATCH/world" >/dev/null
eventually test -s "$SCRATCH/world/address"
HTTP_PROXY=http://$(cat "$SCRATCH/world/address")
export HTTP_PROXY HTTPS_PROXY="$HTTP_PROXY"
termlings console -connect-to one.test -p 'CALL fetch {"url":"http://one.test/"}' >out 2>err
has 'one.test says hello' out
for scheme in http https; do
	agent_does "CALL fetch {\"url\":\"$scheme://two.test/\"}"
	has 'two.test is not on' out
done
lacks two.test "$SCRATCH/world/requests"
agent_does "CALL fetch {\"url\":\"$SITE/form\"}"
has 'Error: ' out
lacks 'Order tea' out
MODE=plan agent_does "CALL fetch {\"url\":\"$SITE/form\"}"
has 'the sandbox has no network' out
