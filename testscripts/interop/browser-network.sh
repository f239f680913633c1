#!/bin/sh
# An agent's tabs, and all that their pages start, are held to that agent's list of hosts.
# shellcheck disable=SC2016 # commands in single quotes are for the agent's shell
OWN_HOSTS=1
. "$(dirname "$0")/lib.sh"
needs jq ss
needs_sandbox bwrap landlock
start_site
repository
make_hosts "$PUBLIC allowed.test refused.test"
background web-server "$SCRATCH/web" "$PUBLIC:80"
background web-server "$SCRATCH/operator" 127.0.0.1:3000
background attempt receive "$PUBLIC:3478" "$SCRATCH/datagrams"
eventually test -s "$SCRATCH/web/address" -a -s "$SCRATCH/operator/address" -a -s "$SCRATCH/datagrams"
files=$SCRATCH/web/files requests=$SCRATCH/web/requests
echo '{"agents": {"ada": {"connect": ["allowed.test"]}, "bob": {"connect": ["allowed.test"]}}}' >.termlings/sandbox.json
termlings spawn --quiet --agent ada -- puppet
termlings spawn --quiet --agent bob -- puppet
reads() { does "$1" 0 "termlings browser navigate '$2' >/dev/null && termlings browser extract"; }

begin "localhost is each agent's own"
for slug in ada bob; do
	does $slug 0 "mkdir -p own/files; echo \"<script>document.write('of $slug, after [' + document.cookie + ']'); document.cookie = 'by=$slug'</script>\" >own/files/page.html"
	does $slug 0 "web-server own 127.0.0.1:3000 >/dev/null 2>&1 & until [ -s own/address ]; do sleep 0.05; done"
	reads $slug http://localhost:3000/page.html
	has "of $slug, after []" out
done
test ! -s "$SCRATCH/operator/requests"
does ada 1 "termlings browser navigate $SITE/form"
has 'nothing listens on port' out

begin 'a refusal names the host and asks the operator, also after a redirect'
echo http://refused.test/secret >"$files/away.redirect"
for address in http://refused.test/secret https://refused.test/secret http://allowed.test/away; do
	does ada 1 "termlings browser navigate $address"
	has "refused.test is not on this sandbox's list of hosts; the operator has been asked" out
done
lacks secret "$requests"

begin 'nothing that a page starts gets further'
cat >"$files/busy.html" <<END
<link rel=dns-prefetch href=//prefetch.refused.test><link rel=preconnect href=http://preconnect.refused.test>
<img src=http://refused.test/secret-image><iframe src=http://refused.test/secret-frame></iframe>
<button onclick="window.open('http://refused.test/secret-popup')">Open</button>
<button id=call onclick="call(window.open()).catch(() => fetch('/no-call'))">Call</button>
<script>
const failed = (thing) => new Promise((done) => thing.onerror = thing.onclose = thing.onmessage = done)
const worker = new Worker(URL.createObjectURL(new Blob(["fetch('http://refused.test/secret-worker').finally(() => postMessage(0))"])))
navigator.sendBeacon('http://refused.test/secret-beacon')
const call = async (scope) => {
	const peer = new scope.RTCPeerConnection({iceServers: [{urls: ['stun:$PUBLIC:3478', 'stun:stun.refused.test']}]})
	peer.createDataChannel('')
	await peer.setLocalDescription()
}
const blank = document.body.appendChild(document.createElement('iframe')).contentWindow
Promise.allSettled([fetch('http://refused.test/secret-fetch'), failed(new WebSocket('ws://refused.test/secret-socket')), failed(worker), call(window), call(blank)])
	.then((all) => document.body.append('all tried, calls ' + all[3].status + ' ' + all[4].status))
</script>
END
does ada 0 'termlings browser navigate http://allowed.test/busy.html && termlings browser wait --text "all tried" && termlings browser extract && termlings browser click button'
has 'refused.test is not on' out
has 'calls rejected rejected' out
does ada 0 'termlings browser navigate http://allowed.test/busy.html && termlings browser click "#call"'
eventually grep -q no-call "$requests"
lacks secret "$requests"
lacks refused "$QUESTIONS"
same "$(cat "$SCRATCH/datagrams")" "$PUBLIC:3478"

begin "the operator's tabs are free, which shows that those guards would have seen it"
termlings browser navigate http://allowed.test/busy.html >out
termlings browser click button >out
for kind in image frame popup worker beacon fetch socket; do
	eventually grep -q "secret-$kind" "$requests"
done
eventually grep -qa refused "$QUESTIONS"
same "$(cat "$SCRATCH/datagrams")" "$PUBLIC:3478" # but for WebRTC's UDP, which is off everywhere

begin "the operator's login works for agents, and so does its end"
echo '<script>document.cookie = "ticket=tea; max-age=999"; localStorage.token = "cake"</script>' >"$files/in.html"
echo '<script>document.cookie = "ticket=; max-age=0"; localStorage.clear()</script>' >"$files/out.html"
echo '<script>document.write("has [" + document.cookie + "] [" + localStorage.token + "]")</script>' >"$files/who.html"
termlings browser navigate http://allowed.test/in.html >out
reads ada http://allowed.test/who.html
has 'has [ticket=tea] [cake]' out
termlings browser navigate http://allowed.test/out.html >out
reads ada http://allowed.test/who.html
has 'has [] [undefined]' out

