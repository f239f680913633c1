#!/bin/sh
# The proxy holds a run's budget against an agent that would spend for ever.
. "$(dirname "$0")/lib.sh"
needs_sandbox auto
repository lead
MODEL=$SCRATCH/model
background runtime-model "$MODEL"
eventually test -s "$MODEL/url"
ANTHROPIC_BASE_URL=$(cat "$MODEL/url")
export ANTHROPIC_BASE_URL ANTHROPIC_API_KEY=made-up
echo '{"default": {"runtime": "builtin"}}' >.termlings/spawn.json
mkdir -p "$HOME/.config/termlings"
# config PRICES sets the model, and what it costs.
config() { echo "{\"version\": 1, \"defaultModel\": \"anthropic/house\", \"prices\": {$1}}" >"$HOME/.config/termlings/config.json"; }

begin 'a model that has no price does not start'
config ''
exits 1 termlings run LOOP --budget 2 --allow-host-yolo --json >out 2>err
same "$(jget outcome out)" failed
has 'the price of' err

begin 'the request that reaches the cap is the last'
# Each answer has six tokens of output, and so costs $0.60.
config '"house": {"input": 0, "output": 100000}'
exits 1 termlings run --continue --allow-host-yolo --json >out 2>err
same "$(jget outcome out) $(jget usage.costUsd out) $(count made-up "$MODEL/tally")" 'budget 2.4 4'

begin 'a higher one lets it go on'
exits 1 termlings run --continue --budget 3.5 --allow-host-yolo >out 2>err
# shellcheck disable=SC2016 # dollars
has 'budget: the run has spent $3.60 of its $3.50' out
