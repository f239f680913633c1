#!/bin/sh
# Each limit of termlings-limits(7) that a command can reach is refused by name,
# within a cap on memory.
. "$(dirname "$0")/lib.sh"

# capped COMMAND... runs a command with 400 MiB for its data, where the system
# enforces that. Go's own reservations take a part of it.
capped() (
	# shellcheck disable=SC3045 # every sh that is in use has it
	ulimit -d 409600 2>/dev/null || true
	exec "$@"
)

# huge FILE [MIB] makes a file, of 200 MiB by default, that takes no room.
huge() {
	mkdir -p "$(dirname "$1")"
	dd if=/dev/null of="$1" bs=1048576 seek="${2:-200}" 2>/dev/null
}

# repeated COUNT TEXT prints the text that many times, on one line.
repeated() { yes "$2" | head -n "$1" | tr -d '\n'; }

mkdir .termlings
echo '{}' >.termlings/workspace.json
agent ada

begin 'endless standard input'
refuses 'limit of 16 MiB' capped termlings message ada - </dev/zero
refuses 'limit of 16 MiB' capped termlings task create --stdin-json </dev/zero
refuses 'limit of 16 MiB' capped termlings crm import - </dev/zero
same "$(mail_of ada)" ''

begin 'a device in place of a file'
refuses 'not a regular file' capped termlings crm import /dev/zero

begin 'definitions and settings'
huge .termlings/agents/big/SOUL.md
refuses 'SOUL.md is larger than the limit of 4 MiB' capped termlings message big hello
has 'nothing was changed' err
rm -r .termlings/agents/big
huge .termlings/.env
refuses '.env is larger than the limit of 4 MiB' capped termlings finance sync
rm .termlings/.env
huge .termlings/workspace.json
refuses 'workspace.json is larger than the limit of 4 MiB' capped termlings resolve-apps ada
echo '{}' >.termlings/workspace.json
huge "$HOME/.agents/mcp_servers.json"
refuses 'limit of 4 MiB' capped termlings mcp list
rm "$HOME/.agents/mcp_servers.json"
huge .agents/skills/big/SKILL.md
capped termlings skills list >out 2>err
has 'SKILL.md is larger than the limit of 4 MiB' err
rm -r .agents

begin 'spreadsheets'
huge big.csv
refuses 'limit of 32 MiB' capped termlings crm import --type org big.csv
{ echo name && yes a | head -n 250000; } >rows.csv
refuses 'more rows than the limit of 200000' capped termlings crm import --type org rows.csv
{ printf name && repeated 2000 ,a; } >columns.csv
refuses 'more columns than the limit of 1000' capped termlings crm import --type org columns.csv
dd if=/dev/zero bs=1048576 count=6 2>/dev/null | tr '\0' , >cells.csv
refuses 'more cells than the limit of 5000000' capped termlings crm import --type org cells.csv
test ! -e .termlings/store/crm/records

begin 'nested JSON is neither read nor written'
termlings crm create org Acme >/dev/null
refuses 'limit of 256 levels' capped termlings crm set org/acme attrs.deep "$(repeated 300 '[')$(repeated 300 ']')"
refuses 'limit of 256 levels' capped termlings task create --params "$(repeated 50000 '[')"
termlings crm show org/acme --json >out
lacks deep out

begin 'a small file of empty records'
tasks=.termlings/store/tasks/tasks.json
mkdir -p "${tasks%/*}"
{ printf '[{}' && repeated 2000000 ',{}' && echo ']'; } >$tasks
cp $tasks before
refuses 'too many values' capped termlings task create one
cmp before $tasks

begin 'a line of a log'
for log in message-queue/ada.queue.jsonl messages/dms/agent:ada.jsonl; do
	huge ".termlings/store/$log" 300
done
refuses 'limit of 256 MiB' capped termlings inbox ada
refuses 'limit of 256 MiB' capped termlings conversation ada
rm -r .termlings/store/message-queue .termlings/store/messages

begin 'a full queue refuses more, keeps room for people, and drains'
agent bo
dd if=/dev/zero bs=1048576 count=4 2>/dev/null | tr '\0' x >long
for _ in 1 2 3 4 5 6 7 8; do as bo termlings message ada - <long >out; done
refuses 'limit of 32 MiB' as bo termlings message ada more
termlings message ada 'from a person' >out
as ada capped termlings inbox --take >out
same "$(count '[end of mail]' out)" 9
as bo termlings message ada more >out

begin 'what could not be read back, or would swamp a list, is not written'
refuses 'limit of 4 MiB' termlings create big --yes --purpose - <long
test ! -e .termlings/agents/big
for field in stage status owner; do
	refuses 'limit of 2 KiB' termlings crm create org Big "--$field" "$(repeated 3000 x)"
done
tags=$(awk 'BEGIN { for (i = 0; i < 50000; i++) printf "\"tag%d\",", i }')
printf '{"type": "org", "name": "Big", "tags": [%s "last"]}' "$tags" >record
refuses 'tags is larger than the limit of 256 KiB' termlings crm create --stdin-json <record
printf '{"collection": "project", "text": "Big", "tags": [%s "last"]}' "$tags" >record
refuses 'tags is larger than the limit of 256 KiB' termlings memory add --stdin-json <record
refuses 'limit of 200 bytes' termlings task create late --due "$(repeated 201 x)"

begin 'a long post is counted in one pass'
repeated 250000 x >post
refuses 'counts as 250000 characters' termlings social create x - <post

begin 'a long line of JSON-RPC costs only itself'
{
	dd if=/dev/zero bs=1048576 count=70 2>/dev/null
	lines '' '{"jsonrpc":"2.0","id":7,"method":"initialize","params":{"protocolVersion":1}}'
} | capped termlings acp >out
has 'limit of 64 MiB' out
has '"id":7,"result"' out

begin 'an endless request at the plain prompt'
serve_model
refuses 'limit of 16 MiB' capped termlings console -ui line </dev/zero

begin 'a helper that never stops printing'
mkdir "$SCRATCH/endless"
for helper in git qmd; do
	lines '#!/bin/sh' 'exec yes' >"$SCRATCH/endless/$helper"
	chmod +x "$SCRATCH/endless/$helper"
done
endless() { capped env PATH="$SCRATCH/endless:$PATH" "$@"; }
endless termlings memory qmd status >out
has 'more than 32 MiB' out
mkdir ../fresh
(cd ../fresh && refuses 'more than 32 MiB' endless termlings init --template "git+file://$SCRATCH/team" && test ! -e .termlings)

begin "a repository whose includes and links lead in circles"
mkdir -p circles/.git/modules circles/.git/objects circles/.git/refs
echo 'ref: refs/heads/main' >circles/.git/HEAD
echo '[include]' >circles/.git/config
for name in a b c d e f g h; do
	ln -s . "circles/.git/$name"
	ln -s . "circles/.git/modules/$name"
	echo "path = $name/config" >>circles/.git/config
done
termlings sandbox-exec --dir circles --explain >out || true # there may be no backend
has circles/.git/config out
