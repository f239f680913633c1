#!/bin/sh
# Agents on another machine. Here that is only another home directory and environment;
# interop/machines.sh has machines that share no files.
# shellcheck disable=SC2016 # commands in single quotes are for the agent's shell
. "$(dirname "$0")/lib.sh"
needs_sandbox auto
needs ps

# machine NAME writes a command that reaches one. It is down while NAME.down exists.
machine() {
	mkdir -p "$SCRATCH/$1"
	cat >"$SCRATCH/$1.sh" <<-END
		#!/bin/sh
		test ! -e "$SCRATCH/$1.down" || { echo 'no route to $1' >&2; exit 255; }
		env >"$SCRATCH/$1.env"
		echo \$\$ >>"$SCRATCH/$1.logins"
		echo 'Welcome to $1'
		exec env -i HOME="$SCRATCH/$1" PATH="${2:-$PATH}" SHELL=false TERMLINGS_RUNTIME_DIR="$SCRATCH/$1.run" "\$@"
	END
	chmod +x "$SCRATCH/$1.sh"
}
machine far
far=$SCRATCH/far.sh
export TERMLINGS_RECOVERY_PACE=0.05 OPENAI_API_KEY=key-that-stays
echo one >shared
lines local.conf '/*.log*' >.gitignore
echo ignored >local.conf
agent bob 'manage_agents: true'
repository ada
land_settings '{"check": "test ! -e broken"}'
route() {
	cat >.termlings/spawn.json <<-END
		{"copy": ["local.conf"], "setup": "echo done >setup.log", "env": {"PUPPET_LOG": "puppet.log"},
		 "default": {"runtime": "puppet"}, "runtimes": {"puppet": {"default": {"command": "puppet"}}},
		 "agents": {"ada": {"on": "$1"}}}
	END
}

begin 'what is wrong with a machine is said by name, by spawn and by doctor'
says() {
	route "$1"
	refuses "$2" termlings spawn ada
	exits 1 termlings doctor >out
	has "$2" out
}
machine bare /usr/bin:/bin
says "$SCRATCH/bare.sh" 'termlings is not installed there'
mkdir "$SCRATCH/old-bin"
lines '#!/bin/sh' 'echo termlings 0.0.1' >"$SCRATCH/old-bin/termlings"
chmod +x "$SCRATCH/old-bin/termlings"
machine old "$SCRATCH/old-bin:/usr/bin:/bin"
says "$SCRATCH/old.sh" 'that machine has termlings 0.0.1, and this one'
machine lacking "$(dirname "$(command -v termlings)"):/usr/bin:/bin"
says "$SCRATCH/lacking.sh" 'puppet is not installed there'
touch "$SCRATCH/far.down"
says "$far" 'no route to far'
ln -s "$far" "$HOME/far.sh"
# shellcheck disable=SC2088 # for termlings to expand
route '~/far.sh'
refuses 'no route to far' termlings spawn ada
route "$far"
rm "$SCRATCH/far.down"
refuses 'only in a sandbox' termlings spawn ada --no-sandbox
refuses 'only in the background' as bob termlings spawn ada --on "$far"

begin 'an untrusted workspace runs no such command'
TERMLINGS_TRUST='' exits 1 termlings spawn ada --dry-run 2>err
TERMLINGS_TRUST='' exits 1 termlings trust >out 2>&1
has "$far" out
test ! -e "$SCRATCH/far.logins"

begin 'a start takes one login, which gets no key, and makes the checkout there'
termlings spawn ada >out
has 'started ada on puppet, through' out
same "$(count '' "$SCRATCH/far.logins")" 1
lacks key-that-stays "$SCRATCH/far.env"
tree=$(checkout_of ada path)
case $tree in "$SCRATCH/far/"*) ;; *) fail "the checkout is $tree" ;; esac
same "$(cat "$tree/shared" "$tree/local.conf" "$tree/setup.log")" "$(lines one ignored 'done')"
test ! -e "$tree/.git/objects/info/alternates"

begin 'mail, calls, presence and the screen work as they do here'
# there STATUS COMMAND has ada run a command, into the file out.
there() {
	rm -f "$tree/out.log"
	termlings message ada "RUN ($2) >out.log 2>&1; echo status \$? >>out.log" >/dev/null
	termlings presence wait ada --until idle --timeout 60 >/dev/null
	cp "$tree/out.log" out
	has "status $1" out
}
there 0 'echo piped | termlings message bob -; echo $HOME'
mailed bob piped
has "$SCRATCH/far/" out
there 1 'termlings allow connect example.com'
has 'only the operator' out
termlings attach --print ada >out
test -s out
there 1 "cat $PWD/local.conf"

begin 'a path in a call is one on its machine'
there 0 "(echo name; echo Acme) >orgs.log; termlings crm import orgs.log --type org && termlings crm export --type org --out back.log"
has Acme "$tree/back.log"
there 1 "termlings crm import $PWD/shared --type org"

