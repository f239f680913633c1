#!/bin/sh
# Sandboxed agents share a real Chromium, which is no way out for them.
# shellcheck disable=SC2016 # commands in single quotes are for the agent's shell
. "$(dirname "$0")/lib.sh"
needs jq
needs_sandbox bwrap landlock
start_site
# The user's proxy plays this host, since a login at localhost would stay one agent's.
export http_proxy="$SITE" HTTP_PROXY="$SITE"
SITE=http://site.test
echo '{"connect": ["site.test"]}' >.termlings/sandbox.json
walled() {
	slug=$1
	shift
	termlings sandbox-exec --agent "$slug" -- termlings browser "$@"
}
echo '{"default": {"runtime": "puppet", "preset": "default"}, "runtimes": {"puppet": {"default": {"command": "puppet"}}}}' >.termlings/spawn.json
termlings spawn --quiet ada
termlings spawn --quiet bob
echo '<title>classified</title>classified' >"$SCRATCH/private.html"

begin 'two agents start the browser and fill in forms at once; the site answers neither alone'
cat >order.sh <<END
set -e
ref() { sed -n "s/^ *\\(r[0-9]*\\) [a-z]* \\"\$1\\".*/\\1/p" "tree.\$TERMLINGS_AGENT_SLUG"; }
termlings browser navigate $SITE/form
termlings browser snapshot --tree >"tree.\$TERMLINGS_AGENT_SLUG"
termlings browser type "\$(ref Name)" "\$1"
termlings browser type "\$(ref Size)" "\$2"
[ "\$2" = small ] || termlings browser click "\$(ref Gift)"
termlings browser screenshot --out "\$TERMLINGS_AGENT_SLUG.png"
termlings browser click "\$(ref Send)"
END
inside bob 0 'sh order.sh Robert small' &
inside ada 0 'sh order.sh Adelaide Large'
wait $!
same "$(sort "$FORMS")" "$(lines 'gift=on&name=Adelaide&size=l' 'name=Robert&size=s')"
exits 1 cmp -s ada.png bob.png
ada_tab=$(termlings browser status --json | jq -r '.owners[] | select(.agentSlug == "ada") | .tabId')

begin "the profile and the holder's folder are hidden, even from agents that started first"
profile=$(termlings browser status --json | jget profile.location)
test -s "$profile/Default/Cookies"
socket=$(dirname "$(dirname "$(readlink "$profile/SingletonSocket")")")/../socket
test -S "$socket"
inside bob 0 "test ! -e '$profile' && test ! -e '$socket' && test ! -e .termlings/browser"

begin 'under Landlock, neither the logins nor the key to that socket can be read'
for secret in "$profile/Default/Cookies" "$profile"/../*.key; do
	refuses 'Permission denied' termlings sandbox-exec --type landlock --agent bob -- cat "$secret"
done

begin 'a request without the key is refused'
key=$(echo "$profile"/../*.key)
mv "$key" key
refuses 'refused the request' termlings browser tabs
mv key "$key"

begin 'the browser outlives the agent that started it'
termlings stop ada bob >out
walled ada extract >out
has 'Thank you' out

begin "another's tab takes an invite"
refuses 'belongs to agent:ada' walled bob extract --tab "$ada_tab"
refuses 'belongs to agent:ada' walled bob tabs close "$ada_tab"
walled ada navigate "$SITE/login" >out
invite=$(walled ada invite agent:bob 'Have a look.' --json | jget id)
mailed bob "termlings browser accept $invite"
refuses 'belongs to agent:ada' walled bob extract --tab-id "$ada_tab"
refuses 'is for agent:bob' walled ada accept "$invite"
walled bob accept "$invite" >out
exits 1 walled bob check-login >out
refuses "only a tab's owner" walled bob invite ada
walled bob leave >out
walled bob check-login >out
refuses 'belongs to agent:ada' walled bob extract --tabId "$ada_tab"

begin "a login is shared and survives a restart, and its ticket is not an agent's to read"
walled ada type --into '[name=user]' tea >out
walled ada type --into '[name=secret]' hunter2 --enter >out
walled ada cookies >out
same "$(jq -c 'map({(.name): .value}) | add | [.dated, .undated]' out)" '["","tea"]'
termlings browser cookies list --tab "$ada_tab" >out
has ticket-tea out
refuses manage_agents walled ada stop
termlings browser stop >out
test ! -e "$socket"
walled bob navigate "$SITE/account" >out 2>err
walled bob extract >out
same "$(grep . out | sort)" "$(lines 'dated cookie of tea' 'undated cookie of tea')"
same "$(termlings browser tabs --json | jget '#')" 1
exits 1 grep -r hunter2 .termlings

begin 'a local page is refused, also by way of a redirect'
refuses 'only http, https' walled bob navigate " FILE://$SCRATCH/private.html"
refuses ERR_UNSAFE_REDIRECT walled bob navigate "$SITE/redirect?to=file://$SCRATCH/private.html"

begin 'a tab that a person has pointed at one can be neither read nor driven'
refuses 'while its agent is not running' termlings browser navigate "$SITE/form" --tab 0
for address in "view-source:file://$SCRATCH/private.html" "file://$SCRATCH/private.html"; do
	termlings browser navigate "$address" --tab 0 >out
	for command in extract snapshot screenshot 'press End' 'tabs close' 'invite ada' "navigate $SITE/form --tab 0"; do
		# shellcheck disable=SC2086 # a command is words
		refuses 'not on the web' walled bob $command
		test ! -s out
	done
done
walled bob status --json >out
lacks classified out
lacks private.html out
walled bob navigate "$SITE/trouble" >out
termlings browser extract --tab 0 >out
has classified out
refuses 'belongs to human:default' walled bob extract --tab 0

begin 'no download, file chooser or other program is started'
for target in '#attachment' '#attachment-tab' '#download'; do
	refuses 'downloads are switched off' walled bob click "$target"
done
refuses 'file chooser' walled bob click '#file'
refuses 'file chooser' walled bob click '#chooser'
refuses 'does not lead to a web page' walled bob click '#mail'
refuses 'downloads are switched off' walled bob navigate "$SITE/attachment"
same "$(find "$SCRATCH" -name 'parcel.txt' -o -name '*.crdownload')" ''

begin 'a file is written only where the agent could write it'
ln -s "$SCRATCH/private.html" link.png
refuses denied walled bob screenshot --out link.png
refuses denied walled bob snapshot --out .termlings/browser/config.json
has classified "$SCRATCH/private.html"

begin 'a pattern runs its filters, and one that fails leaves the others'
walled bob patterns save controls --navigate "$SITE/{page}" --wait-ms 0 --snapshot-options '{"interactive": true}' \
	--filters '[{"name": "names", "jq": "[.nodes[].text]"}, {"name": "bad", "jq": ".["}, {"name": "hidden", "jq": "\"\\(env | keys)\""}]' >out
walled bob patterns execute controls page=form --out result.json >out 2>err
same "$(jget filters.0.output result.json) $(jget filters.2.output result.json)" '["Name","Size","Gift","Send"] ["HOME"]'
jget filters.1.error result.json >out
has 'syntax error' out

begin 'the browser has asked for no host in the name of an agent'
same "$(termlings request list --json)" '[]'
