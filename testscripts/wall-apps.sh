#!/bin/sh
# shellcheck disable=SC2016 # commands in single quotes are for the agent's shell
. "$(dirname "$0")/lib.sh"
needs_sandbox bwrap landlock

agent ada
echo '{"default": {"runtime": "puppet", "preset": "default"}, "runtimes": {"puppet": {"default": {"command": "puppet"}}}}' >.termlings/spawn.json
termlings spawn --quiet ada

begin 'a sandboxed agent works its tasks under its own name'
inside ada 0 'echo piped | termlings task create Job - && TERMLINGS_AGENT_SLUG= termlings task next && termlings brief && termlings activity'
has 'ada claimed task' out
same "$(termlings task list --all --json | jget 0.description)" piped
inside ada 1 'termlings scheduler start'
has 'only the operator' out

begin "it can use the value that it asked for, but cannot answer itself or see an app's key"
inside ada 0 'termlings request env SHOP_KEY'
id=$(termlings request list --json | jget 0.id)
inside ada 1 "echo mine | termlings request answer $id"
echo for-agents | termlings request answer "$id" >out
inside ada 0 'set -a; . "$TERMLINGS_SECRETS"; echo "got $SHOP_KEY"'
has 'got for-agents' out
inside ada 0 'termlings request env STRIPE_API_KEY'
echo classified | termlings request answer "$(termlings request list --json | jget 0.id)" >out
inside ada 0 'termlings request env STRIPE_API_KEY; termlings request list --all --json; termlings conversation; env; cat "$TERMLINGS_SECRETS"'
has 'Already set' out
lacks classified out
