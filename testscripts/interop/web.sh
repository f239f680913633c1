#!/bin/sh
# The page in Chromium, through a real ssh tunnel, with a team at work.
# shellcheck disable=SC2016 # steps in single quotes are for the page
. "$(dirname "$0")/lib.sh"
needs ssh sshd ssh-keygen
needs_sandbox bwrap landlock
start_site
export MARKUP='<img src=x onerror="document.title=1"></script><b id=planted>&amp;'
agent eve 'name: <i id=planted>Eve' 'title: <u id=planted>'
repository ada
lines /address '/chromium-*' /processes /spent >>.git/info/exclude
echo '{"default": {"runtime": "puppet", "preset": "default"}, "runtimes": {"puppet": {"default": {"command": "puppet"}}}}' >.termlings/spawn.json
termlings spawn --quiet ada
RELEASE=$(checkout_of ada path)/release
export RELEASE
drive() { node "$SOURCE/testscripts/interop/web-driver.mjs" "$@" >out; }

background termlings web --json >"$SCRATCH/printed"
web=$!
eventually test -s "$SCRATCH/printed"
url=$(jget url "$SCRATCH/printed") port=$(jget port "$SCRATCH/printed")
token=${url#*#}

begin 'the token is in no command line'
ps -Aww -o args >processes
has 'web --json' processes
lacks "$token" processes

keys=$SCRATCH/keys
mkdir "$keys"
ssh-keygen -q -t ed25519 -N '' -f "$keys/key"
echo "operator:x:1000:1000::$keys:/bin/sh" >"$keys/passwd"
# Both ends want a user that they can look up, and as root sshd would want more.
as_operator() { exec bwrap --unshare-user --uid 1000 --gid 1000 --die-with-parent --dev-bind / / --bind "$keys" /etc "$@"; }
background as_operator "$(command -v sshd)" -D -f /dev/null -E "$keys/log" -p 2222 -h "$keys/key" -o ListenAddress=127.0.0.1 \
	-o StrictModes=no -o PidFile=none -o AuthorizedKeysFile="$keys/key.pub"
eventually attempt connect tcp 127.0.0.1:2222
background as_operator ssh -F /dev/null -N -p 2222 -i "$keys/key" -o StrictHostKeyChecking=no -o LogLevel=error -L "8123:127.0.0.1:$port" 127.0.0.1
eventually get http://localhost:8123/
echo "http://localhost:8123/#$token" >address

begin 'it follows the team, keeps text as text, fits a phone, and loads nothing from elsewhere'
mkdir -p .termlings/store/usage
echo "{\"id\": \"1\", \"ts\": $(date +%s)000, \"agent\": \"ada\", \"model\": \"m\", \"costUsd\": 1.25}" >spent
drive 'screen 1280x800 light' \
	'until shows("#link", "live") && shows("#agents", "idle") && !$(".talking") && !location.hash' \
	'until [...document.images].length > 0 && [...document.images].every((image) => image.naturalWidth === 11)' \
	'sh termlings message ada "HOLD release"' \
	'until shows("#agents", "working") && $(".talking").getAnimations().length === 1' \
	'sh touch "$RELEASE"' 'until !$(".talking")' \
	'sh cat spent >>.termlings/store/usage/$(date +%F).jsonl' \
	'until shows("#summary", "$1.25 today") && shows(".legend", "$1.25") && $(".chart i").offsetHeight > 100' \
	'sh termlings task create "$MARKUP" --assign eve; termlings message eve "$MARKUP $(printf %0900d 0)"' \
	'sh TERMLINGS_AGENT_SLUG=eve termlings request confirm "$MARKUP"' \
	"until ['#needs', '#agents', '#tasks', '#feed'].every((part) => shows(part, '$MARKUP')) && shows('#agents', '<i id=planted>Eve')" \
	'until !$("#planted") && document.title.startsWith("(1) ")' \
	'until getComputedStyle(document.body).color === "rgb(30, 30, 34)"' \
	'screen 360x740 dark' \
	'until getComputedStyle(document.body).color === "rgb(233, 233, 237)" && document.documentElement.scrollWidth === 360' \
	'until (window.old = true, location.reload(), true)' 'until !window.old && shows("#link", "live")'
same "$(grep -v '^request data:' out | grep -v '^console' | sort -u | sed 's|http://localhost:8123||; s/ $//')" \
	"$(lines 'request /' 'request /live' 'request /page.css' 'request /page.js')"

begin 'the browser itself would refuse markup'
drive 'until shows("#link", "live")' 'until (() => { try { document.body.innerHTML = "<b>" } catch (error) { return error.message.includes("TrustedHTML") } })()'

begin 'without the token it shows nothing of the team'
echo 'http://localhost:8123/#WRONG' >address
drive 'until shows("#link", "locked") && !document.body.textContent.includes("ada")'

begin 'the shared browser is refused, even with the token and whatever the list'
for list in example.test "localhost:$port" '*'; do
	echo "{\"connect\": [\"$list\"]}" >.termlings/sandbox.json
	for backend in bwrap landlock; do
		current_case="the shared browser, under $backend with $list"
		TERMLINGS_SPAWN_SANDBOX=$backend termlings spawn --quiet bob
		same "$(jget sandbox .termlings/store/launchers/bob.json)" $backend
		does bob 0 "termlings browser navigate '${url%#*}?$backend$list#$token'; termlings browser extract"
		case $list in
		example.test) has "nothing listens on port $port in the sandbox" out ;;
		*) has 'closed to agents' out ;;
		esac
		termlings stop bob >out
	done
done
termlings browser navigate "$url" >out 2>&1 || true
termlings browser extract >out
has 'closed to agents' out

begin 'it says so when the server has gone'
echo "$url" >address
drive 'until shows("#link", "live")' "sh kill $web" 'until shows("#link", "reconnecting") && shows("#notice", "out of date")'
