#!/bin/sh
. "$(dirname "$0")/lib.sh"
agent ada
mkdir -p meta/act_42 meta/act_7
background meta-server meta
eventually test -s meta/url
now=$(date +%s)
ago() { date -u -d "@$((now - $1 * 86400))" +%F 2>/dev/null || date -u -r "$((now - $1 * 86400))" +%F; }
add() { echo "{$2}" >>"meta/act_$1.jsonl"; }
# insight LIST DAYS-AGO SPEND IMPRESSIONS CLICKS REACH [CAMPAIGN]
insight() {
	add "$1" "\"date_start\": \"$(ago "$2")\", \"spend\": \"$3\", \"impressions\": \"$4\", \"clicks\": \"$5\", \"reach\": \"$6\", \"campaign_id\": \"${7:-}\", \"campaign_name\": \"Campaign ${7:-}\""
}
# figures ACTION PATH... prints fields of the action's JSON.
figures() {
	termlings ads "$1" --json >figures
	shift
	for field; do jget "$field" figures; done | paste -s -d ' ' -
}
store() { find "$ads" -type f -exec cksum {} + | sort; }
ads=.termlings/store/ads

# At any moment, the date in one of these zones is not the date in UTC.
echo '{"name": "Café \u001b[2J", "currency": "EUR", "account_status": 1, "timezone_name": "Pacific/Kiritimati"}' >meta/act_42/account.json
echo '{"name": "Tea", "currency": "JPY", "account_status": 1, "timezone_name": "Pacific/Pago_Pago"}' >meta/act_7/account.json
add 42/campaigns '"id": "1", "name": "Seeds", "status": "ACTIVE", "daily_budget": "2000", "updated_time": "2026-01-01T01:00:00+0100"'
for id in 2 3 4 5; do add 42/campaigns "\"id\": \"$id\", \"status\": \"PAUSED\""; done
add 42/ads '"id": "8", "status": "ACTIVE", "effective_status": "CAMPAIGN_PAUSED", "campaign": {"id": "2"}, "creative": {"id": "9"}'
insight 42/campaign 3 19.99 1000 10 800 1
insight 42/campaign 3 100.01 2000 20 900 2
insight 42/campaign 3 30 1000 10 700 3
insight 42/account 3 150 4000 40 1500
insight 42/account 40 100 4000 50 1000
insight 42/daily 3 150 4000 40 1500
add 7/campaigns '"id": "70", "status": "ACTIVE", "lifetime_budget": "50000", "updated_time": "2026-02-01T00:00:00-1100"'
insight 7/account 3 24000 8000 300 5000

begin 'with no token or no sync, it says what to do'
refuses 'termlings request env META_ADS_ACCESS_TOKEN' termlings ads sync
refuses 'never been synced' termlings ads metrics --json
same "$(termlings ads report --json)" null
lines META_ADS_ACCESS_TOKEN=EAAstandin META_AD_ACCOUNT_ID=act_42 "META_ADS_BASE_URL=$(cat meta/url)/" >.termlings/.env
refuses 'not an account id' env META_AD_ACCOUNT_ID=42/ads termlings ads sync
refuses 'not a version' env META_ADS_API_VERSION=latest termlings ads sync
same "$(figures accounts 0.id 0.status)" 'acct_meta_42 configured'

begin 'what Termlings 0.3.19 stored is read in the right unit'
mkdir -p $ads/campaigns $ads/reports $ads/metrics
echo '{"id": "cmp_meta_1", "accountId": "acct_meta_42", "dailyBudget": 200000, "mine": "kept"}' >$ads/campaigns/cmp_meta_1.json
echo '{"id": "cmp_meta_6", "accountId": "acct_meta_42", "status": "ACTIVE", "dailyBudget": 300000}' >$ads/campaigns/cmp_meta_6.json
echo '{"window": "30d", "current": {"currency": "jpy", "spend": 2400000}, "previous": {"currency": "jpy", "spend": 400000}}' >$ads/reports/rpt_20200101_30d.json
echo '[{"spend": 2400000, "cpc": 8000}]' >$ads/metrics/30d-campaigns.json
same "$(figures campaigns 0.dailyBudget)" 2000
same "$(figures report current.spend delta.spend current.reachSummed)" '24000 20000 true'
same "$(figures metrics campaigns.0.spend campaigns.0.cpc)" '24000 80'

