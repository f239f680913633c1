#!/bin/sh
# Replays the record apps' commands on a workspace that Termlings 0.3.19 wrote.
. "$(dirname "$0")/lib.sh"
needs chromium jq

cp -R "$FIXTURES/apps/dot-termlings" .termlings
chmod -R u+w .termlings
mkdir sub
jq -r 'select(.args[0] | IN("crm", "memory", "cms", "brand", "social", "image", "video", "eval", "finance", "analytics", "ads", "design")) | "\(.file) \(.exit) \(.args | @sh)"' "$FIXTURES/apps/expected/cases.jsonl" >cases
test -s cases
cp -R "$FIXTURES/apps/expected" expected
chmod -R u+w expected
# It prints these budgets, of 20 and 500 euros, 100 times too large.
jq '.[0].dailyBudget = 2000 | .[1].lifetimeBudget = 50000' "$FIXTURES/apps/expected/ads-campaigns.json" >expected/ads-campaigns.json
# It adds up users over days, so their true number is not known.
for name in report channels pages; do
	jq '(.items, .topChannels, .topPages | arrays | .[].users) = null' "$FIXTURES/apps/expected/analytics-$name.json" >"expected/analytics-$name.json"
done
replay() (cd sub && eval "termlings $1")
while read -r file wanted arguments; do
	begin "$file"
	exits "$wanted" replay "$arguments" </dev/null >out 2>err
	case $file in
	memory-search*) covers "expected/$file" 'map(del(.score)) | sort_by(.id)' ;; # our ranking is another
	*) covers "expected/$file" ;;
	esac
	same "$(grep -v 'this data is .* old' err)" ''
done <cases

begin 'its records can be changed, and its eval task run'
termlings crm note org/harbour-cafe 'Still there.'
termlings cms archive blog/first-frost
test ! -e .termlings/store/cms/publish/blog/first-frost.md
same "$(termlings eval run count-trays --strategy rich --json | jget metrics.totalTokens)" 2000

begin 'its design has the same boxes, to the pixel, as in its own render'
theirs=.termlings/store/design/renders/market-day.png
termlings design render market-day --out ours.png >out
same "$(picture size ours.png)" "$(picture size "$theirs")"
# Each side of the strip's border and of the badge. The letters depend on the fonts.
for at in 400,309 400,310 400,311 400,378 400,379 400,380 39,345 40,345 41,345 758,345 759,345 760,345 650,326 650,327 650,362 650,363 733,345 736,345; do
	same "$at $(picture at ours.png "${at%,*}" "${at#*,}")" "$at $(picture at "$theirs" "${at%,*}" "${at#*,}")"
done