begin 'it lands, and catches up with what others land'
cloned bob
commits bob theirs
termlings land bob >/dev/null
there 0 'echo two >mine; git add mine; git commit -qm mine; termlings land; cat theirs'
same "$(git log --format=%s main | xargs)" 'mine theirs first'
same "$(git -C "$tree" rev-parse HEAD)" "$(git rev-parse main)"
same "$(count '' "$SCRATCH/far.logins")" 1

begin 'it reaches only its list, through the proxy here, and its own servers can be reached'
background web-server "$SCRATCH/web"
eventually test -s "$SCRATCH/web/address"
port=$(sed 's/.*://' "$SCRATCH/web/address")
there 1 "attempt fetch http://127.0.0.1:$port/"
there 1 'attempt fetch http://unlisted.invalid/'
termlings request list >out
has unlisted.invalid out
termlings allow connect "localhost:$port" --agent ada >/dev/null
there 0 "attempt fetch http://127.0.0.1:$port/"
there 0 '(web-server web.log >/dev/null 2>&1 &); until test -s web.log/address; do sleep 0.05; done'
attempt fetch "$(termlings port ada "$(sed 's/.*://' "$tree/web.log/address")")" >out
has 'says hello' out

begin 'a secret arrives with no restart'
there 0 'termlings request env DEPLOY_TOKEN why --json'
echo s3cret | termlings request answer "$(sed '$d' out | jget id)" - >/dev/null
there 0 '. "$TERMLINGS_SECRETS"; echo "is $DEPLOY_TOKEN"'
has 'is s3cret' out

begin 'when the link drops, the agent is offline with the reason, and nothing runs on'
there 0 "echo uncommitted >draft; (sleep 600.$$ >/dev/null 2>&1 &)"
# shellcheck disable=SC2009 # pgrep is not POSIX
running() { ps -A -o args | grep -qx "sleep 600.$$"; }
running
touch "$SCRATCH/far.down"
kill -9 "$(tail -n 1 "$SCRATCH/far.logins")"
eventually status_is ada state offline
is_unreachable() { termlings presence ada | grep -q 'no route to far'; }
eventually is_unreachable
eventually not running
termlings message ada 'RUN echo back >back.log' >/dev/null

begin 'it comes back by itself, with its work and its mail'
rm "$SCRATCH/far.down"
eventually grep -qx back "$tree/back.log"
same "$(cat "$tree/draft")" uncommitted

begin 'a program that fails at once there is reported to its starter'
refuses 'bad settings' termlings spawn bob --on "$far" -- sh -c 'echo bad settings; exit 3'

begin 'mail to a program that reports nothing is not lost on the way'
termlings spawn bob --on "$far" -q -- sh -c 'echo ready; exec cat >>read.log' 2>/dev/null
theirs=$(checkout_of bob path)
termlings message bob first >/dev/null
eventually grep -q first "$theirs/read.log"
eventually not mailed bob first
link=$(tail -n 1 "$SCRATCH/far.logins")
kill -STOP "$link"
termlings message bob second >/dev/null
eventually held bob 'not reading'
kill -9 "$link"
eventually grep -q second "$theirs/read.log"
termlings stop bob >/dev/null

begin 'it moves between machines with its commits and its changes'
there 0 'echo three >later; git add later; git commit -qm later; git stash -qu'
refuses 'it has a stash' termlings spawn ada --respawn --on here
within ada 'git stash pop -q >/dev/null'
termlings spawn ada --on here >/dev/null
test ! -e "$tree"
tree=$(checkout_of ada path)
same "$(cat "$tree/draft" "$tree/later")" "$(lines uncommitted three)"
termlings stop ada >/dev/null
termlings spawn ada >out
has through out
tree=$(checkout_of ada path)
there 0 'cat draft later; git log -1 --format=%s'
same "$(xargs <out)" 'uncommitted three later status 0'

begin 'a machine that has lost the checkout gets another, and stop leaves nothing running'
termlings stop ada >/dev/null
eventually gone "$(tail -n 1 "$SCRATCH/far.logins")"
rm -rf "$SCRATCH/far/.local"
termlings spawn ada 2>err >/dev/null
has 'is gone from' err
same "$(within ada 'cat later')" three
termlings stop ada >/dev/null
tree=$(checkout_of ada path)
termlings checkout remove ada --force >/dev/null
test ! -e "$tree"

begin 'an ACP agent resumes there, but not once the machine has lost what it had'
echo "{\"on\": \"$far\", \"default\": {\"runtime\": \"parrot\"}, \"acp\": {\"parrot\": {\"command\": \"acp-parrot p\"}}}" >.termlings/spawn.json
termlings spawn ada >/dev/null 2>&1
termlings message ada hello >/dev/null
termlings presence wait ada --until idle --timeout 60 >/dev/null
termlings spawn ada --respawn >out
has 'resumed ada' out
termlings stop ada >/dev/null
rm -rf "$SCRATCH/far/.local"
termlings spawn ada >out 2>err
has 'started ada' out
has 'starts a new conversation' err
