#!/bin/sh
. "$(dirname "$0")/lib.sh"
agent ada
mkdir stripe
background stripe-server stripe
eventually test -s stripe/url
now=$(date +%s)
ago() { echo $((now - $1 * 86400)); }
add() { echo "{\"id\": \"$2\", \"created\": $(ago "$3"), $4}" >>"stripe/$1.jsonl"; }
# subscribe ID DAYS-AGO STATUS CURRENCY QUANTITY PRICE [FIELDS]
subscribe() {
	add subscriptions "$1" "$2" "\"status\": \"$3\", \"currency\": \"$4\", ${7:-} \"items\": {\"data\": [{\"quantity\": $5, \"price\": $6}]}"
}
price() { echo "{\"id\": \"$1\", \"currency\": \"$2\", \"recurring\": {\"interval\": \"month\"}, $3}"; }
paid() { add invoices "$1" "$2" "\"status\": \"paid\", \"customer\": \"cus_1\", \"currency\": \"$3\", \"amount_paid\": $4, \"status_transitions\": {\"paid_at\": $(ago "$2")}"; }
figure() { termlings finance report --json | jget "$1"; }
store() { find .termlings/store/finance -type f -exec cksum {} + | sort; }

seat=$(price seat eur '"unit_amount": 1000')
add customers cus_1 90 '"name": "Café \u001b[2J"'
add coupons tenth 90 '"duration": "forever", "percent_off": 10'
add prices seat 90 '"currency": "eur", "recurring": {"interval": "month"}, "currency_options": {"jpy": {"unit_amount": 8000}}'
subscribe sub_old 90 active eur 3 "$seat" '"discounts": [{"source": {"coupon": "tenth"}}],'
subscribe sub_late 5 past_due eur 1 "$seat"
subscribe sub_trial 5 trialing eur 50 "$seat"
subscribe sub_unpaid 90 unpaid eur 50 "$seat"
subscribe sub_left 90 canceled eur 2 "$seat" "\"canceled_at\": $(ago 40), \"ended_at\": $(ago 10),"
subscribe sub_tried 20 canceled eur 50 "$seat" "\"trial_end\": $(ago 6), \"ended_at\": $(ago 10),"
subscribe sub_yen 5 active jpy 3 "$seat"
paid in_1 3 eur 2700
paid in_2 40 eur 2000
paid in_3 3 jpy 24000
add invoices in_4 8 '"status": "open", "currency": "eur", "amount_due": 1000'
add invoices in_5 8 '"status": "draft", "currency": "eur"'
add refunds re_1 2 '"status": "succeeded", "currency": "eur", "amount": 300'
add refunds re_2 2 '"status": "failed", "currency": "eur", "amount": 900'

begin 'with no key or no sync, it says what to do'
refuses 'termlings request env STRIPE_API_KEY' termlings finance sync
refuses 'never been synced' termlings finance metrics --json
same "$(termlings finance report --json)" null

begin 'a sync pages past a 429, an HTML page and a cut connection'
lines STRIPE_API_KEY=sk_test_standin "STRIPE_BASE_URL=$(cat stripe/url)/" >.termlings/.env
lines 429 ok html ok cut >stripe/faults
termlings finance sync >out
has '24,000 JPY' out
has 'Café ␛[2J' out
same "$(termlings finance invoices --json | count providerInvoiceId -)" 5

begin 'MRR leaves out trials and the unpaid, and each currency has its own sums'
same "$(figure current.mrr) $(figure previous.mrr)" "$((3 * 1000 * 9 / 10 + 1000)) $((3 * 1000 * 9 / 10 + 2 * 1000))"
same "$(figure delta.arr) $(figure current.churnedSubscriptions) $(figure current.activeSubscriptions)" "$((-1000 * 12)) 1 2"
same "$(figure current.netRevenue) $(figure previous.revenue)" "$((2700 - 300)) 2000"
same "$(figure byCurrency.1.current.currency) $(figure byCurrency.1.current.mrr)" "jpy $((3 * 8000))"
refuses 'give --last one of: 30d' termlings finance --last 7d

