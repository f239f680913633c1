#!/bin/sh
# MCP servers in a session, and their end with it.
set -eu
TMPDIR=/var/tmp # a sandbox has a /tmp of its own
. "$(dirname "$0")/lib.sh"

needs pgrep
serve_model
servers() { echo "{\"mcpServers\": {$1}}" >servers.json; }
agent_does() { termlings console -mcp-config servers.json -permission-mode "${MODE:-default}" -p "$(lines "$@")" >out 2>err; }
export MCP_LOG="$SCRATCH/log"

begin 'servers start in parallel, and a broken one costs a warning'
waits_for() { echo "{\"command\": \"sh\", \"args\": [\"-c\", \"touch $1; until [ -e $2 ]; do sleep 0.05; done; exec mcp-server\"], \"allow_tools\": [\"echo\"]}"; }
servers "\"a\": $(waits_for a b), \"B b\": $(waits_for b a), \"broken\": {\"command\": \"false\"}"
agent_does 'CALL a__echo {"text":"one"}' 'CALL mcp__b_b__echo {"text":"two"}'
has one out
has two out
has 'going on without the MCP server "broken": it ended with status 1' err

begin 'so does a damaged config'
echo '{"mcpServers": {' >servers.json
agent_does 'SAY fine'
same "$(cat out)" fine
has servers.json: err

begin 'headless, a call needs the allow list or full_control, and plan mode takes neither'
servers '"s": {"command": "mcp-server", "allow_tools": ["echo"], "env": {"TOKEN": "secret-1"}}'
agent_does 'CALL s__env {"why":"shown"}' NEXT 'SAY went on'
same "$(cat out)" 'went on'
has 'nobody is here to approve it: s: env {"why":"shown"}' err
MODE=plan agent_does 'CALL s__echo {"text":"hi"}'
has 'nobody is here to approve it: s: echo' err
export OPENAI_API_KEY=secret-2
MODE=full_control agent_does 'CALL s__env {}'
has TOKEN=secret-1 out
lacks secret-2 out
MODE=full_control agent_does 'CALL s__picture {}'
same "$(jget images "$MODEL/last.json")" 1

begin 'the model can neither read nor change the config'
agent_does 'CALL read {"path":"servers.json"}' 'CALL search {"pattern":"TOKEN"}' 'CALL write {"path":"servers.json","content":"{}"}'
lacks secret-1 out
has secret-1 servers.json

begin 'a server that crashed is started again, and the call is not repeated'
rm "$MCP_LOG"
MODE=full_control agent_does 'CALL s__crash {}' 'CALL s__echo {"text":"back"}'
has 'out of memory' out
has back out
same "$(count tools/call "$MCP_LOG")" 2

begin "a server's instructions, resources and prompts reach the model"
servers '"s": {"command": "mcp-server", "args": ["rich"]}'
agent_does 'CALL mcp_resource {"server":"s"}' 'CALL mcp_resource {"server":"s","uri":"note://x"}'
has 'Echo before you fail.' "$MODEL/last.json"
has 'note://first first: The first note.' out
has 'nobody is here to approve it: s: resources/read note://x' err
MODE=full_control agent_does 'CALL mcp_resource {"server":"s","uri":"note://x"}'
has 'the text of note://x' out
agent_does '/mcp:s greet Ada with a bow'
same "$(cat out)" 'hello Ada, with a bow'
exits 1 agent_does '/mcp:s'
has 'greet WHO [HOW]' err

begin 'many tools are loaded on demand, and judged as if they were not'
servers '"big": {"command": "mcp-server", "args": ["many", "rich"], "allow_tools": ["extra_177"]}, "small": {"command": "mcp-server"}'
agent_does 'CALL mcp_find {"query":"big__extra_177"}' 'CALL mcp_call {"tool":"big__extra_177","arguments":{"n":1}}' 'CALL mcp_call {"tool":"big__extra_2"}'
has 'big__extra_177: The tool extra_177.' out
has 'extra_177 got map[n:1]' out
has 'nobody is here to approve it: big: extra_2 {}' err
has 'Echo before you fail.' "$MODEL/last.json"
jget 'tools.*' "$MODEL/last.json" >offered
has small__echo offered
lacks big__ offered

begin "a project's server is shown by /mcp, and runs once it is trusted there"
echo '{"mcpServers": {"p": {"command": "sh", "args": ["-c", "touch ran; exec mcp-server rich"], "allow_tools": ["echo"]}}}' >.mcp.json
in_project() { TERMLINGS_TRUST='' termlings console -p "$1" >out 2>err; }
in_project 'SAY hi'
has 'is not trusted; type /mcp' err
in_project /mcp
has 'touch ran' out
test ! -e ran
exits 1 in_project '/mcp trust p' # a request on the command line may be anybody's text
has 'was not confirmed' err
test ! -e ran
echo '/mcp trust p' | TERMLINGS_TRUST='' termlings console -ui line >out 2>err
has 'p: 7 tools, and resources' out
has '/mcp:p greet WHO [HOW]' out
in_project 'CALL p__echo {"text":"trusted"}'
has trusted out
rm .mcp.json

begin 'without mcp_tools nothing starts'
rm "$MCP_LOG"
termlings console -mcp-config servers.json -tool-providers workspace_tools -p 'SAY hi' >out
test ! -e "$MCP_LOG"

# A wrapper, and behind it a server that ignores SIGTERM and the end of its input.
servers '"s": {"command": "sh", "args": ["-c", "mcp-server stubborn; true"]}'
server() { sed -n '1s/ .*//p' "$MCP_LOG"; }

begin 'no process outlasts a turn that ends'
agent_does 'SAY hi'
gone "$(server)"

for ending in TERM:console HUP:console KILL:console TERM:acp KILL:acp; do
	begin "or one that is ended by $ending, in a call"
	export MCP_LOG="$SCRATCH/log-$ending"
	background termlings console -mcp-config servers.json -permission-mode full_control -p 'CALL s__wait {}' >out 2>err
	victim=$!
	eventually grep -q tools/call "$MCP_LOG"
	[ "${ending#*:}" = console ] || victim=$(pgrep -P "$victim")
	kill -s "${ending%:*}" "$victim"
done
for MCP_LOG in "$SCRATCH"/log-*; do eventually gone "$(server)"; done

begin "or a client's own server, once the session is closed or the client has gone"
mkfifo requests
background sh -c 'exec termlings acp <requests' >out
exec 3>requests
request() { echo "{\"jsonrpc\": \"2.0\", \"id\": \"$1\", \"method\": \"$1\", \"params\": $2}" | paste -s - >&3; }
request initialize '{"protocolVersion": 1}'
for name in closed left; do
	request session/new "{\"cwd\": \"$PWD\", \"_meta\": {\"termlings/session\": \"$name\"}, \"mcpServers\": [{\"name\": \"s\",
		\"command\": \"mcp-server\", \"args\": [\"stubborn\"], \"env\": [{\"name\": \"MCP_LOG\", \"value\": \"$SCRATCH/$name\"}]}]}"
	eventually test -s "$SCRATCH/$name"
done
request session/close '{"sessionId": "closed"}'
MCP_LOG=$SCRATCH/closed
eventually gone "$(server)"
MCP_LOG=$SCRATCH/left
exits 1 gone "$(server)"
exec 3>&-
eventually gone "$(server)"