begin 'so does one in IndexedDB'
cat >"$files/base.html" <<'END'
<body><script>
const opening = indexedDB.open('auth', 3)
opening.onupgradeneeded = () => opening.result.createObjectStore('users', {keyPath: 'id'}).createIndex('byName', 'name')
opening.onsuccess = () => {
	const users = opening.result.transaction('users', 'readwrite').objectStore('users')
	if (location.search) users.put({id: 1, name: location.search.slice(1)})
	users.index('byName').getAll().onsuccess = (event) => document.body.append('user [' + event.target.result.map((user) => user.name) + ']')
}
</script>
END
for user in tea coffee; do
	termlings browser navigate "http://allowed.test/base.html?$user" >out
	termlings browser wait --text "user [$user]" >out
	does ada 0 "termlings browser navigate http://allowed.test/base.html && termlings browser wait --text 'user [$user]'"
done

begin "a login in an agent's tab is everyone's, and outlasts the browser"
reads ada http://allowed.test/in.html
termlings browser stop >out
reads bob http://allowed.test/who.html
has 'has [ticket=tea] [cake]' out
same "$(termlings browser tabs --json | jget '#')" 1

begin 'a yes holds at once, for that agent, and its tab outlasts its restart'
termlings allow connect refused.test --agent bob >out
termlings stop bob >out
termlings spawn --quiet --sandbox-type landlock --agent bob -- puppet
reads bob http://refused.test/
has 'refused.test says hello' out
does ada 1 'termlings browser navigate http://refused.test/'
does bob 1 'termlings browser navigate http://localhost:3000/'
test ! -s "$SCRATCH/operator/requests"

begin "an agent that has started the browser cannot borrow another's way out"
termlings browser stop >out
reads bob http://allowed.test/
listening() { ss -Hltnp | awk '/"browser"/ { print $4 }'; }
own=$(listening)
reads ada http://allowed.test/
ada_route=$(listening | grep -vxF "$own")
attempt connect tcp "$ada_route"
does bob 1 "attempt connect tcp $ada_route"
has refused out

begin "a guest only looks at the operator's tab, which no list can hold"
termlings browser navigate http://allowed.test/who.html >out
does ada 0 "termlings browser accept $(termlings browser invite ada --json | jget id) && termlings browser extract"
has 'has [ticket=tea]' out
for command in 'navigate http://allowed.test/guest' 'click body' 'press Enter'; do
	does ada 1 "termlings browser $command"
	has 'you may only look at it' out
done
lacks guest "$requests"
does ada 0 'termlings browser leave'

begin "in a teammate's tab a guest goes only where both may, as do its redirects, sockets and workers"
echo "<script>const socket = () => new WebSocket('ws://refused.test/secret-socket').onclose = () => fetch('/tried').then(() => setTimeout(socket, 50))
socket(); new SharedWorker('shared.js'); fetch('http://refused.test/secret-fetch')</script>" >"$files/lasting.html"
echo "fetch('http://refused.test/secret-shared').finally(() => fetch('/shared-tried'))" >"$files/shared.js"
reads bob http://refused.test/
reads bob http://allowed.test/
does bob 0 'termlings browser invite ada --json'
does ada 0 "termlings browser accept $(jget id out)"
: >"$requests"
: >"$QUESTIONS"
for address in http://refused.test/secret http://allowed.test/away; do
	does ada 1 "termlings browser navigate $address"
	has 'refused.test is not on' out
done
does ada 1 'termlings browser navigate http://localhost:3000/'
has "is the owner's" out
does ada 0 'termlings browser navigate http://allowed.test/busy.html && termlings browser wait --text "all tried" && termlings browser click button'
does ada 0 'termlings browser navigate http://allowed.test/lasting.html'
eventually grep -q shared-tried "$requests"
lacks secret "$requests"
lacks refused "$QUESTIONS"

begin 'what it has started stays held after the invite, until the owner navigates'
does ada 0 'termlings browser leave'
tried_since() { [ "$(count /tried "$requests")" -gt $(($1 + 1)) ]; }
eventually tried_since "$(count /tried "$requests")"
reads bob http://refused.test/
has 'refused.test says hello' out
lacks secret "$requests"
same "$(termlings browser tabs --json | jq '[.[] | select(.owner == "agent:bob")] | length')" 1

begin "the owner's own page does reach that host, which shows that those guards would have seen it"
reads bob http://allowed.test/lasting.html
for kind in socket shared fetch; do
	eventually grep -q "secret-$kind" "$requests"
done

begin 'an invite grants the site that it is made on'
reads bob http://refused.test/
does bob 0 'termlings browser invite ada --json'
does ada 0 "termlings browser accept $(jget id out)"
reads ada http://refused.test/lent
has 'refused.test says hello' out