begin 'a sync pages past throttling, an HTML page, a cut connection and a heavy page'
lines 'throttle 0.001' ok html ok cut heavy >meta/faults
termlings ads sync >out
has 'Café ␛[2J' out
grep -q '^Spend  *150\.00  *100\.00  *+50\.0% .*▁█▁' out
has '/v26.0/act_42/campaigns?after=4' meta/requests
has 'limit=100' meta/requests
lacks /next meta/requests
lacks EAAstandin meta/requests
same "$(jget counts.campaigns $ads/sync-state.json)" 5

begin 'money is in cents, and reach counts each person once'
same "$(figures report current.spend current.reach delta.reach current.ctr current.cpc current.cpm)" "15000 1500 500 1 $((15000 / 40)) $((15000 * 1000 / 4000))"
same "$(figures metrics campaigns.0.spend campaigns.2.spend)" '10001 1999'
same "$(figures campaigns 0.dailyBudget 0.updatedAt 0.mine)" '2000 1767225600000 kept'
same "$(figures campaigns 5.status 5.dailyBudget)" 'UNLISTED 3000'
termlings ads campaigns --status active >out
has '20.00 EUR' out
lacks PAUSED out
same "$(termlings ads creatives --status campaign_paused --json | jget 0.id)" crt_meta_9_8
refuses 'give --last one of: 30d' termlings ads --last 7d

begin 'a failed sync changes nothing, and no error or file holds the token'
store >before
add 42/campaigns '"id": "10"'
lines ok ok ok ok ok ok 'throttle 30' >meta/faults
refuses 'wait of 30m' termlings ads sync
refuses 'request env META_ADS_ACCESS_TOKEN --replace' env META_ADS_ACCESS_TOKEN=EAAclassified termlings ads sync
exits 1 grep -rqE 'EAA(classified|standin)' err .termlings/store
store | cmp - before

begin "yen are whole, and days are the account's own"
# ends_today ACCOUNT ZONE allows for midnight passing during the sync.
ends_today() {
	TZ=$2 date +%F >today
	META_AD_ACCOUNT_ID=$1 META_ADS_API_VERSION=27.0 termlings ads sync >out
	TZ=$2 date +%F >>today
	has "$(META_AD_ACCOUNT_ID=$1 termlings ads --json | jget to)" today
}
ends_today 42 EAST-14
ends_today 7 WEST+11
has /v27.0/act_7/insights meta/requests
grep -q '^Spend  *24,000 ' out
(
	export META_AD_ACCOUNT_ID=7
	same "$(figures metrics account.id snapshot.spend snapshot.cpc)" 'acct_meta_7 24000 80'
	same "$(figures campaigns 0.lifetimeBudget 0.currency)" '50000 jpy'
	same "$(count providerCampaignId figures)" 1
)

begin "one account's figures do not pass for another's"
refuses 'for acct_meta_42, the window 30d has never been synced' termlings ads metrics
same "$(figures campaigns 0.id 0.status)" 'cmp_meta_1 ACTIVE'

begin 'a cost changes by its exact value, not its rounded one'
insight 7/account 40 23880 8000 300 5000
META_AD_ACCOUNT_ID=7 termlings ads sync >out
grep -q '^CPC  *80  *80  *+0\.5%' out

begin 'the scheduler runs a scheduled sync'
termlings ads schedule create daily 06:00 --last 7d >out
jobs=.termlings/store/app-schedules/schedules.json
sed 's/"nextRunAt": [0-9]*/"nextRunAt": 1000/' "$jobs" >edited && mv edited "$jobs"
termlings scheduler >out
same "$(termlings ads --last 7d --json | jget current.spend)" 15000

begin 'a sync works from inside the wall, where the token cannot be read'
needs_sandbox bwrap
termlings sandbox-exec --agent ada -- sh -c 'termlings ads sync --last 1m; env; cat .termlings/.env; true' >out 2>err
has 150.00 out
lacks EAAstandin out
