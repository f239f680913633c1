#!/bin/sh
# The reference MCP servers and one from the modern SDK, on every transport.
set -eu
. "$(dirname "$0")/lib.sh"

needs mcp-server-everything mcp-server-filesystem pgrep
modern=$SOURCE/testscripts/interop/mcp-modern.mjs
# The network is this script's own, so the ports are free.
background env PORT=3001 mcp-server-everything streamableHttp >/dev/null 2>&1
background env PORT=3002 mcp-server-everything sse >/dev/null 2>&1
background node "$modern" 3003
mkdir "$HOME/.agents"
cat >"$HOME/.agents/mcp_servers.json" <<END
{"cache_ttl_seconds": 60, "mcpServers": {
	"files": {"command": "mcp-server-filesystem", "args": ["$PWD"], "allow_tools": ["read_*"]},
	"stdio": {"command": "mcp-server-everything", "args": ["stdio", "$PWD"]},
	"http": {"url": "http://127.0.0.1:3001/mcp"},
	"sse": {"transport": "sse", "url": "http://127.0.0.1:3002/sse"},
	"guessed": {"url": "http://127.0.0.1:3002/sse"},
	"modern": {"command": "node", "args": ["$modern"]},
	"modernhttp": {"transport": "streamable", "url": "http://127.0.0.1:3003/mcp"}
}}
END
for server in http sse modernhttp; do eventually termlings mcp list "$server"; done

begin 'each is listed, in its own era'
termlings mcp list --json >out
same "$(jget '*.protocolVersion' out | uniq -c | xargs)" '5 2025-11-25 2 2026-07-28'

begin 'and called'
for server in stdio http sse guessed; do
	same "$(termlings mcp call "$server" echo '{"message": "é 設計"}')" 'Echo: é 設計'
done
for server in modern modernhttp; do
	same "$(termlings mcp call "$server" greet '{"name": " Zoë"}')" 'hello  Zoë'
done
echo 'a note' >note
same "$(termlings mcp call files read_text_file '{"path": "note"}')" 'a note'
refuses 'Access denied' termlings mcp call files read_text_file "{\"path\": \"$HOME/.agents/mcp_servers.json\"}"

begin 'a form that has no default for a required field is declined'
for server in stdio http sse; do
	termlings mcp call "$server" trigger-elicitation-request --accept-defaults >out
	has declined out
done

begin 'a model uses them, and no process is left'
serve_model
# There are too many tools for all to be offered: those of files and stdio are loaded on demand.
shelved() { echo "CALL mcp_call {\"tool\":\"$1\",\"arguments\":$2}"; }
termlings console -p 'CALL mcp_find {"query":"read a text file"}' >out 2>err
has 'done: files__read_' out
termlings console -p "$(lines "$(shelved files__read_text_file '{"path":"note"}')" "$(shelved files__write_file '{"path":"new","content":"x"}')")" >out 2>err
has 'a note' out
test ! -e new
termlings console -permission-mode full_control -p "$(lines "$(shelved files__write_file '{"path":"new","content":"x"}')" \
	'CALL http__get_sum {"a":"2","b":40}' "$(shelved sse__echo '{"message":"old"}')" "$(shelved stdio__get_tiny_image '{}')" 'CALL modern__greet {"name":"you"}')" >out 2>err
test ! -s err
same "$(cat new)" x
jget 'history.*' "$MODEL/last.json" >out
for said in 'is 42' 'Echo: old' 'hello you'; do has "$said" out; done
same "$(jget images "$MODEL/last.json")" 1
test ! -e "$MODEL/rejected"
exits 1 pgrep -f "mcp-server-.* $PWD"
