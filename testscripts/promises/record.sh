#!/bin/sh
# Keeps what this build stores and answers, as the promises of a release.
#
#   make build standins && sh testscripts/promises/record.sh NAME
go_env="GOCACHE=$(go env GOCACHE) GOMODCACHE=$(go env GOMODCACHE)"
. "$(dirname "$0")/../lib.sh"
kept=$SOURCE/testscripts/promises/testdata/$1
mkdir "$kept"
t() { termlings "$@" >out; }
id() { termlings "$@" --json | jget id; }
serve() {
	mkdir -p "$SCRATCH/$1"
	background "$1-server" "$SCRATCH/$1"
	eventually test -s "$SCRATCH/$1/url"
	cat "$SCRATCH/$1/url" >url
}

begin 'a team, a run, its mail and its work'
serve_model
t init --yes --runtime builtin --goal 'Ship the shop.'
t create tester --title 'Tester 测试' --reports-to pm --apps messaging,task --purpose 'Tests each change.'
OPENAI_API_KEY=classified termlings run --quiet --timeout 2m --to designer 'SAY All done.' >out
t stop --all
t spawn pm -- puppet
t message pm --wait 'Delivered mail, with "quotes" and é'
t stop pm
as pm t message developer "$(lines 'Waiting mail' 'on two lines')"
as pm t message channel:general 'Hello @tester'
as pm t message human:default 'For the operator'
first=$(id task create 'Old task' 'Its description' high --assign developer --due '2090-01-02 10:00')
second=$(id task create 'Later task' --depends "$first")
as developer t task claim "$first"
as developer t task note "$first" 'A note'
t task status "$(id task create 'Done task')" completed 'It works'
t calendar create pm Planning '2090-01-02 9:00 Europe/Oslo' '2090-01-02 10:00 Europe/Oslo' weekly
t schedule create developer 'Weekly report' --at '2090-01-03 9:00 Asia/Tokyo' --repeat weekly
asked=$(as pm id request choice 'Which colour?' red green)
t request answer "$asked" green
open=$(as pm id request confirm 'May I deploy?')
as developer t workflow create Release Build Tag
as developer t workflow start release
as developer t workflow step 'done' release 1

begin 'records'
t brand init --name Shop --primary '#2f6b3a'
note=$(id memory add project 'Orders export as CSV' --tags csv)
t crm create org Acme --stage lead
t crm create person 'Test Person'
t crm link person/test-person works_at org/acme
t crm note org/acme 'Wants a demo'
entry=$(id cms create blog 'First post' --body 'The body')
t cms publish "$entry"
post=$(id social create x 'We open soon')
t social schedule "$post" '2090-01-04 12:00'
mkdir "$SCRATCH/hook"
background webhook "$SCRATCH/hook"
eventually test -s "$SCRATCH/hook/url"
env SOCIAL_X_WEBHOOK_URL="$(cat "$SCRATCH/hook/url")" termlings social publish "$(id social create x 'We are open')" >out
t design init card --template quote-card
t browser init
t browser patterns save docs --navigate 'https://docs.example/{page}'
t eval run brief-json-smoke

begin 'synced figures and media'
now=$(date +%s)
serve stripe
echo "{\"id\": \"cus_1\", \"created\": $now, \"name\": \"Café\"}" >"$SCRATCH/stripe/customers.jsonl"
echo "{\"id\": \"sub_1\", \"created\": $now, \"status\": \"active\", \"currency\": \"jpy\", \"items\": {\"data\": [{\"quantity\": 3,
	\"price\": {\"id\": \"seat\", \"currency\": \"jpy\", \"unit_amount\": 8000, \"recurring\": {\"interval\": \"month\"}}}]}}" | tr -d '\n' >"$SCRATCH/stripe/subscriptions.jsonl"
env STRIPE_API_KEY=sk_test_standin STRIPE_BASE_URL="$(cat url)" termlings finance sync >out
t finance schedule create once 09:00 --date 2090-01-05
serve meta
mkdir "$SCRATCH/meta/act_42"
echo '{"name": "Shop", "currency": "EUR", "account_status": 1, "timezone_name": "UTC"}' >"$SCRATCH/meta/act_42/account.json"
echo '{"id": "1", "name": "Seeds", "status": "ACTIVE", "daily_budget": "2000"}' >"$SCRATCH/meta/act_42/campaigns.jsonl"
for list in account campaign daily; do
	echo "{\"date_start\": \"$(date +%F)\", \"spend\": \"19.99\", \"impressions\": \"1000\", \"clicks\": \"10\", \"reach\": \"800\", \"campaign_id\": \"1\"}" >"$SCRATCH/meta/act_42/$list.jsonl"
