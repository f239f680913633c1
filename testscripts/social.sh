#!/bin/sh
. "$(dirname "$0")/lib.sh"
agent ada
echo '{"settings": {"agentsPost": true}}' >.termlings/workspace.json
mkdir hook
background webhook hook
eventually test -s hook/url
echo "SOCIAL_X_WEBHOOK_URL=$(cat hook/url)/secret-path" >.termlings/.env
draft() { id=$(as ada termlings social create x "$@" | cut -d' ' -f1); }
field() { termlings social show "$id" --json | jget "$1"; }
sent() { count "$id {" hook/requests; }
make_due() {
	termlings social schedule "$id" +1h --agent ada >out
	sed 's/"scheduledAt": [0-9]*/"scheduledAt": 1000/' ".termlings/store/social/posts/$id.json" >edited
	mv edited ".termlings/store/social/posts/$id.json"
}

begin 'length, media and owner are checked'
draft "$(printf '%0256d' 0) https://example.org/a/very/long/address/indeed"
refuses 'counts as 282' termlings social create x "$(awk 'BEGIN { for (i = 0; i < 141; i++) printf "語" }')"
refuses missing.png termlings social create x hi --media missing.png
refuses 'hook is a folder' termlings social create x hi --media hook
refuses 'no agent named' termlings social schedule "$id" +1h --agent nobody
refuses 'in the past' termlings social schedule "$id" 2020-01-01
refuses 'not found' termlings social show ../../../workspace

begin 'two simultaneous passes send one request, and nothing sends it again'
draft 'We open at nine.'
make_due
same "$(termlings calendar list --json | jget 0.enabled)" true
touch hook/hold
background termlings social run-due >one 2>&1
first=$!
background termlings social run-due >two 2>&1
eventually grep -q "$id" hook/requests
rm hook/hold
wait "$first" $!
refuses 'was published' termlings social publish "$id" --force
refuses 'was published' termlings social schedule "$id" +1h
same "$(sent) $(field status) $(termlings calendar list --json | jget 0.enabled)" '1 published false'

begin 'the scheduler publishes'
draft scheduled
make_due
termlings scheduler >out
same "$(sent)" 1

begin "an agent's post goes out only after a yes to exactly that post"
rm .termlings/workspace.json
answer() { termlings request answer "$(field approval.requestId)" "$1" >out; }
echo one >picture.png
draft 'First words' --media picture.png
as ada termlings social publish "$id" >out
has 'not public yet' out
as ada termlings social run-due >out 2>err
termlings request list >out
has 'First words' out
answer yes
as ada termlings social edit "$id" 'Other words' >out
termlings scheduler >out
same "$(sent) $(field status)" '0 waiting'
answer yes
echo two >picture.png
termlings scheduler >out
same "$(sent) $(field status)" '0 waiting'
answer no
termlings scheduler >out
same "$(sent) $(field status)" '0 draft'
as ada termlings social publish "$id" >out
answer yes
termlings scheduler >out
same "$(sent) $(field status)" '1 published'

begin 'an edit takes back the yes of a scheduled post, and the workspace can waive it'
draft 'Checked words'
termlings social schedule "$id" +1h >out
as ada termlings social edit "$id" 'Unchecked words' >out
same "$(field status)" waiting
echo '{"settings": {"agentsPost": true}}' >.termlings/workspace.json
as ada termlings social publish "$id" >out
same "$(sent)" 1

begin 'a refusal can be tried again, and shows no secret'
draft refused
echo 422 >hook/status
refuses 422 termlings social publish "$id"
exits 1 grep -rq secret-path .termlings/store err
rm hook/status
termlings social publish "$id" >out

for trouble in cut 504 silence kill; do
	begin "after an unclear outcome ($trouble) it says so, and sends again only when forced"
	draft "$trouble"
	make_due
	case $trouble in silence | kill) touch hook/hold ;; *) echo "$trouble" >hook/status ;; esac
	if [ "$trouble" = kill ]; then
		background termlings social run-due
		eventually grep -q "$id" hook/requests
		kill -9 $!
	else
		SOCIAL_TIMEOUT_SECONDS=1 termlings social run-due >out
	fi
	rm -f hook/hold hook/status
	termlings social run-due >out 2>err
	field lastError | grep -q unclear
	mailed ada "$id failed"
	refuses 'may have gone out' termlings social publish "$id"
	same "$(sent)" 1
	termlings social publish "$id" --force >out
	same "$(sent)" 2
done

begin 'a draft can be edited and deleted'
draft typo
termlings social edit "$id" mended >out
same "$(field text)" mended
termlings social delete "$id" >out
refuses 'not found' termlings social show "$id"
