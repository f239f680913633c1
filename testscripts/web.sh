#!/bin/sh
# The page's server: who gets in, and what it sends. interop/web.sh has the browser.
. "$(dirname "$0")/lib.sh"
agent ada

begin 'it prints an address on loopback, whose token is written nowhere else'
background termlings web --json >printed 2>log
web=$!
eventually test -s printed
url=$(jget url printed) port=$(jget port printed)
token=${url#*#} site=http://127.0.0.1:$port
same "$url ${#token}" "$site/#$token 26"
rm printed
get "$site/" >out
has '<title>termlings</title>' out
exits 1 grep -rqF "$token" "$SCRATCH"

begin 'the team is sent for the token, and again at each change'
refuses 401 get "$site/live"
background get "$site/live" "Authorization: Bearer $token" >live 2>/dev/null
eventually grep -q '"part":"team".*"agent":"ada"' live
agent bob
termlings task create 'Water the kale' --assign bob >out
termlings message bob 'The can is by the door' >out 2>err
mkdir -p .termlings/store/usage
echo "{\"id\": \"1\", \"ts\": $(date +%s)000, \"agent\": \"bob\", \"model\": \"m\", \"costUsd\": 1.25}" >>".termlings/store/usage/$(date +%F).jsonl"
for sent in 'team.*Water the kale' 'avatars.*"bob"' 'tasks.*Water the kale' 'feed.*by the door' 'spend.*"bob":{"usd":1.25'; do
	eventually grep -q "^{\"part\":\"$sent" live
done

begin "the feed drops a task's id, and no word of its title"
termlings task create 'Mend the event_loop' >out
eventually grep -q '"part":"feed".*"created task: Mend the event_loop"' live

begin 'a damaged file is named, and the page goes on once it is mended'
tasks=.termlings/store/tasks/tasks.json
cp $tasks whole
echo '[{' >$tasks
eventually grep -q '"part":"tasks".*"problem":".*tasks.json' live
sed 's/kale/leek/' whole >$tasks
eventually grep -q '"part":"tasks".*Water the leek' live

begin 'a port that is taken, or is none, is refused'
refuses 'address already in use' termlings web --port "$port"
refuses 'is not a port' termlings web --port 70000

begin 'a signal ends it, and the next start has another token'
kill $web
wait $web
same "$(cat log)" ''
background termlings web --port "$port" >printed 2>log
eventually test -s printed
has "$site/#" printed
refuses 401 get "$site/live" "Authorization: Bearer $token"
token=$(sed 's/.*#//' printed)
rm printed

needs_sandbox bwrap landlock
begin 'an agent may not run it'
refuses operator as ada termlings web
for backend in bwrap landlock; do
	refuses operator termlings sandbox-exec --type $backend --agent ada -- termlings web
done

begin 'no sandbox gets in, even with the token and whatever its list'
for backend in bwrap landlock; do
	for list in example.test "localhost:$port" '*'; do
		echo "{\"connect\": [\"$list\"]}" >.termlings/sandbox.json
		exits 1 termlings sandbox-exec --type $backend --agent ada -- get "$site/live" "Authorization: Bearer $token" >out 2>err
		case $list in
		example.test) has 'connect: ' err ;;
		*) has 'closed to agents' out ;;
		esac
	done
done
background get "$site/live" "Authorization: Bearer $token" >again 2>/dev/null
eventually grep -q '"part":"team"' again
