#!/bin/sh
# The night test with the seed $1, on agents of our own runtime that the stand-in scripts.
. "$(dirname "$0")/../lib.sh"
STALL=1
# shellcheck source=../night/lib.sh
. "$SOURCE/testscripts/night/lib.sh"
mkdir -p .termlings/agents
# shellcheck disable=SC2119 # the night adds its agents
repository
MODEL=$SCRATCH/model
background runtime-model "$MODEL"
eventually test -s "$MODEL/url"
ANTHROPIC_BASE_URL=$(cat "$MODEL/url")
export ANTHROPIC_BASE_URL ANTHROPIC_API_KEY=made-up
night "$1" builtin builtin builtin
