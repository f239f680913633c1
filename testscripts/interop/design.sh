#!/bin/sh
# Renders of text in many scripts, of images, and for an agent inside the wall.
. "$(dirname "$0")/lib.sh"
needs chromium
needs_sandbox bwrap
agent ada
mkdir -p .termlings/design .termlings/store/media/jobs .termlings/store/media/outputs site
# pixels FILE X,Y=COLOUR... checks single pixels.
pixels() {
	file=$1
	shift
	for pixel; do
		at=${pixel%=*}
		same "$at=$(picture at "$file" "${at%,*}" "${at#*,}")" "$pixel"
	done
}

begin 'an agent edits a design, renders it and can read the picture'
mkdir sub
# shellcheck disable=SC2016 # for the agent's shell
termlings sandbox-exec --agent ada -- sh -ec 'cd sub
	sed -i "s/bg-primary/bg-[#123456]/" "$(termlings design init card | jget file)"
	echo "{\"id\": \"card\", \"format\": \"png\", \"scale\": 2}" | termlings design render --stdin-json >../out
	cp "$(jget file ../out)" ../seen.png'
same "$(jget path out) $(picture size seen.png)" '.termlings/store/design/renders/card.png 2400x1260'
pixels seen.png 1200,1250=#123456FF 10,10=#FFFFFFFF
same "$(tail -n 1 .termlings/store/activity/all.jsonl | jget meta.output)" "$(jget path out)"
same "$(tail -n 1 .termlings/store/activity/all.jsonl | jget kind)" render.completed
ln -s "$SCRATCH/outside.svg" link.svg
refuses denied termlings sandbox-exec --agent ada -- termlings design render card --out link.svg
test ! -e "$SCRATCH/outside.svg"

begin 'images come from a file, an address or a job, and are fitted and clipped'
echo '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 200 100"><script>document.querySelector("rect").remove()</script><rect width="200" height="100" fill="#00f"/></svg>' >site/blue.svg
cp seen.png .termlings/store/media/outputs/img_0123456789ab.png
echo '{"id": "img_0123456789ab", "type": "image", "status": "completed", "output": {"path": "/moved/img_0123456789ab.png"}}' >.termlings/store/media/jobs/img_0123456789ab.json
background picture serve site
eventually test -s site/url
cat >.termlings/design/sample.design.tsx <<'END'
export const meta = { title: "A <sample> & more", size: { width: 900, height: 700 } }
export const props = { words: { type: "string" }, photo: { type: "image" }, tint: { type: "color", default: "#000" } }
export default function Sample({ words, photo }) {
  return (
    <Screen id="page" className="gap-4 bg-transparent text-2xl">
      <Frame id="images" className="flex-row">
        <Image id="contain" src="site/blue.svg" className="h-[100px] w-[100px] bg-white object-contain" />
        <Image id="cover" src={photo} className="h-[100px] w-[100px] rounded-full object-cover" />
        <Image id="job" src="img_0123456789ab" className="h-[100px] w-[100px] object-cover" />
        <Frame id="clip" className="h-[100px] w-[100px] overflow-hidden rounded-3xl border-8 border-black shadow">
          <Frame id="wide" className="h-10 w-96 bg-tint" />
        </Frame>
      </Frame>
      <Image id="unstretched" src="site/blue.svg" className="h-10" />
      <Frame id="scripts" className="flex-row flex-wrap gap-4 bg-white">
        <Text id="ja" lang="ja" className="w-96">日本語の文章は、空白がなくても折り返されます。한국어</Text>
        <Text id="ar" className="w-96">مرحبا بالعالم، هذا نص (مع أقواس) فيه English words و 2026 ثم يلتف.</Text>
        <Text id="hi" className="w-96 text-right">क्षत्रिय और श्री में संयुक्त अक्षर हैं</Text>
        <Text id="he" className="w-96">He said שלום עולם, מה שלומך היום? and left.</Text>
        <Text id="emoji" className="w-96 text-center uppercase tracking-wide">straße 🌱 👩‍👩‍👧 🇯🇵{"\n\n"}below</Text>
        <Text id="&quot;&gt;words" className="w-full text-base">{words}</Text>
      </Frame>
    </Screen>
  )
}
END
markup='</p></text><img src=x onerror="document.body.remove()"> &amp; ]]>'
sample() { termlings design render sample --out "$1" --set "words=$markup" --set "photo=$(cat site/url)/blue.svg" --set 'tint=rgb(255 0 0)' >"$1.json"; }
sample sample.png &
sample sample.svg
wait $!
picture draw sample.svg
for file in sample.png sample.svg.png; do
	pixels "$file" 50,10=#FFFFFFFF 50,50=#0000FFFF 150,5=#0000FFFF 103,3=#00000000 250,99=#123456FF 350,3=#000000FF 350,30=#FF0000FF 500,30=#00000000 79,130=#0000FFFF 80,130=#00000000
done

begin 'text in any script is drawn alike in both formats, and a prop stays text'
same "$(jget warnings sample.png.json)" '[]'
differing=$(picture diff sample.png sample.svg.png)
[ "$differing" -le 100 ] || fail "$differing pixels differ"
has '>English words</text>' sample.svg
has '>STRASSE 🌱 👩‍👩‍👧 🇯🇵</text>' sample.svg
has '>&lt;/p&gt;&lt;/text&gt;&lt;img src=x onerror=&#34;document.body.remove()&#34;&gt; &amp;amp; ]]&gt;</text>' sample.svg

begin 'what overflows or has no glyph is warned of, and fitText shrinks'
cat >.termlings/design/tight.design.tsx <<'END'
export default function Tight() { return <Screen id="page" className="text-2xl">
  <Text id="tall" className="h-8 w-32">one two three four five</Text>
  <Text id="word" className="w-16">unbreakable</Text>
  <Text id="glyph">{"\u{10FFFD}"}</Text>
  <Text id="lines" className="w-32" fitText={{ min: 20, maxLines: 1 }}>one two three four five</Text>
  <Text id="fits" className="h-8 w-32" fitText={{ min: 6 }}>six seven eight nine ten</Text>
  <Frame id="pushes" className="h-10"><Text id="above">x</Text><Frame id="band" className="h-4 shrink-0" /></Frame>
</Screen> }
END
termlings design render tight >out
same "$(jget 'warnings.*.line' out | xargs)" '2 3 4 5 7'
for warning in 'text overflows' 'is broken' 'no installed font has U+10FFFD' 'maxLines is 1'; do has "$warning" out; done
grep -q 'font-size="1[0-6]".*>six' "$(jget file out)"

begin 'a damaged image is an error'
head -c 20 seen.png >cut.png
refuses 'is damaged' termlings design render sample --set photo=cut.png
