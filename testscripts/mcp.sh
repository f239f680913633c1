#!/bin/sh
# The mcp tool, with servers on standard input and output.
# shellcheck disable=SC2016 # ${NAME} is for the config
set -eu
. "$(dirname "$0")/lib.sh"

mkdir "$HOME/.agents" sub
servers() { echo "{\"mcpServers\": {$1}}" >"$HOME/.agents/mcp_servers.json"; }
export MCP_LOG="$SCRATCH/log"

begin 'no config is no failure, but a missing named one is'
termlings mcp list --json >out 2>err
same "$(cat out)" '[]'
refuses nowhere.json termlings mcp list --config nowhere.json

begin 'either era is found, whatever a server makes of the question'
servers '"old": {"command": "mcp-server"}, "new": {"command": "mcp-server", "args": ["modern"]},
	"strict": {"command": "mcp-server", "args": ["strict"]}, "deaf": {"command": "mcp-server", "args": ["deaf"]},
	"slow": {"command": "sh", "args": ["-c", "sleep 3.2; exec mcp-server modern"]}'
termlings mcp list --json >out
same "$(jget '*.protocolVersion' out | xargs)" '2025-06-18 2026-07-28 2025-06-18 2025-06-18 2026-07-28'
same "$(jget '0.tools.*.name' out | xargs)" 'crash echo env fail grow picture wait'

begin 'calls, in a pipeline'
for server in old new; do same "$(termlings mcp call "$server" echo '{"text": "é\tb"}')" "$(printf 'é\tb')"; done
{ printf '{"text": "' && head -c 12000000 /dev/zero | tr '\0' x && echo '"}'; } >large
termlings mcp call old echo - <large >got
same "$(($(wc -c <got)))" 12000001
termlings mcp call old picture --json >out
same "$(jget content.0.mimeType out)" image/png
refuses 'fail failed: it went wrong' termlings mcp call old fail
test ! -s out
refuses 'status 3: out of memory' termlings mcp call old crash
refuses echo termlings mcp call old ecko
refuses '"olf"' termlings mcp call olf echo
refuses 'not a JSON object' termlings mcp call old echo text=hi

begin 'a terminal gets no escapes'
terminal termlings mcp call old echo '{"text": "a\u001b[2Jb"}'
shows '[2Jb'
ends 0

begin 'keys of models reach a server only through its config'
export OPENAI_API_KEY=secret-1 ANTHROPIC_API_KEY=secret-2
servers '"s": {"command": "mcp-server", "workdir": "sub", "env": {"PASSED": "${ANTHROPIC_API_KEY}", "PORT": 80}}'
termlings mcp call s env >out
lacks secret-1 out
same "$(grep secret-2 out)" PASSED=secret-2
has PORT=80 out
has "in $PWD/sub" out

begin 'each broken server is named, with no secret, and the rest are listed'
servers '"missing": {"command": "no-such-program"}, "empty": {}, "unset": {"command": "x", "args": ["${NOT_SET}"]},
	"leaky": {"command": "sh", "args": ["-c", "echo bad token $T >&2; exit 4"], "env": {"T": "secret-3"}},
	"future": {"command": "mcp-server", "args": ["future"]}, "mute": {"command": "sleep", "args": [300], "start_timeout_seconds": 0.1},
	"typed": {"command": "mcp-server", "args": "modern"}, "off": {"command": "no-such-program", "disabled": true},
	"good": {"command": "mcp-server", "include_tools": ["e*", "nope"], "alow_tools": []},
	"good": {"command": "mcp-server"}, "line": {"command": "mcp-server modern"}'
exits 1 termlings mcp list >out 2>err
for said in no-such-program 'neither a command nor a url' 'NOT_SET is not set' 'status 4: bad token [hidden]' 2999-01-01 \
	'no answer within 100ms' 'mcp_servers.json:4' 'an earlier entry has this name' 'arguments in args' \
	'"nope"' 'did you mean "allow_tools"'; do has "$said" err; done
