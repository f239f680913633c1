#!/bin/sh
# The list of hosts, in a namespace with names and addresses of its own.
# shellcheck disable=SC2016 # commands in single quotes are for the sandbox's shell
OWN_HOSTS=1
. "$(dirname "$0")/lib.sh"
needs getent git nsenter ssh
needs_sandbox bwrap landlock
parts=$SOURCE/testscripts/interop/network
make_hosts "$PUBLIC public.test forge.test" '10.9.0.1 private.test' '169.254.9.1 link.test' '127.0.0.1 loop.test' '198.20.0.1 self.test'
background web-server "$SCRATCH/web" :80
background attempt receive "$PUBLIC:9" "$SCRATCH/datagrams"
background node "$parts/socks.mjs" "$SCRATCH" "$PUBLIC"
echo pears >file
repository ada
background node "$parts/forge.mjs" "$PUBLIC" "$PWD"
eventually test -s "$SCRATCH/web/address" -a -s "$SCRATCH/datagrams" -a -s "$SCRATCH/socks-port"
eventually attempt connect tcp "$PUBLIC:22"
requests=$SCRATCH/web/requests
export TERMLINGS_LANDLOCK_ABI=4
confined() { termlings sandbox-exec --type "$type" "$@"; }

for type in bwrap landlock; do
	begin "$type: an allowed host is reached by the proxy, and in no other way"
	same "$(confined --connect public.test -- attempt fetch http://public.test/)" 'public.test says hello'
	: >"$requests"
	confined --connect public.test -- sh -c 'attempt connect tcp $0:80 || echo no connection
		attempt send tcp $0:80; attempt send udp $0:9; getent hosts words.public.test || echo no name' "$PUBLIC" >out 2>err
	same "$(cat out)" "$(lines 'no connection' 'has a socket' 'has a socket' 'no name')"
	exits 1 confined -- attempt fetch http://words.refused.test/ >out 2>err
	has 'is not on' out
	test ! -s "$requests"
	lacks sent "$SCRATCH/datagrams"
	lacks words "$QUESTIONS"

	begin "$type: an allowed name that leads to no public address needs that address on the list too"
	for name in private link loop self; do
		for scheme in http https; do
			exits 1 confined --connect '*.test' -- attempt fetch $scheme://$name.test/ >out 2>err
			has 'which is not a public address' err
		done
	done
	test ! -s "$requests"
	same "$(confined --connect private.test --connect 10.0.0.0/8 -- attempt fetch http://private.test/)" 'private.test says hello'

	begin "$type: the user's SOCKS proxy is obeyed, and its password stays outside"
	: >"$SCRATCH/socks"
	lines 'GET / HTTP/1.0' 'Host: tunnelled' '' >request
	(
		ALL_PROXY=socks5://me:hush@127.0.0.1:$(cat "$SCRATCH/socks-port")
		export ALL_PROXY
		confined --connect public.test -- sh -c 'attempt fetch http://public.test/; termlings proxy dial public.test 80 <request; env' >out
	)
	has 'public.test says hello' out
	lacks hush out
	same "$(cat "$SCRATCH/socks")" "$(lines 'hush public.test:80' 'hush public.test:80')"

	begin "$type: git reaches the repository's remote over ssh, and no other"
	clone='echo "StrictHostKeyChecking=no" >"$TMPDIR/ssh"; git -c core.sshCommand="$(git config core.sshCommand) -F $TMPDIR/ssh -o UserKnownHostsFile=/dev/null" clone -q git@forge.test:project "$TMPDIR/clone" && cat "$TMPDIR/clone/file"'
	exits 128 confined -- sh -c "$clone" >out 2>err
	has 'forge.test:22 is not on' err
	git remote add origin git@forge.test:project
	same "$(confined -- sh -c "$clone" 2>err)" pears
	git remote remove origin
done

begin 'those guards would have seen what they look for'
confined --connect '*' -- sh -c 'attempt send udp $0:9; getent hosts words.public.test || true' "$PUBLIC" >out
eventually grep -q sent "$SCRATCH/datagrams"
eventually grep -q words "$QUESTIONS"

if [ "$(id -u)" -eq 0 ]; then
	begin 'a server under Landlock cannot be reached from another machine'
	background unshare --net sleep 600
	other=$!
	moved() { [ "$(readlink "/proc/$other/ns/net")" != "$(readlink /proc/self/ns/net)" ]; }
	eventually moved
	ip link add near type veth peer name far netns "$other"
	ip address add 10.8.0.1/24 dev near
	ip link set near up
	nsenter -t "$other" -n sh -c 'ip address add 10.8.0.2/24 dev far; ip link set far up'
	eventually nsenter -t "$other" -n attempt fetch http://10.8.0.1/
	background termlings sandbox-exec --type landlock -- web-server own :3000
	eventually attempt fetch http://127.0.0.1:3000/
	exits 1 nsenter -t "$other" -n attempt fetch http://10.8.0.1:3000/ 2>err
	has refused err
fi

ORDINARY_USER=$(id -u nobody) # ssh wants a user who is in the password file
again_as_user
