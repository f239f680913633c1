#!/bin/sh
# Reads and drives pages in a real Chromium.
. "$(dirname "$0")/lib.sh"
start_site
ada() { as ada termlings browser "$@"; }
said() {
	ada extract >out
	same "$(head -n 1 out)" "said $1"
}

begin 'navigate starts the browser, which opens no port'
as bob termlings browser navigate about:blank >out 2>err # so that ada's tab is in the background
ada navigate "${SITE#http://}/controls" --json >out
same "$(jget title out) $(jget status out)" 'Controls 200'
same "$(awk '$4 == "0A" { print $2 }' /proc/net/tcp*)" "$(printf '0100007F:%04X' "${SITE##*:}")"

begin 'a snapshot has frames and shadow trees, and no password or hidden text'
ada snapshot --tree >tree
sed 's/r[0-9][0-9]* /REF /' tree >out
cat >wanted <<END
page "Controls" <$SITE/controls>
banner
  status "said nothing"
"Some bold, joined text."
"Another line."
table
  row "Tea | Price"
  row "Green | 4"
form
  REF searchbox "Search"
  REF textbox "Note" = "old"
  REF date "Day"
  REF checkbox "Styled box" (unchecked)
  REF password "Code" (filled)
  REF button "Find"
REF textbox "Editor" = "draft"
REF clickable "Plain div"
REF button "Disabled" (disabled)
REF button "Vanish"
REF button "Fetch"
REF button "Covered"
REF link "New tab"
"Shadow text"
REF button "Slotted"
REF textbox "Closed"
REF button "Far"
iframe "Near"
  form
    REF textbox "near field"
    "Framed text"
    REF button "near button"
iframe "Remote"
  form
    REF textbox "remote field"
    "Framed text"
    REF button "remote button"
END
diff wanted out
ada snapshot --interactive >out
lacks hunter2 out
lacks Unseen out
has 'Shadow text' out
same "$(jget 'nodes.#' out) $(jget 'interactive.#' out) $(jget interactive.0.ref out)" "20 20 $(ref Search)"

begin 'a selector of the snapshot, and one within a shadow tree, can be clicked'
selector=$(jget interactive.7.selector out)
ada click "$selector" >out
said div
ada click '#inner' >out
said shadow
refuses 'neither a ref nor a CSS selector' ada click 'a['

begin 'what is off the screen is scrolled to, and a click waits for its request'
ada click "$(ref Far)" >out
said far
ada click "$(ref Fetch)" >out
said 'the late answer'

begin 'what a person could not click is refused'
refuses 'covered: span#veil' ada click "$(ref Covered)"
ada click "$(ref Vanish)" >out
refuses 'ref is not on this page any more' ada click "$(ref Vanish)"
refuses 'takes no text' ada type "$(ref Far)" words

begin 'frames take keys and clicks, also from another site'
ada type "$(ref 'remote field')" 'thé 茶.' >out
ada click "$(ref 'remote button')" >out
ada focus "$(ref 'near field')" >out
ada type two words --enter >out
same "$(cat "$FORMS")" "$(lines inner=th%C3%A9+%E8%8C%B6. inner=two+words)"

begin 'a new tab is followed, until it closes'
ada click "$(ref 'New tab')" --json >out
same "$(jget opened.title out) $(jget followed out)" 'Popup true'
ada click button >out
has 'has closed' out

begin 'each kind of field is filled in'
ada type "$(ref Closed)" deep >out
said deep
ada type "$(ref Editor)" final >out
printf 'one\ntwo\n' | ada type "$(ref Note)" - >out
refuses 'does not take that value' ada type "$(ref Day)" tomorrow
ada type "$(ref Day)" 2026-01-02 >out
ada click "$(ref 'Styled box')" >out
ada snapshot --tree >out
has 'textbox "Editor" = "final"' out
ada type "$(ref Search)" classified --enter >arrived
same "$(tail -n 1 "$FORMS")" 'day=2026-01-02&note=one%0D%0Atwo&q=classified&styled=on'
refuses 'ref is not on this page any more' ada click "$(ref Far)"

begin 'typed text is in no file, though it is in the address'
has classified arrived
termlings browser status >out
exits 1 grep -r classified .termlings
same "$(grep '"agentSlug":"ada"' .termlings/browser/history/all.jsonl | jget command | tail -n 2)" "$(lines type click)"
same "$(jget url .termlings/browser/agents/ada.json) $(jget status .termlings/browser/agents/ada.json)" "$SITE/sent active"

begin "a page's text stays text, and a long snapshot comes in parts"
ada navigate "$SITE/odd" >printed
ada extract >>printed
ada tabs >>printed
ada snapshot --tree --max-tokens 200 >tree
exits 1 grep -q "$(printf '[\033\007]\\|\302\233')" printed tree
exits 1 grep -q '^r1 ' tree
[ "$(wc -c <tree)" -le 800 ]
next=$(sed -n 's/.* more: --offset //p' tree)
ada snapshot --offset "$next" --json >out
same "$(jget nodes.0.text out)" "Button $next"
ada snapshot >out 2>err
has 'far fewer tokens' err

begin 'a table keeps its rows and columns at any depth, and a link its address'
ada navigate "$SITE/shop" >out
ada snapshot --tree --compact --out tree >out
sed -n 's/r[0-9][0-9]* /REF /; 2,8p' tree >out
cat >wanted <<END
REF link to "$SITE/form"
REF textbox "coupon"
row "Id | Note | Total |"
row "7 | | 42 | Edit"
REF link "7"
REF button "Edit"
row "8 | $(printf '%0139d' 0)… | 43 |"
END
diff wanted out
ada snapshot >out
same "$(jget interactive.2.href out)" "$SITE/form?id=7"

begin 'the error for what a banner covers has the refs that close it, the frontmost first'
refuses 'covered' ada click '#edit'
ada click "$(sed -n 's/.*in front of the page are \(r[0-9]*\) button "Accept all", r[0-9]* button "Help"$/\1/p' err)" >out
ada click '#edit' >out

begin 'navigate waits for a page that passes it on, and for one that is drawn late'
ada navigate "$SITE/onward" >out
has Late out
ada extract >out
has 'the late answer' out

begin 'a screenshot is a PNG, and shows the cursor'
cp "$(ada screenshot --json | jget path)" plain.png
ada screenshot --out same.png >out
cmp plain.png same.png
ada cursor >out
ada screenshot --out shot.png >out
same "$(head -c 4 plain.png | tail -c 3)$(head -c 4 shot.png | tail -c 3)" PNGPNG
exits 1 cmp -s plain.png shot.png