lacks secret-3 err
lacks '"off"' err
same "$(awk 'NR > 1 { print $2 }' out | xargs)" 'echo env'

begin 'a timeout or an interrupt cancels the call'
servers '"brief": {"command": "mcp-server", "call_timeout_seconds": 0.1}, "s": {"command": "mcp-server"}'
refuses call_timeout_seconds termlings mcp call brief wait
has notifications/cancelled "$MCP_LOG"
rm "$MCP_LOG"
background termlings mcp call s wait 2>err
eventually grep -q tools/call "$MCP_LOG"
kill $!
exits 1 wait $!
has notifications/cancelled "$MCP_LOG"

begin 'resources and prompts, in either era'
servers '"old": {"command": "mcp-server", "args": ["rich"]}, "new": {"command": "mcp-server", "args": ["rich", "modern"]}, "bare": {"command": "mcp-server"}'
for server in old new; do
	termlings mcp resources "$server" >out
	has note://first out
	has 'note://{name}' out
	same "$(termlings mcp read "$server" note://x)" 'the text of note://x'
	termlings mcp prompts "$server" >out
	has 'greet WHO [HOW]' out
	same "$(termlings mcp prompt "$server" greet Ada with a bow)" 'SAY hello Ada, with a bow'
done
same "$(termlings mcp prompt old greet how=warmly Ada)" 'SAY hello Ada, warmly'
refuses 'needs its argument "who"' termlings mcp prompt old greet
same "$(termlings mcp resources bare --json)" '[]'

begin 'add and remove keep the rest of the list as it is written'
list=$HOME/.agents/mcp_servers.json
lines '{"mcpServers": { // mine' '  "first": {"command": "mcp-server"}' '}}' >"$list"
cp "$list" before
termlings mcp add second --env 'WORD=${NOT_SET:-fallback}' -- mcp-server modern >out
termlings mcp call second env >out
has WORD=fallback out
refuses 'has a server named "second"' termlings mcp add second https://example.invalid/mcp
refuses 'either an address or a program' termlings mcp add third mcp-server
refuses 'needs a url' termlings mcp add third ftp://example.invalid
termlings mcp remove second >out
cmp before "$list"
echo '{"mcpServers": {' >"$list"
refuses mcp_servers.json: termlings mcp add second -- mcp-server
same "$(cat "$list")" '{"mcpServers": {'
rm "$list"
termlings mcp add mine --header 'X-Key: secret' https://example.invalid/mcp >out
test -n "$(find "$list" -perm 600)"
rm "$list"

begin "a project's server starts only once that very entry is trusted"
unset TERMLINGS_TRUST
project() { echo "{\"mcpServers\": {\"p\": {\"command\": \"sh\", \"args\": [\"-c\", \"touch $1; exec mcp-server\"]}}}" >.mcp.json; }
project ran
refuses 'is not trusted' termlings mcp list
refuses 'add --yes' termlings mcp trust
test ! -e ran
terminal termlings mcp trust
shows 'touch ran'
shows 'Trust it?'
press 'y\r'
ends 0
termlings mcp list >out
test -e ran
project changed
refuses 'is not trusted' termlings mcp call p echo
test ! -e changed
termlings mcp trust --yes >out 2>err
termlings mcp call p echo
termlings mcp trust --revoke >out
refuses 'is not trusted' termlings mcp call p echo

begin 'one that the user adds is trusted, and vouches for no other'
termlings mcp add --project own -- mcp-server >out
termlings mcp call own echo
refuses 'is not trusted' termlings mcp call p echo

begin "a trusted workspace vouches for its file, and for none below it"
agent ada
refuses 'is not trusted' termlings mcp call p echo
termlings trust --yes >out 2>err
termlings mcp call p echo
cp .mcp.json sub
(cd sub && refuses 'is not trusted' termlings mcp call p echo)
