#!/bin/sh
. "$(dirname "$0")/lib.sh"
agent ada
mkdir gemini
background media-server gemini
eventually test -s gemini/url
expect() { lines "$@" >gemini/faults && : >gemini/requests; }
submitted() { same "$(count POST gemini/requests)" "$1"; }
newest() { termlings "$1" list --json | jget "0.$2"; }

begin 'what is wrong is refused before anything is paid for'
refuses 'termlings request env GEMINI_API_KEY' termlings image generate tray
lines GOOGLE_API_KEY=classified "GEMINI_BASE_URL=$(cat gemini/url)" >.termlings/.env
expect
echo words >notes.txt
refuses 'not a picture' termlings image generate tray --image notes.txt
refuses '4, 6 or 8' termlings video generate pan --duration 5 --model veo-3.1
refuses '3 to 15' termlings video generate pan --duration 16
refuses 'not 60' termlings video generate pan --duration 1m
refuses 'whole seconds' termlings video generate pan --duration 4500ms
refuses '16:9' termlings video generate pan --aspect 4:3
submitted 0

begin 'a request that was turned away is sent again'
echo '{"settings": {"mediaModels": {"image": "newer"}}}' >.termlings/workspace.json
expect 429 503
picture=$(termlings image generate a tray --out art/tray.gif --json | jget id)
same "$(cat art/tray.gif)" GIF89a
has 'models/newer:generateContent key=classified' gemini/requests
submitted 3

begin 'one whose outcome is unclear is not'
for fault in html cut; do
	expect $fault
	refuses 'may have been billed' termlings video generate pan
	submitted 1
done
expect hang
background termlings image generate tray
eventually grep -q POST gemini/requests
same "$(newest image status)" queued
kill -9 $!
has_failed() { [ "$(newest image status)" = failed ]; }
eventually has_failed
submitted 1

begin 'a filter gives its reason'
expect filtered ok filtered ok filtered
refuses IMAGE_SAFETY termlings image generate tray
refuses 'Too lifelike' termlings video generate pan --model veo-3.1
refuses 'Too lifelike' termlings video generate pan
same "$(newest video status)" failed

begin 'a video outlives faults and its command, and the key stays with the service'
expect ok pending 403 503 link cut
id=$(echo "{\"prompt\": \"pan\", \"image\": \"$picture\", \"duration\": \"4\", \"wait\": false, \"out\": \"pan.mp4\"}" | termlings video generate --stdin-json --json | jget id)
has '{"model":"gemini-omni-1.2-flash","input":[{"type":"image","mime_type":"image/gif","data":"R0lGODlh"},{"type":"text","text":"pan"}],"response_format":{"type":"video","duration":"4s"},"background":true}' gemini/requests
termlings video poll "$id" >out
refuses 'Not now' termlings video poll "$id"
same "$(newest video status)" running
job=.termlings/store/media/jobs/$id.json
sed 's/"updatedAt": [0-9]*/"updatedAt": 1000/' "$job" >edited && mv edited "$job"
termlings scheduler >out 2>err
same "$(newest video status)" completed
has 'moving picture' pan.mp4
has 'GET /file key=;' gemini/requests
submitted 1

begin 'a video that was given up can still be fetched, and a wait names its job first'
expect ok 404 403
refuses 'termlings video poll vid_' termlings video generate pan --out late.mp4
refuses 'Not now' termlings video poll "$(newest video id)"
same "$(newest video status)" failed
termlings video poll "$(newest video id)" >out
has 'inline picture' late.mp4
submitted 1

begin 'Veo has a request of its own, and a retired model says what to do'
expect 404
refuses 'name another with --model' termlings video generate pan --model veo-3.1
termlings video generate pan --model veo-3.1 --image "$picture" --duration 4s --out veo.mp4 >out 2>err
has '"image":{"bytesBase64Encoded":"R0lGODlh","mimeType":"image/gif"}}],"parameters":{"durationSeconds":4}' gemini/requests
has 'moving picture' veo.mp4

begin 'inside the wall, paths reach no more than the sandbox does'
needs_sandbox bwrap
walled() { termlings sandbox-exec --agent ada -- "$@"; }
ln -s .termlings/.env keys
refuses denied walled termlings image generate tray --image keys
refuses 'could not be copied' walled termlings image generate tray --out keys
has classified keys
same "$(walled cat "$(newest image output.path)")" GIF89a