done
env META_ADS_ACCESS_TOKEN=EAAstandin META_AD_ACCOUNT_ID=42 META_ADS_BASE_URL="$(cat url)" termlings ads sync >out
serve analytics
lines 0,a,Direct,/,1 2,b,Direct,/shop,0 >"$SCRATCH/analytics/sessions"
echo UTC >"$SCRATCH/analytics/zone"
env GOOGLE_ANALYTICS_PROPERTY_ID=42 GOOGLE_ANALYTICS_CLIENT_EMAIL=reader@example.invalid GOOGLE_ANALYTICS_PRIVATE_KEY="$(cat "$SCRATCH/analytics/key.pem")" \
	GOOGLE_ANALYTICS_BASE_URL="$(cat url)" GOOGLE_ANALYTICS_OAUTH_BASE_URL="$(cat url)" termlings analytics sync >out
serve media
env GEMINI_API_KEY=classified GEMINI_BASE_URL="$(cat url)" termlings image generate 'a tray' >out

begin 'a session with reasoning, tools, a child and a compaction'
echo 'one' >notes.txt
t console -session kept -p "$(lines 'Read the notes' 'THINK Hm.' 'CALL read {"path": "notes.txt"}' NEXT 'CALL edit {"path": "notes.txt", "old": "one", "new": "two"}' \
	NEXT 'CALL plan {"entries": [{"content": "Prune", "status": "pending"}]}' NEXT 'RUN echo ran' NEXT 'CALL delegate {"task": "Count."}' NEXT 'SAY Done.')"
t console -session kept -p /compact
t console -session kept -p 'SAY Afterwards.'

begin 'grants, a budget and an app of its own'
t allow read /usr/share --agent tester
t allow connect docs.example
t usage budget --tokens 5e6
t app new notes
t notes add 'A note of an app'

begin 'landings'
git init -q -b main .
git add -A
git commit -qm first
cloned tester
commits tester landed.txt
t land tester
commits tester refused.txt
land_settings '{"check": "false"}'
exits 1 termlings land tester >out 2>err
t stop --all

portable() { sed "s|$SCRATCH|@ROOT@|g; s|/tmp/termlings-[0-9][0-9]*|@ROOT@/run|g; s|$SOURCE|@ROOT@/source|g; /^-- /s|/sessions/project[^/]*/|/sessions/@SHELF@/|"; }
# What is named by a hash of this scratch path, such as a checkout, would not be found elsewhere.
(cd "$SCRATCH" && find project/.termlings home/.config home/.local/state/termlings/sessions -type f \
	! -name '*.lock' ! -name '*.owner' ! -path '*/outputs/*' ! -name '*.log' ! -name '*.log.1' | sort | while read -r file; do
	echo "-- $file --"
	awk 1 "$file"
done) | portable >"$kept/stored.txt"

# Only answers that do not depend on the day they are asked. Of others,
# shapes_test.go keeps the fields.
for call in org-chart 'resolve-apps tester' 'presence pm' inbox 'conversation all' 'task list --all' "task show $second" 'calendar list' 'schedule list' \
	'request list --all' "request check $asked" "request check $open" 'workflow show release --agent developer' 'brand show' "memory show $note" 'memory search csv' \
	'memory history' 'crm list' 'crm timeline org/acme' 'crm backlinks org/acme' "cms show $entry" 'cms history' 'social queue' 'social history' 'design list' \
	'design tree card' 'browser patterns view docs' 'finance customers' 'finance subscriptions' 'finance report' 'finance schedule list' \
	'ads campaigns' 'ads report' 'analytics report' 'analytics pages' 'image list' activity 'sessions show kept' 'task show none' 'stop pm' \
	'allow list' 'app list' 'land list' 'usage --since 2000-01-01' 'proxy log --since 2000-01-01'; do
	echo "-- $call --"
	status=0
	# shellcheck disable=SC2086 # the words of a call
	termlings $call --json >out 2>err || status=$?
	echo $status
	cat out
done | portable >"$kept/answers.txt"

cd "$SOURCE/testscripts/promises"
# shellcheck disable=SC2086 # two assignments
env $go_env MAKELEVEL=1 go test . -record "$1"
