#!/bin/sh
# The night test on real Claude Code, real Codex and our own runtime. An argument is its seed.
. "$(dirname "$0")/lib.sh"
STALL=13 PATIENCE=${PATIENCE:-180}
# shellcheck source=../night/lib.sh
. "$SOURCE/testscripts/night/lib.sh"
start_runtimes
unset ANTHROPIC_AUTH_TOKEN
export ANTHROPIC_API_KEY=made-up
night "${1:-1}" claude codex builtin
