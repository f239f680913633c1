#!/bin/sh
. "$(dirname "$0")/lib.sh"
agent ada
mkdir google other
background analytics-server google
background analytics-server other
eventually test -s google/url
eventually test -s other/url
# A zone whose date is not UTC's, and whose midnight is over half an hour away.
if [ "$(date +%H)" -lt 11 ]; then zone=Etc/GMT+12; else zone=Etc/GMT-14; fi
echo "$zone" >google/zone
lines 0,ann,Direct,/,1 1,ann,Direct,/,0.5 20,ann,Direct,,0 40,bob,Direct,/,1 "$(printf '2,bob,,/caf\303\251\033[2J,0')" >google/sessions
figure() { termlings analytics "$1" --json 2>/dev/null | jget "$2"; }
store() { find .termlings/store/analytics -type f -exec cksum {} + | sort; }
# fails TEXT FAULT... runs a sync that must use up exactly those faults.
fails() {
	said=$1
	shift
	lines "$@" unused >google/faults
	refuses "$said" termlings analytics sync
	same "$(cat google/faults)" unused
}

begin 'with no settings or no sync, it says what to do'
refuses 'termlings request env GOOGLE_ANALYTICS_PROPERTY_ID' env GOOGLE_ANALYTICS_PROPERTY_ID= termlings analytics sync
refuses 'never been synced' termlings analytics traffic --json
same "$(termlings analytics report --json)" null
lines GOOGLE_ANALYTICS_PROPERTY_ID=properties/42 GOOGLE_ANALYTICS_CLIENT_EMAIL=reader@example.invalid \
	"GOOGLE_ANALYTICS_PRIVATE_KEY=\"$(awk '{ printf "%s\\n", $0 }' google/key.pem)\"" \
	"GOOGLE_ANALYTICS_BASE_URL=$(cat google/url)" "GOOGLE_ANALYTICS_OAUTH_BASE_URL=$(cat google/url)/" >.termlings/.env
refuses 'is not a number' env GOOGLE_ANALYTICS_PROPERTY_ID=G-12AB termlings analytics sync
refuses 'RSA private key' env "GOOGLE_ANALYTICS_PRIVATE_KEY=$(head -n 9 google/key.pem)" termlings analytics sync
refuses 'Invalid JWT Signature' env "GOOGLE_ANALYTICS_PRIVATE_KEY=$(cat other/key.pem)" termlings analytics sync
refuses 404 env GOOGLE_ANALYTICS_API_VERSION=v0 termlings analytics sync

begin 'a sync gets past a 429, an HTML page and a cut connection'
lines 429 ok html ok cut >google/faults
date +rpt_%Y%m%d_30d >ids # by the date in UTC, which may change meanwhile
termlings analytics sync >out
has '/café␛[2J' out
has '+300.0%' out
has '▁█' out
same "$(figure report to) $(figure report timezone)" "$(TZ=$zone date +%Y-%m-%d) $zone"
date +rpt_%Y%m%d_30d >>ids
has "$(figure report id)" ids
refuses 'give --last one of: 30d' termlings analytics pages --last 7d
refuses 'for 43, the window 30d has never' env GOOGLE_ANALYTICS_PROPERTY_ID=43 termlings analytics

begin 'a user who comes on three days is one user'
same "$(figure report current.sessions) $(figure report delta.users) $(figure conversions totalUsers)" '4 1 2'
same "$(figure channels items.0.sessions) $(figure channels items.0.users) $(figure channels items.1.value)" '3 1 (not set)'
same "$(figure pages items.0.sessions) $(figure pages items.0.users) $(figure pages items.0.conversionRate)" '3 1 0.5'

begin 'a failed sync changes nothing, spares the quota, and shows no secret'
store >before
echo 0,cy,Email,/new,0 >>google/sessions
fails 'quota is used up' ok ok ok ok ok ok ok quota
fails 'Bad Gateway' html ok html ok html
fails 'not a report' ok empty
fails 'Invalid credentials' ok echo
exits 1 grep -rqF --exclude=.env -e ya29.standin -e "$(sed -n 5p google/key.pem)" err .termlings
store | cmp - before

begin 'the next sync replaces the days that can have changed, and no others'
grep -v '^1,' google/sessions >edited && mv edited google/sessions
echo 25,dan,Direct,/,0 >>google/sessions
termlings analytics sync --json >out
same "$(jget state.counts.traffic out) $(figure traffic daily.2.sessions)" '3 2'
termlings analytics sync --full --json >out
same "$(jget state.counts.traffic out)" 4

begin 'sampling and thresholds are told to every reader'
lines ok sampled >google/faults
termlings analytics sync --last 7d >out 2>err
has sampled err
termlings analytics channels --last 7d --json >out 2>err
has thresholds err
has thresholds out

begin 'the scheduler runs a scheduled sync'
termlings analytics schedule create daily 06:00 --last 2d >out 2>err
jobs=.termlings/store/app-schedules/schedules.json
sed 's/"nextRunAt": [0-9]*/"nextRunAt": 1000/' "$jobs" >edited && mv edited "$jobs"
termlings scheduler >out
same "$(termlings analytics --last 2d --json | jget current.sessions)" 2

begin 'a sync runs on a terminal'
terminal termlings analytics sync --last 2d
shows 'LANDING PAGE'
ends 0

begin 'rows past the first 10,000 are fetched'
seq 10050 | sed 's|.*|3,user&,Direct,/p&,0|' >google/sessions
termlings analytics sync --last 7d --json >out
same "$(jget state.counts.pages out)" 10050
same "$(termlings analytics pages --last 7d --offset 10049 --json 2>err | jget items.0.value)" /p9999

begin 'a site with no visits syncs from inside the wall, where the key cannot be read'
needs_sandbox bwrap
: >google/sessions
termlings sandbox-exec --agent ada -- sh -c 'termlings analytics sync --last 1m; env; cat .termlings/.env; true' >out 2>err
has Sessions out
lacks 'PRIVATE KEY' out
