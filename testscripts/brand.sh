#!/bin/sh
. "$(dirname "$0")/lib.sh"
agent ada
get() { termlings brand get "$@"; }

begin 'init takes its flags and the project, and prints JSON'
refuses 'brand init' termlings brand show
echo '{"name": "@fern_hill-shop", "homepage": "https://www.fern.example/about"}' >package.json
termlings brand init --website https://shop.example --json >out
same "$(jget name out) $(jget identity.domain.primary out) $(get identity.domain.website)" 'Fern Hill Shop fern.example https://shop.example'
termlings brand init --profile pasted --domain https://www.fern.example/ --json >out
same "$(jget identity.domain.primary out) $(jget identity.domain.website out)" 'fern.example https://www.fern.example'
refuses --force termlings brand init
same "$(termlings brief --json | jget brand.name)" 'Fern Hill Shop'

begin 'set refuses what it cannot store, and a wrong value costs only itself'
termlings brand set identity.domain.docs https://docs.example >out
refuses 'did you mean "colors.primary"' termlings brand set colors.primry red
refuses 'cannot be' termlings brand set colors.accent 5 --json-value
sed 's/"accent": "[^"]*"/"accent": 5, "mine": true/' .termlings/brand/brand.json >edited
mv edited .termlings/brand/brand.json
termlings brand set colors.secondary '#123456' >out 2>err
has colors.accent err
same "$(get colors.secondary) $(get colors.mine)" '#123456 true'

begin 'extract finds roles, blanks nothing, and keeps text readable'
mkdir -p src/app public
touch public/logo.svg
echo ':root { /* #000 */ --ring: #0af; --color-primary: #2f6b3c } #add { }' >src/app/globals.css
termlings brand extract --write >out
same "$(get colors.primary) $(get colors.palette --json | jget .) $(get logos.main)" '#2F6B3C ["#00AAFF","#2F6B3C"] public/logo.svg'
same "$(get identity.domain.docs) $(get colors.background) $(get colors.foreground)" 'https://docs.example #FFFFFF #09090B'

begin 'extract finds style sheets in any folder of the project, and none of its dependencies'
mkdir -p site/styles node_modules/kit
echo ':root { --secondary: #111 }' >node_modules/kit/app.css
echo ':root { --secondary: oklch(0.623 0.214 259.815) }' >site/styles/look.css
same "$(termlings brand extract --json | jget extracted.colors.secondary)" '#2B7FFF'

begin 'validate fails on errors alone'
termlings brand set identity.email.support nobody >out
same "$(termlings brand validate --strict --json | jget 'issues.*.path')" identity.email.support
rm public/logo.svg
exits 1 termlings brand validate >out
has logos.main out
refuses 'cannot name a profile' termlings brand show --profile ../x

begin 'a colour that cannot be read is an error'
termlings brand init --force >out
termlings brand set colors.palette 'rgb(1, 2, 3), oklch(0.6 0.2 260),var(--ink),navy' >out
termlings brand validate >out
for wrong in 'colors.primary nonsense' 'colors.accent rgb(1,2' 'colors.palette #fff,#12345'; do
	termlings brand init --force >out
	termlings brand set "${wrong% *}" "${wrong#* }" >out
	exits 1 termlings brand validate --json >out
	same "$(jget issues.0.level out) $(jget issues.0.path out)" "error ${wrong% *}"
done

begin 'whatever replaces a value keeps it, and says who did'
agent bob
latest() { termlings brand history --json >out && echo "$(jget 0.by out) $(jget 0.key out) $(jget 0.was out) $(jget 0.now out)"; }
as ada termlings brand set voice Warm >out
as bob termlings brand set voice Loud >out
as ada termlings brand set voice Loud >out
exits 1 as ada termlings brand set voice 5 --json-value 2>err
same "$(latest)" 'agent:bob voice Warm Loud'
as ada termlings brand init --force >out
termlings brand history >out
grep -q 'agent:ada.* voice  *Loud ' out
as bob termlings brand extract --write >out
termlings brand history >out
grep -q 'agent:bob.* colors.primary  *#574747  *#2F6B3C' out
