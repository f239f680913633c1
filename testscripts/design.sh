#!/bin/sh
# What the design app does without a browser.
. "$(dirname "$0")/lib.sh"
agent ada
designs=.termlings/design
# write NAME ELEMENT... writes a design whose elements start on line 2.
write() {
	file=$designs/$1.design.tsx
	shift
	mkdir -p "$(dirname "$file")"
	lines 'export default function A() { return <Screen id="page">' "$@" '</Screen> }' >"$file"
}

begin 'a workspace starts with templates and no designs'
same "$(termlings design --json)" '[]'
same "$(termlings design templates list --json | jget '#')" 9
same "$(termlings design templates show --params '{"id":"quote-card"}' | jget height)" 1080
refuses 'there is no file' termlings design tree lost.design.tsx
refuses 'did you mean "og-article"' termlings design templates show og-articel
same "$(termlings design schema render | jget stdinJson.props.title)" 'Doors open at nine'

begin 'init copies a template once, and records it'
termlings brand init --domain fernhill.example >out
echo '{"id": "spring-sale", "template": "og-standard"}' | as ada termlings design init --stdin-json >out
same "$(jget path out) $(jget template out)" "$designs/spring-sale.design.tsx og-standard"
same "$(termlings design props spring-sale | jget site.default)" fernhill.example
same "$(termlings design brief spring-sale | jget title)" 'Spring Sale'
same "$(termlings design inspect spring-sale site | jget text)" fernhill.example
same "$(termlings activity --app design --json | jget 0.meta)" "{\"id\":\"spring-sale\",\"path\":\"$designs/spring-sale.design.tsx\",\"template\":\"og-standard\"}"
refuses exists termlings design init spring-sale
refuses 'cannot name a design' termlings design init ../sale
refuses 'did you mean "title"' termlings design inspect spring-sale titel
race() { termlings design init race 2>/dev/null || true; }
at_once 6 race
same "$(count '"race"' .termlings/store/activity/all.jsonl)" 1

begin 'a design is found by name, meta.id or path, from any folder'
mkdir -p sub "$designs/shop"
mv "$designs/race.design.tsx" "$designs/shop/moved.design.tsx"
for id in moved race shop/moved.design.tsx "$designs/shop/moved.design.tsx" "../$designs/shop/moved.design.tsx"; do
	same "$(cd sub && termlings design brief "$id" | jget file)" "$PWD/$designs/shop/moved.design.tsx"
done
refuses exists termlings design init race
write moved
refuses 'give the path' termlings design tree moved
refuses 'did you mean "spring-sale"' termlings design tree spring-sael

begin 'a broken file hides no other, and is never run'
write shop/components/part
mv "$designs/moved.design.tsx" "$designs/moved.design.TSX"
lines 'import { writeFileSync } from "node:fs"' 'writeFileSync("ran", "")' >"$designs/broken.design.tsx"
mkfifo "$designs/pipe.design.tsx"
termlings design list --json >out 2>err
same "$(jget '*.id' out)" "$(lines moved race spring-sale)"
has "$designs/broken.design.tsx:1:" err
has 'pipe.design.tsx is not a regular file' err
exits 1 termlings design validate broken >out
same "$(jget ok out) $(jget errors.1.line out)" 'false 2'
refuses 'broken.design.tsx:2:' termlings design tree broken
test ! -e ran

begin 'validate gives every fault by line, and render refuses them'
echo words >notes.txt
write faults '<Text id="a" className="text-bold">x</Text>' '<Frame id="a" />' '<Image id="b" src="lost.png" />' '<Image id="c" src="notes.txt" />' \
	'<Image id="d" src="file:///notes.txt" />' '<Image id="e" src="img_000000000000" />' loose
exits 1 termlings design validate faults >out
same "$(jget 'errors.*.line' out | xargs) / $(jget 'warnings.*.line' out)" '2 3 4 5 6 7 / 8'
exits 1 termlings design validate faults --strict >out
termlings design validate spring-sale --strict >out
refuses 'faults has 6 errors' termlings design render faults
has 'faults.design.tsx:3: the id "a" is already used on line 2' err

begin 'a render that cannot be done says why, and writes nothing'
refuses 'svg' termlings design render spring-sale --params '{"format":"jpg"}'
refuses 'cannot be written as .jpg' termlings design render spring-sale --out a.jpg
refuses 'no name for the format svg' termlings design render spring-sale --format svg --out a.png
refuses 'did you mean "title"' termlings design render spring-sale --set titel=x
refuses 'must be a string' termlings design render spring-sale --props '{"title": {}}'
refuses 'scale of 6 or less' termlings design render spring-sale --format png --scale 7
refuses 'no brand profile' termlings design render spring-sale --profile schools
if [ "$(uname)" = Linux ]; then
	refuses 'apt install chromium' env PATH="$SCRATCH/none" "$(command -v termlings)" design render spring-sale
fi
test ! -e .termlings/store/design/renders
lacks render.completed .termlings/store/activity/all.jsonl

begin 'a terminal gets text, and none of it is an escape'
write loud '<Text id="a">{"\u001b]0;title\u0007 hello"}</Text>' '<Frame id="b" className="&#27;[31m" />'
terminal termlings design tree loud
shows 'title hello'
shows 'frame b  ␛[31m'
ends 0
