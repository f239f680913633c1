#!/bin/sh
. "$(dirname "$0")/lib.sh"

mkdir tools
ln -s "$(command -v gated)" tools/crm
ln -s "$(command -v gated)" tools/eval
ln -s "$(command -v gated)" tools/message
agent boss 'manage_agents: true'
agent worker
agent narrow 'apps: [task]'

# commands [SLUG] lists what help offers.
commands() {
	as "${1:-}" termlings --help --json >help.json
	jget '*.name' help.json | tr '\n' ' ' | sed 's/^/ /' >out
}

begin 'help hides what the caller does not have'
commands
has ' crm ' out
has ' eval ' out
has ' init ' out
commands boss
has ' crm ' out
has ' create ' out
lacks ' eval ' out
lacks ' init ' out
commands narrow
has ' task ' out
has ' message ' out
lacks ' crm ' out
lacks ' create ' out
as narrow termlings --help >out
has task out
lacks crm out

begin 'a disabled app is refused with the reason, also its help and schema'
for words in for-agent --help schema 'for-agent --help' 'help for-agent' 'for-agent --bogus' ''; do
	# shellcheck disable=SC2086 # several words
	exits 1 as narrow tools/crm $words >out 2>err
	test ! -s out
	has 'the crm app is disabled: not in the apps list of SOUL.md' err
done
exits 1 as narrow env TERMLINGS_EXEC_PATH=tools termlings crm for-agent 2>err
has 'the crm app is disabled' err
same "$(as worker tools/crm for-agent)" agent:worker
same "$(as narrow tools/message for-agent)" agent:narrow

begin 'eval is for the operator alone'
same "$(tools/eval for-agent)" human:default
exits 1 as boss tools/eval for-agent 2>err
has 'for the operator alone' err

begin 'each action admits its audience'
same "$(tools/crm for-operator)" human:default
same "$(as boss tools/crm for-manager)" agent:boss
exits 1 as boss tools/crm for-operator 2>err
has 'only the operator' err
exits 1 as worker tools/crm for-manager 2>err
has manage_agents err
as worker tools/crm --help >out
has for-agent out
lacks for-manager out

begin 'an unknown or unreadable agent has messaging alone'
exits 1 as ghost tools/crm for-agent 2>err
has 'no agent named "ghost"' err
agent torn 'manage_agents: true' 'apps [crm]'
exits 1 as torn tools/crm for-agent 2>err
has 'torn/SOUL.md:3:' err
exits 1 as torn tools/message for-manager 2>err
same "$(as torn tools/message for-agent)" agent:torn
commands torn 2>err
lacks ' crm ' out
has 'torn/SOUL.md:3:' err

begin 'the workspace binds the operator too'
echo '{"apps": {"defaults": {"crm": false}}}' >.termlings/workspace.json
exits 1 tools/crm for-operator 2>err
has 'switched off by apps.defaults' err
commands
lacks ' crm ' out

begin 'a damaged workspace.json turns nothing back on'
echo '{"apps": {"defaults": {"crm": false,}}}' >.termlings/workspace.json
exits 1 as worker tools/crm for-agent 2>err
has 'workspace.json:1:' err
