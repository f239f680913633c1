#!/bin/sh
# What a sandbox can reach. The user's own proxy, on loopback, plays every host.
# shellcheck disable=SC2016 # commands in single quotes are for the sandbox's shell
. "$(dirname "$0")/lib.sh"
needs_sandbox bwrap landlock
needs git

# serve NAME starts a server, and prints its port.
serve() {
	background web-server "$SCRATCH/$1" >/dev/null
	eventually test -s "$SCRATCH/$1/address"
	cut -d: -f2 "$SCRATCH/$1/address"
}
unset NO_PROXY no_proxy http_proxy https_proxy
HTTP_PROXY=http://user:secret@127.0.0.1:$(serve world)
export HTTP_PROXY HTTPS_PROXY="$HTTP_PROXY" GOPROXY=off
world=$SCRATCH/world/requests
database=$(serve database)
background attempt receive 127.0.0.1:0 "$SCRATCH/datagrams"
eventually test -s "$SCRATCH/datagrams"
datagrams=$(cat "$SCRATCH/datagrams")
confined() { termlings sandbox-exec --type "$type" "$@"; }

for type in bwrap landlock; do
	begin "$type: a host that is not on the list is refused at once, by name"
	: >"$world"
	exits 1 confined -- attempt fetch http://one.test/ >out 2>err
	has 'one.test is not on' out
	has 'sandbox-exec: one.test is not on' err
	has 'allow it with --connect one.test' err
	exits 1 confined -- attempt fetch https://one.test:8443/ >out 2>err
	has 'allow it with --connect one.test:8443' err
	test ! -s "$world"

	begin "$type: names, wildcards and ports"
	same "$(confined --connect ONE.test -- attempt fetch http://one.test./)" 'one.test. says hello'
	has 'GET http://one.test./ Proxy-Authorization=Basic dXNlcjpzZWNyZXQ=' "$world"
	same "$(confined --connect '*.one.test' -- attempt fetch http://a.b.one.test/)" 'a.b.one.test says hello'
	exits 1 confined --connect '*.one.test' -- attempt fetch http://none.test/ >out 2>err
	exits 1 confined --connect one.test -- attempt fetch http://one.test:81/ >out 2>err
	printf 'GET / HTTP/1.0\r\nHost: tunnelled\r\n\r\n' >request
	confined --connect one.test:81 -- termlings proxy dial one.test 81 <request >out
	has 'CONNECT one.test:81 Proxy-Authorization=Basic' "$world"
	confined --connect one.test -- env >out
	lacks secret out

	begin "$type: a program that ignores the proxy gets nowhere"
	exits 1 confined -- attempt connect tcp "127.0.0.1:$database" 2>err
	has refused err
	confined -- attempt send tcp "127.0.0.1:$database" >out 2>err || true
	has 'has a socket' out
	confined -- attempt send udp "$datagrams" >out 2>err || true
	has 'has a socket' out
	lacks /sent "$SCRATCH/database/requests"
	lacks /sent "$SCRATCH/datagrams"
	exits 1 confined -- sh -c 'echo "GET / HTTP/1.0" | attempt connect tcp "${HTTP_PROXY#http://}" && echo reached the proxy && attempt connect tcp 127.0.0.1:'"$database" >out 2>err
	has 'reached the proxy' out

	begin "$type: an allowed port of the host's appears, and the sandbox's own servers work"
	same "$(confined --connect "localhost:$database" -- attempt fetch "http://localhost:$database/")" "localhost:$database says hello"
	confined -- sh -c 'web-server "$TMPDIR/own" :0 & until [ -s "$TMPDIR/own/address" ]; do sleep 0.05; done
		attempt fetch "http://127.0.0.1:$(sed "s/.*://" "$TMPDIR/own/address")/"' >out
	has 'says hello' out

	begin "$type: --no-network has no proxy, and * has the host's network"
	exits 1 confined --no-network --connect one.test -- attempt connect tcp "127.0.0.1:$database" 2>err
	confined --connect '*' -- attempt connect tcp "127.0.0.1:$database"
done

begin 'the guards above would have seen what they look for'
confined --connect '*' -- attempt send udp "$datagrams" >out
eventually grep -q /sent "$SCRATCH/datagrams"

begin 'a faulty entry is refused, with the right one'
exits 125 confined --connect https://one.test/path -- true 2>err
has 'give its host alone: one.test' err
exits 125 confined --connect localhost -- true 2>err
has 'needs a port' err

begin 'the log says who reached and was refused what'
termlings proxy log --refused --json >out
same "$(jget 0.host out) $(jget 0.outcome out)" 'one.test refused'
termlings proxy log >out
grep -q 'reached  *a.b.one.test:80' out

type=auto
begin "the user's mirrors and remotes are reached, and the user's proxy is no door"
mkdir "$SCRATCH/second"
cd "$SCRATCH/second"
git init -q .
git remote add origin git@forge.test:team/project.git
lines 'registry=http://mirror.test/npm/' "https-proxy=http://127.0.0.1:$database" >"$HOME/.npmrc"
lines '@team:registry=http://team.test/' "@local:registry=http://127.0.0.1:$database/" >.npmrc
for host in mirror.test forge.test:443 team.test; do
	same "$(confined -- attempt fetch "http://$host/")" "$host says hello"
done
exits 1 confined -- attempt connect tcp "127.0.0.1:$database" 2>err
confined -- sh -c 'cat ~/.npmrc; git config core.sshCommand' >out
lacks https-proxy out
has 'proxy dial' out

