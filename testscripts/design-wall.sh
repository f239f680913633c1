#!/bin/sh
# Agents write the design folder, and the app reads it outside their sandboxes.
. "$(dirname "$0")/lib.sh"
needs_sandbox bwrap
agent ada 'apps: [design]'
agent bare 'apps: []'
walled() { termlings sandbox-exec --agent ada "$@"; }
designs=.termlings/design
# showing SRC writes the design "photo", with one image.
showing() { echo "export default function A() { return <Screen id='a'><Image id='b' src='$1' /></Screen> }" >"$designs/photo.design.tsx"; }
# faulty TEXT checks that the agent and the operator are both told of that fault.
faulty() {
	exits 1 walled -- termlings design validate photo >out
	has "$1" out
	refuses "$1" termlings design render photo
}

begin 'an agent starts a design and edits it'
file=$(walled -- termlings design init card | jget file)
walled -- sed -i 's/Coming soon/Edited/' "$file"
same "$(walled -- termlings design inspect card eyebrow | jget text)" Edited
refuses 'is disabled' termlings sandbox-exec --agent bare -- termlings design list

begin 'a link in the folder reaches no more than an agent does, whoever follows it'
mkdir "$SCRATCH/private"
sed 's/"card"/"classified"/' "$file" >"$SCRATCH/private/plan.design.tsx"
echo 'KEY=classified' >.termlings/.env
ln -s "$SCRATCH/private/plan.design.tsx" "$designs/linked.design.tsx"
ln -s ../.env "$designs/keys.design.tsx"
ln -s "$SCRATCH/private" "$designs/private"
ln -s "$SCRATCH/private/made" "$designs/dangling.design.tsx"
for run in 'walled --' env; do
	$run termlings design list >out 2>&1
	has card out
	lacks classified out
	for id in linked keys private/plan.design.tsx; do
		# shellcheck disable=SC2086 # a command is words
		refuses denied $run termlings design brief "$id"
	done
	# shellcheck disable=SC2086
	exits 1 $run termlings design init dangling 2>err
done
test ! -e "$SCRATCH/private/made"
refuses denied walled -- termlings design tree "$SCRATCH/private/plan.design.tsx"
termlings design tree "$SCRATCH/private/plan.design.tsx" >out

begin 'nor does an image'
echo '<svg xmlns="http://www.w3.org/2000/svg"/>' | tee logo.svg >"$SCRATCH/private/logo.svg"
ln -s "$SCRATCH/private/logo.svg" linked.svg
showing logo.svg
walled -- termlings design validate photo --strict >out
for src in linked.svg "$SCRATCH/private/logo.svg" ../.env; do
	showing "$src"
	faulty denied
done
echo "<svg xmlns='http://www.w3.org/2000/svg'><image href='$SCRATCH/private/logo.svg'/></svg>" >outer.svg
showing outer.svg
faulty 'it refers to'
echo 'export const props = { p: { type: "image" } }; export default function A({ p }) { return <Screen id="a"><Image id="b" src={p} /></Screen> }' >"$designs/given.design.tsx"
refuses denied walled -- termlings design render given --set p=linked.svg
refuses 'is disabled' walled -- termlings design render given --set p=img_000000000000

begin "an address is fetched only if it is on the agent's list, and none without a network"
mkdir site
background picture serve site
eventually test -s site/url
showing "$(cat site/url)/logo.svg"
walled -- termlings design validate photo --strict >out
refuses 'nothing listens' walled -- termlings design render photo
refuses "termlings allow connect $(sed 's|.*//||' site/url)" termlings design render photo
termlings allow connect "$(sed 's|.*//||' site/url)" >out
refuses 404 walled -- termlings design render photo
refuses 404 termlings design render photo
background web-server "$SCRATCH/web"
eventually test -s "$SCRATCH/web/address"
termlings allow connect "$(cat "$SCRATCH/web/address")" >out
for scheme in http https; do
	echo "$scheme://elsewhere.test/logo.svg" >"$SCRATCH/web/files/away.redirect"
	showing "http://$(cat "$SCRATCH/web/address")/away"
	refuses "elsewhere.test is not on this sandbox's list" walled -- termlings design render photo
	refuses 'termlings allow connect elsewhere.test' termlings design render photo
done
refuses 'no network' walled --no-network -- termlings design render photo
echo '{"noNetwork": true}' >.termlings/sandbox.json
faulty 'no network'
refuses 404 termlings design render given --set "p=$(cat site/url)/logo.svg"
