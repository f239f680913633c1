#!/bin/sh
# What the browser app does without a browser. interop/browser*.sh have the rest.
. "$(dirname "$0")/lib.sh"
agent ada
agent bob
agent bare 'apps: []'
ada() { as ada termlings browser "$@"; }
export TERMLINGS_BROWSER="$SCRATCH/no-browser"
folder=.termlings/browser

begin 'status, patterns and stop need no browser, and write nothing'
same "$(termlings browser --json | jget process.status)" stopped
same "$(termlings browser patterns list --json) $(ada invites --json)" '[] []'
same "$(termlings browser stop --json | jget wasRunning)" false
test ! -e "$folder"
refuses 'is disabled' as bare termlings browser status
refuses 'only the operator' ada hold

begin 'with none installed, the error says what to do'
refuses 'TERMLINGS_BROWSER' ada navigate "http://127.0.0.1:0/"
refuses 'browser start' ada snapshot

begin 'init keeps what Termlings 0.3.19 wrote, and finds its logins'
termlings browser init --json >out 2>err
fresh=$(jget location out)
same "${fresh%-*}" "$HOME/.termlings/chrome-profiles/project"
theirs=$HOME/.termlings/chrome-profiles/other-name-${fresh##*-}
mkdir -p "$theirs"
echo '{"port": 9222, "autoStart": false, "startupAttempts": 3}' >"$folder/config.json"
same "$(termlings browser init --json 2>err | jget location)" "$theirs"
same "$(jget port "$folder/config.json")" 9222
refuses 'the browser is not running' ada navigate "http://127.0.0.1:0/"

begin 'a browser that fails to start is quoted, and leaves nothing running'
printf '#!/bin/sh\necho "no luck with $*" >&2\nexit 3\n' >"$TERMLINGS_BROWSER"
chmod +x "$TERMLINGS_BROWSER"
refuses 'no luck' termlings browser start --headless
has "--user-data-dir=$theirs --remote-debugging-pipe" err
same "$(termlings browser status --json | jget process.status)" stopped
printf '#!/bin/sh\necho "No usable sandbox!" >&2\nexit 1\n' >"$TERMLINGS_BROWSER"
refuses 'TERMLINGS_BROWSER_SANDBOX=off' termlings browser start --headless
printf '#!/bin/sh\nexec sleep 600\n' >"$TERMLINGS_BROWSER"
echo '{"startupTimeoutMs": 500}' >"$folder/config.json"
refuses 'did not start in time' termlings browser start --headless

begin 'settings that are damaged or unsafe are refused'
echo '{"timeout": 30}' >"$folder/config.json"
refuses 'timeout must be from 500' termlings browser status
echo '{"profilePath": "logins"}' >"$folder/config.json"
refuses 'agents could read the logins' termlings browser start --headless

begin "a profile of the user's own may be hidden, and keeps its saved tabs"
mkdir -p logins/Default/Sessions
echo '{"hide": ["logins"]}' >.termlings/sandbox.json
printf '#!/bin/sh\necho "$*" >&2\n' >"$TERMLINGS_BROWSER"
refuses "--user-data-dir=$PWD/logins" termlings browser start --headless
test -d logins/Default/Sessions
echo '{"autoStart": false}' >"$folder/config.json"

begin 'an agent may open only the web, whoever wrote the address'
ada patterns save any --navigate '{address}' >out
ada patterns save scheme --navigate '{scheme}://{rest}' >out
for address in "file://$SCRATCH/a" " FiLe:$SCRATCH/a" "$SCRATCH/a" view-source:http://127.0.0.1:0/ chrome://version devtools://devtools \
	filesystem:http://127.0.0.1:0/temporary/a 'javascript:alert(1)' data:text/html,a about:version; do
	refuses 'only http, https and about:blank' ada navigate "$address"
	refuses 'only http, https and about:blank' termlings browser patterns execute any "address=$address"
done
refuses 'only http, https and about:blank' ada patterns execute scheme scheme=file "rest=$SCRATCH/a"
refuses 'only http, https and about:blank' ada patterns save local --navigate 'file:///{path}'

begin "a pattern is its author's, and its filters may read only the snapshot"
ada patterns save titles --navigate='http://127.0.0.1:0/{q}' --sites=a,b --filters='[{"name": "title", "jq": ".title"}]' >out
ada patterns view titles >out
same "$(jget pattern.wait_ms out) $(jget added_by out) $(jget sites out)" '2000 agent:ada ["a","b"]'
refuses 'needs a value for {q}' ada patterns execute titles
refuses 'may not replace' as bob termlings browser patterns save titles --navigate about:blank
refuses 'env is not allowed' ada patterns save keys --navigate about:blank --filters '[{"name": "keys", "jq": "env"}]'
exits 1 ada patterns save ../config --navigate about:blank 2>err
echo '{"pattern": ' >"$folder/query-patterns/damaged.json"
same "$(ada patterns --json 2>err | jget '*.id')" "$(lines any scheme titles)"
has damaged.json err

begin 'history and the feed have each attempt, but no typed text or query'
refuses 'not running' ada type r1 classified
refuses 'not running' ada navigate 'http://ada:classified@127.0.0.1:0/find?q=classified#classified'
same "$(tail -n 2 "$folder/history/all.jsonl" | jget args.0)" "$(lines r1 http://127.0.0.1:0/find)"
exits 1 grep -r classified .termlings

begin 'a call for help needs no browser either'
ada request-help 'Please sign in.' >out
termlings conversation ada >out
has 'Please sign in.' out

begin 'its entries leave the feed with the setting, and with the app'
termlings activity >out
has 'asked for help in the browser' out
for settings in '{"settings": {"showBrowserActivity": false}}' '{"apps": {"defaults": {"browser": false}}}'; do
	echo "$settings" >.termlings/workspace.json
	termlings activity >out 2>err
	termlings brief >>out
	lacks 'asked for help' out
done
rm .termlings/workspace.json

begin 'an agent whose sandbox has no network gets none from the browser'
needs_sandbox auto
refuses 'not running' termlings sandbox-exec --agent ada -- termlings browser extract
echo '{"noNetwork": true}' >.termlings/sandbox.json
for command in start extract tabs 'navigate about:blank' 'patterns execute any address=about:blank'; do
	# shellcheck disable=SC2086 # a command is words
	refuses 'has no network' termlings sandbox-exec --agent ada -- termlings browser $command
done