begin "a sandbox cannot widen its own list through the project's files"
confined -- sh -c 'echo registry=http://planted.test/ >.npmrc'
has planted .npmrc
exits 1 confined -- attempt fetch http://planted.test/ >out 2>err

begin "a package manager is asked for its registry, and the registry for its files, once the project uses it"
mkdir "$SCRATCH/bin"
lines '#!/bin/sh' 'echo "failed to download from http://index.test/config.json" >&2' >"$SCRATCH/bin/cargo"
chmod +x "$SCRATCH/bin/cargo"
PATH=$SCRATCH/bin:$PATH
echo '{"dl": "http://files.test/crates"}' >"$SCRATCH/world/files/config.json"
exits 1 confined -- attempt fetch http://index.test/ >out 2>err
mkdir part
touch part/Cargo.toml
confined -- sh -c 'attempt fetch http://index.test/ && attempt fetch http://files.test/' >out
has 'files.test says hello' out
exits 1 confined -- attempt fetch http://other.test/ >out 2>err

cd "$SCRATCH/project"
repository ada bob
agent ada 'apps: [messaging]' # and is told of answers all the same
pending() { termlings request list --json | jget "$1"; }
echo '{"env": {"PUPPET_LOG": "mail.log"}}' >.termlings/spawn.json

for type in bwrap landlock; do
	echo "{\"type\": \"$type\"}" >.termlings/sandbox.json
	termlings spawn --quiet --agent ada -- puppet
	termlings spawn --quiet --agent bob -- puppet

	begin "$type: the operator gets one request for a host, however many try"
	does ada 1 "attempt fetch http://$type.test/ || attempt fetch https://$type.test/"
	has "$type.test is not on this sandbox's list of hosts; the operator has been asked ($(pending 0.id))" out
	does bob 1 "attempt fetch http://$type.test/"
	same "$(termlings request list --json | grep -c '"question"')" 1

	begin "$type: a yes for one agent works with no restart, and only for that agent"
	termlings request answer "$(pending 0.id)" 'this agent' >/dev/null
	eventually grep -q 'try again' "$(checkout_of ada path)/mail.log"
	does ada 0 "attempt fetch http://$type.test/"
	does bob 1 "attempt fetch http://$type.test/"

	begin "$type: a no is not asked again, and once is not written down"
	termlings request answer "$(pending 0.id)" no >/dev/null
	does bob 1 "attempt fetch http://$type.test/"
	has 'the operator has said no' out
	does bob 0 "termlings request access connect $type.test 'the tests need it'"
	termlings request answer "$(pending 0.id)" once >/dev/null
	does bob 0 "attempt fetch http://$type.test/"
	same "$(termlings allow list --json | grep -c "$type.test")" 1

	begin "$type: allow and its removal hold at once, also for a port of the host's"
	termlings allow connect "localhost:$database" >/dev/null
	does bob 0 "attempt fetch http://127.0.0.1:$database/"
	termlings allow connect "localhost:$database" --remove >/dev/null
	does bob 1 "attempt fetch http://127.0.0.1:$database/"

	begin "$type: the operator reaches an agent's server, and a teammate does not"
	does ada 0 'rm -rf own; web-server own >/dev/null 2>&1 & until [ -s own/address ]; do sleep 0.05; done; cut -d: -f2 own/address'
	port=$(cat out)
	url=$(termlings port ada "$port")
	same "$(attempt fetch "$url/")" "${url#http://} says hello"
	same "$(termlings port ada "$port")" "$url"
	does bob 1 "attempt fetch http://127.0.0.1:$port/ || attempt fetch $url/"
	if [ "$type" = bwrap ]; then
		does bob 0 "web-server own 127.0.0.1:$port >/dev/null 2>&1 & until [ -s own/address ]; do sleep 0.05; done"
	fi
	termlings stop --all >/dev/null
done
refuses 'is not running' termlings port ada 3000

begin 'a set-up or a check that is refused a host says how to allow it'
agent cy
echo '{"setup": "attempt fetch https://setup.test/ 2>/dev/null || { seq 500; false; }"}' >.termlings/spawn.json
exits 1 termlings spawn --agent cy -- true >out 2>err
has 'termlings allow connect setup.test' err
echo '{"env": {"PUPPET_LOG": "mail.log"}}' >.termlings/spawn.json
land_settings '{"check": "attempt fetch http://check.test/ >/dev/null 2>&1 || { seq 500; false; }"}'
within ada 'git clean -fdq'
commits ada checked
exits 1 within ada 'termlings land' >out 2>&1
has 'termlings allow connect check.test' out
termlings allow connect check.test >/dev/null
within ada 'termlings land' >out 2>&1

begin 'a host that a pull adds waits for trust'
unset TERMLINGS_TRUST
git add .termlings
git commit -qm settings
termlings trust --yes >/dev/null
termlings spawn --quiet --agent ada -- puppet
git clone -q . "$SCRATCH/theirs"
echo '{"type": "landlock", "connect": ["pulled.test"]}' >"$SCRATCH/theirs/.termlings/sandbox.json"
git -C "$SCRATCH/theirs" commit -qam widen
git pull -q --ff-only "$SCRATCH/theirs" main
does ada 1 'attempt fetch http://pulled.test/'
termlings trust --yes >/dev/null
does ada 0 'attempt fetch http://pulled.test/'