begin 'a failed sync changes nothing, and no error shows the key'
store >before
paid in_6 0 eur 50
lines ok ok ok final >stripe/faults
refuses 'Something broke' termlings finance sync
refuses 'Invalid API Key' env STRIPE_API_KEY=sk_live_classified termlings finance sync
exits 1 grep -rq sk_live_classified err .termlings
store | cmp - before

begin 'the next sync reads only what is new, or named by an event'
grep -v '"in_[45]"' stripe/invoices.jsonl >edited && mv edited stripe/invoices.jsonl
paid in_4 8 eur 1000
for id in in_4 in_5; do add events "evt_$id" 0 "\"type\": \"invoice.updated\", \"data\": {\"object\": {\"object\": \"invoice\", \"id\": \"$id\"}}"; done
rm stripe/requests
termlings finance sync >out
same "$(count 'v1/invoices?' stripe/requests) $(figure current.revenue)" "1 $((2700 + 50 + 1000))"
termlings finance invoices --status deleted >out
has in_5 out
figure current >incremental
termlings finance sync --full >out
same "$(figure current | sed 's/"ts": *[0-9]*//')" "$(sed 's/"ts": *[0-9]*//' incremental)"

begin 'a record that is damaged or removed is not left out of the sums'
invoice=.termlings/store/finance/invoices/inv_stripe_in_1.json
echo '{"id":' >$invoice
refuses inv_stripe_in_1.json termlings finance sync
rm $invoice
termlings finance sync >out
same "$(figure current.revenue)" "$((2700 + 50 + 1000))"

begin 'a downgrade and a subscription that falls unpaid change MRR, and not what it was'
sed '/"sub_old"/s/"quantity": 3/"quantity": 2/; /"sub_late"/s/past_due/unpaid/' stripe/subscriptions.jsonl >edited && mv edited stripe/subscriptions.jsonl
termlings finance sync >out
same "$(figure current.mrr) $(figure previous.mrr) $(figure current.churnedSubscriptions)" "$((2 * 1000 * 9 / 10)) $((3 * 1000 * 9 / 10 + 2 * 1000)) 2"

begin 'every reader is told of test data, of doubts about MRR, and how to refresh an old report'
for id in sub_a sub_b; do subscribe $id 5 active eur 1 "$seat" '"discounts": ["di_lost"],'; done
termlings finance sync --last 2d >out 2>err
termlings finance metrics --last 2d >out 2>err
has '(test mode)' out
has 'the MRR of sub_a and 1 more ignores a discount' err
echo '{"generatedAt": 1000}' >.termlings/store/finance/reports/rpt_19700101_3d.json
termlings finance --last 3d --json >out 2>err
has "old; 'termlings finance sync --last 3d' refreshes it" err

begin 'the scheduler runs a scheduled sync once'
refuses 'is not a window' termlings finance schedule create daily 06:00 --last week
id=$(termlings finance schedule create hourly 00:15 --last 7d --timezone America/New_York --json | jget id)
jobs=.termlings/store/app-schedules/schedules.json
sed 's/"nextRunAt": [0-9]*/"nextRunAt": 1000/' "$jobs" >edited && mv edited "$jobs"
termlings scheduler >out
same "$(termlings finance revenue --last 7d --json | jget revenue)" "$((2700 + 50))"
test "$(jget 0.nextRunAt "$jobs")" -gt "${now}000"
termlings activity --json >out
same "$(count schedule.executed out)" 1
refuses 'may' as ada termlings finance schedule remove "$id"
termlings finance schedule remove "$id" >out

begin 'a sync works from inside the wall, where the key cannot be read'
needs_sandbox bwrap
termlings sandbox-exec --agent ada -- sh -c 'termlings finance sync --last 1m; env; cat .termlings/.env; true' >out 2>err
has MRR out
lacks sk_test_standin out
