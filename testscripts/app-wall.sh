#!/bin/sh
# What the program of a workspace's own app can reach, and what an agent can do with it.
# shellcheck disable=SC2016 # single quotes are for the shells of the app and the agent
. "$(dirname "$0")/lib.sh"
needs_sandbox bwrap landlock
needs git

# The user's own proxy, on loopback, plays every host.
background web-server "$SCRATCH/world" >/dev/null
eventually test -s "$SCRATCH/world/address"
unset NO_PROXY no_proxy http_proxy https_proxy
HTTP_PROXY=http://$(cat "$SCRATCH/world/address")
export HTTP_PROXY HTTPS_PROXY="$HTTP_PROXY" GOPROXY=http://modules.test PIP_INDEX_URL=http://mirror.test/simple
git init -q
git remote add origin http://remote.test/repo.git
mkdir bin && echo private | tee source.txt >bin/tool
export PATH="$PATH:$PWD/bin"
agent ada
agent bob 'apps: [brief]'
lines SHOP_KEY=shop-secret-1 STRIPE_API_KEY=stripe-secret TOOLS_KEY=tools-secret-1 >.termlings/.env
termlings task create 'A private task' >out
mkdir -p .termlings/apps/shop .termlings/apps/tools
cat >.termlings/apps/shop/app.json <<END
{"program": ["run"], "env": ["SHOP_*"], "hosts": ["shop.test"], "commands": [{"name": "shop", "summary": "a test",
 "actions": [{"name": "try", "summary": "run a script", "who": "agent", "inputs": [{"key": "script", "positional": true}]}]}]}
END
lines '#!/bin/sh' 'echo started; eval "$TERMLINGS_INPUT_SCRIPT"' >.termlings/apps/shop/run
chmod +x .termlings/apps/shop/run
cannot() {
	exits 1 termlings shop "$1" >out 2>err
	has started out
}

for backend in landlock bwrap; do
	begin "under $backend it has its store, its key and its host, and no more"
	echo "{\"type\": \"$backend\"}" >.termlings/sandbox.json
	termlings shop 'echo kept >file; [ "$SHOP_KEY" = shop-secret-1 ] && env && echo "$SHOP_KEY" >&2' >out 2>err
	has kept .termlings/store/shop/file
	has 'SHOP_KEY=[SHOP_KEY]' out && has '[SHOP_KEY]' err && lacks secret out
	for path in source.txt bin/tool .git/config .termlings/.env .termlings/store/tasks/tasks.json .termlings/agents/ada/SOUL.md; do
		test -s $path
		cannot "cat '$PWD/$path'"
	done
	cannot 'echo >>"$TERMLINGS_APP_DIR/run"'
	termlings shop 'attempt fetch http://shop.test/' >out
	has 'shop.test says hello' out
	for host in remote.test mirror.test modules.test; do
		termlings sandbox-exec -- attempt fetch http://$host/ >out # as any other sandbox can
		cannot "attempt fetch http://$host/"
		has '"hosts" in the manifest of the shop app' out
	done
done

begin 'a sandboxed agent uses it under its own name, and can neither see the key nor change the app'
echo '{"default": {"runtime": "puppet", "preset": "default"}, "runtimes": {"puppet": {"default": {"command": "puppet"}}}}' >.termlings/spawn.json
termlings spawn --quiet --checkout=shared ada
termlings spawn --quiet --checkout=shared bob
inside ada 0 'echo cat | TERMLINGS_AGENT_SLUG= termlings shop -'
has '"address":"agent:ada"' out
inside ada 0 'termlings shop env; env; termlings request env SHOP_KEY; termlings help shop; termlings complete -- sho'
has 'Already set' out && has 'Usage: termlings shop' out && lacks shop-secret out
inside ada 1 'cat .termlings/store/shop/file'
inside ada 1 'echo x | tee -a .termlings/apps/shop/run'
inside ada 1 'mkdir .termlings/apps/mine'
inside ada 1 'termlings request access keep SHOP_KEY why'
has 'key of an app' out
inside bob 1 'termlings shop true'
has 'not in the apps list' out
inside bob 1 'termlings tsak'
has 'no command named' out

begin 'an MCP server is an app, also for an agent that was running before it came'
echo '{"env": ["TOOLS_KEY"], "mcp": {"who": "agent", "server": {"command": "mcp-server", "env": {"TOKEN": "${TOOLS_KEY}"}}}}' >.termlings/apps/tools/app.json
inside ada 0 'termlings tools tools'
has picture out
inside ada 0 "termlings tools call echo '{\"text\": \"hello\"}'"
has hello out
inside ada 0 "termlings tools call env '{\"name\": \"TOKEN\"}'"
has '[TOOLS_KEY]' out && lacks tools-secret out
inside ada 1 'termlings tools call fail'
inside bob 1 'termlings tools tools'
has 'not in the apps list' out

begin 'the host of a server at an address is reached, with the key'
echo '{"env": ["TOOLS_KEY"], "mcp": {"server": {"url": "http://tools.test/mcp", "headers": {"Authorization": "Bearer ${TOOLS_KEY}"}}}}' >.termlings/apps/tools/app.json
exits 1 termlings tools tools >out 2>err # that host speaks no MCP
has 'POST http://tools.test/mcp Authorization=Bearer tools-secret-1' "$SCRATCH/world/requests"
inside ada 1 'termlings tools tools'
has 'only the operator' out

begin "an agent calls a server on the operator's machine, and never sees its key"
unset HTTP_PROXY HTTPS_PROXY
background env MCP_ADDRESS="$SCRATCH/mcp" MCP_TOKEN='Bearer tools-secret-1' mcp-server
eventually test -s "$SCRATCH/mcp"
port=$(sed 's/.*://' "$SCRATCH/mcp")
for server in "\"url\": \"http://127.0.0.1:$port/mcp\"" "\"type\": \"sse\", \"url\": \"http://localhost:$port/sse\""; do
	cat >.termlings/apps/tools/app.json <<-END
		{"env": ["TOOLS_KEY"], "mcp": {"who": "agent", "server": {$server, "headers": {"Authorization": "Bearer \${TOOLS_KEY}"}}}}
	END
	termlings tools tools >out
	has picture out
	inside ada 0 "termlings tools call echo '{\"text\": \"over http\"}'"
	has 'over http' out
done
inside ada 1 "attempt fetch http://127.0.0.1:$port/mcp"
lacks 'no good' out # what the server says to a caller without the key
inside bob 1 'termlings tools tools'
has 'not in the apps list' out
echo TOOLS_KEY=a-wrong-secret >.termlings/.env
inside ada 1 'termlings tools tools'
has 401 out && lacks a-wrong-secret out
