#!/bin/sh
# Every template renders in both formats, and its SVG looks like its PNG.
. "$(dirname "$0")/lib.sh"
needs chromium
agent ada
termlings brand init --primary '#2F6B3C' >out
termlings brand set colors.accent '#F2C14E' >out
renders=.termlings/store/design/renders
termlings design templates list --json >out
ids=$(jget '*.id' out)
same "$(echo "$ids" | wc -l)" 9

# either FORMAT renders all templates.
either() {
	for id in $ids; do
		termlings design render "$id" --format "$1" >"$id.$1.json"
	done
}
for id in $ids; do termlings design init "$id" --template "$id" >out; done
either png &
either svg
wait $!
picture draw "$renders"/*.svg

for id in $ids; do
	begin "$id"
	same "$(jget warnings "$id.png.json" && jget warnings "$id.svg.json")" "$(lines '[]' '[]')"
	termlings design templates show "$id" >out
	same "$(picture size "$renders/$id.png")" "$(jget width out)x$(jget height out)"
	has '<text' "$renders/$id.svg"
	has 'fill="#2F6B3C"' "$renders/$id.svg"
	lacks '<image' "$renders/$id.svg"
	lacks foreignObject "$renders/$id.svg"
	differing=$(picture diff "$renders/$id.png" "$renders/$id.svg.png")
	[ "$differing" -le 100 ] || fail "$differing pixels differ"
done

begin 'the comparison would notice one missing label'
grep -v 'COMING SOON' "$renders/starter.svg" >less.svg
picture draw less.svg
test "$(picture diff "$renders/starter.png" less.svg.png)" -gt 100

begin 'long values fit, in a dark brand'
termlings brand init --profile dark >out
termlings brand set --profile dark colors.background '#0B1020' >out
termlings brand set --profile dark colors.foreground '#EEF1F8' >out
long='A sentence that somebody pasted without a thought for the room that it would take, and which then goes on for a good while longer than was planned'
termlings design render og-standard --profile dark --out long.png --set "title=$long" --set "subtitle=$long" >out
same "$(jget warnings out) $(picture at long.png 5 5)" '[] #0B1020FF'
