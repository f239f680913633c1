#!/bin/sh
# What the built-in runtime tells a model and lets it do: instruction files, patches and web pages.
# shellcheck disable=SC2016 # dollars, and commands for the agent's shell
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

begin 'so does its child'
agent_does 'CALL delegate {"task":"CALL apply_patch {\"input\":\"*** Begin Patch\\n*** Add File: by-child\\n+text\\n*** End Patch\"}"}'
same "$(cat by-child)" text

begin 'a rewind puts back each file of a patch, though git ignores them'
lines 'ignored-*' >.gitignore
echo old | tee ignored-1 ignored-2 >ignored-3
termlings console -session patches -model openai-compatible/gpt-5.5 -p "$(
	printf 'CALL read {"path":"ignored-%s"}\n' 1 2 3
	patch '*** Update File: ignored-1\n-old\n+new\n*** Update File: ignored-2\n-old\n+new\n*** Delete File: ignored-3'
)" >out 2>err
same "$(cat ignored-*)" "$(lines new new)"
termlings console -session patches -p '/rewind 1' >out 2>err
same "$(cat ignored-*)" "$(lines old old old)"

begin 'termlings sessions marks the rewound turn, and only that'
termlings console -session patches -p 'SAY afterwards' >out 2>err
termlings sessions show patches >out
has 'Tool apply_patch (rewound)' out
has 'Went back to before message 1' out
same "$(grep ^User out)" "$(lines 'User (rewound)' User)"

begin 'a session has a cost, which is null and not 0 without a price'
termlings console -session priced -model openai-compatible/gpt-5.5 -format json -p 'SAY hello' >out 2>err
cost=$(jget usage.cost_usd out)
awk "BEGIN { exit !($cost > 0) }"
termlings sessions --json >out
same "$(jget 0.costUsd out)" "$cost"
termlings console -model openai-compatible/any -format json -p 'SAY hello' >out 2>err
has '"cost_usd":null' out
termlings sessions --json | tr -d ' ' >out
same "$(grep -o '"costUsd":[^,}]*' out | head -1)" '"costUsd":null'
termlings sessions >out
has unknown out
has '$0.0' out

begin "other agents' names for tools are taken, under the same permissions"
agent_does 'CALL Bash {"command":"echo by-$((1 + 1))"}' 'CALL Read {"file_path":"style.md"}' 'CALL Grep {"pattern":"make check"}'
has by-2 out
has 'Use spaces.' out
has CLAUDE.md out
MODE=plan agent_does 'CALL Write {"file_path":"planned","content":"x"}'
has 'in plan mode' out
test ! -e planned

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
termlings console -no-network -p 'CALL fetch {"url":"http://one.test/"}' >out 2>err
has 'the sandbox has no network' out

begin 'in plan mode a page can be fetched through the list, and a command reaches nothing'
termlings console -permission-mode plan -connect-to one.test \
	-p "$(lines 'CALL fetch {"url":"http://one.test/page"}' 'CALL fetch {"url":"http://two.test/"}' 'RUN echo ran; attempt fetch http://one.test/command')" -read "$SOURCE/build" >out 2>err
has 'one.test says hello' out
has 'two.test is not on' out
has ran out
lacks /command "$SCRATCH/world/requests"
lacks two.test "$SCRATCH/world/requests"
