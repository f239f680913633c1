#!/bin/sh
# The record apps, as a sandboxed agent calls them.
. "$(dirname "$0")/lib.sh"
needs_sandbox bwrap
agent ada
agent bare 'apps: []'
walled() { termlings sandbox-exec --agent "$slug" -- termlings "$@"; }
echo 'SOCIAL_X_WEBHOOK_URL=http://127.0.0.1:0/classified' >.termlings/.env
printf 'name,type\nclassified,org\n' >"$SCRATCH/outside.csv"

for call in 'memory add project x' 'crm create org Acme' 'cms create blog x' 'social create x hi' 'brand init' 'skills list'; do
	begin "$call works inside the wall, unless its app is disabled"
	slug=ada
	# shellcheck disable=SC2086 # a call is words
	walled $call >out 2>err
	slug=bare
	# shellcheck disable=SC2086
	refuses 'is disabled' walled $call
done
slug=ada
same "$(termlings crm show org/acme --json | jget createdBy)" agent:ada

begin 'a path reaches no more than the sandbox does'
ln -s "$SCRATCH/outside.csv" link.csv
ln -s .termlings/.env keys
refuses denied walled crm import link.csv
refuses denied walled crm export --out keys
refuses denied walled crm export --out .claude/settings.json
refuses denied walled social create x hi --media keys
walled crm export --out made.csv >out
walled crm import - <made.csv >out
has '1 unchanged' out
echo '{"name": "classified"}' >"$SCRATCH/outside.json"
ln -s "$SCRATCH/outside.json" package.json
walled brand extract --json >out 2>err
lacks lassified out

begin 'nor more than the flags that this sandbox was started with'
cp "$SCRATCH/outside.csv" private.csv
refuses denied termlings sandbox-exec --agent ada --hide private.csv -- termlings crm import private.csv
refuses denied termlings sandbox-exec --agent ada --protect made.csv -- termlings crm export --out made.csv
refuses denied termlings sandbox-exec --agent ada --read-only -- termlings crm export --out new.csv

begin 'nor does a stored path, once it has been swapped for a link'
touch photo.png
id=$(walled social create x hi --media photo.png | cut -d' ' -f1)
ln -sf .termlings/.env photo.png
refuses denied termlings social publish "$id"
