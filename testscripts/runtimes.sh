#!/bin/sh
# Wrappers of a runtime, ACP agents that spawn.json defines, and programs that report nothing.
set -eu
. "$(dirname "$0")/lib.sh"

agent ada 'name: Ada'
echo 'Ada prunes the pear trees.' >>.termlings/agents/ada/SOUL.md
tell() {
	termlings message ada "$1" >/dev/null
	termlings presence wait ada --until idle --timeout 60s >/dev/null
}
plans() { termlings spawn --dry-run "$@" >plan && jget runtime plan >out && jget 'argv.*' plan >>out; }

# These take some seconds of quiet, so they run beside the rest.
agent asks
agent slow
# shellcheck disable=SC2016 # for the inner shell
termlings spawn --quiet --agent asks -- sh -c 'printf "API key: "; read -r key; echo "$key" >asks.key; cat >asks.log'
termlings spawn --quiet --agent slow -- sh -c 'until [ -e slow.go ]; do sleep 0.05; done; stty raw; printf "\033[?25lSign in"; cat >slow.log'
agent late
# shellcheck disable=SC2016 # for the inner shell
termlings spawn --quiet --agent late -- sh -c 'until [ -e late.go ]; do sleep 0.05; done; printf "API key: "; read -r key; echo; echo Refused.; echo "$key" >late.key; cat >late.log'
termlings message late 'Not a key.' >/dev/null
termlings message asks 'Not a key.' >/dev/null
termlings message slow 'Not a key.' >/dev/null

begin 'a wrapper is the runtime that its route names'
cat >.termlings/spawn.json <<'END'
{"default": {"runtime": "claude"}, "runtimes": {"claude": {
	"default": {"command": "nice -n 5 claude --model opus"},
	"deaf": {"command": "sh -c 'claude --model opus'"}}}}
END
plans ada
same "$(head -n 5 out | tr '\n' ' ')" 'claude nice -n 5 claude '
has --append-system-prompt-file out
refuses 'end the script with "$@"' termlings spawn claude deaf --agent ada --dry-run
plans claude --agent ada -- /opt/start.sh
has --append-system-prompt-file out

begin 'a runtime that the file leaves out is there all the same'
plans codex --agent ada
has --no-daemon out

begin "a user's ACP agent gets the context, its mail and its variables, and is resumed"
cat >parrot.sh <<'END'
env >parrot.env
cat ~/.parrotrc >parrot.settings
exec acp-parrot parrot
END
echo 'likes crackers' >~/.parrotrc
cat >.termlings/spawn.json <<'END'
{"default": {"runtime": "parrot"}, "acp": {"parrot": {
	"command": "sh parrot.sh", "variables": ["PARROT_*"], "read": ["~/.parrotrc"],
	"providers": [{"url": "http://127.0.0.1:9/v1", "urlVariable": "PARROT_URL", "keyVariable": "PARROT_KEY"}]}}}
END
export PARROT_COLOUR=green PARROT_KEY=made-up
termlings spawn ada --allow-host-yolo >out
has 'started ada on parrot' out
tell 'Hello, parrot.'
has 'Ada prunes the pear trees.' parrot/1
has 'Hello, parrot.' parrot/1
has PARROT_COLOUR=green parrot.env
has crackers parrot.settings
if [ -z "${TERMLINGS_SPAWN_SANDBOX:-}" ]; then
	has PARROT_KEY=termlings-stand-in parrot.env
	lacks made-up parrot.env
fi
termlings conversation ada >out
has 'squawk' out
termlings presence explain ada --json >out
same "$(jget rule out) $(jget report out)" 'report done'
termlings spawn ada --respawn --allow-host-yolo >out
has 'resumed ada on parrot' out
tell 'Hello again.'
has 'Hello again.' parrot/1
termlings stop ada >/dev/null

termlings presence explain ada >out
has 'no-session: no launcher' out

begin 'what it is given needs trust'
exits 1 env TERMLINGS_TRUST= termlings trust >out 2>&1
grep -q 'acp parrot.read.*parrotrc' out

begin 'a runtime gets its key, though an app claims that variable'
mkdir "$SCRATCH/bin"
# shellcheck disable=SC2016 # for the inner shell
lines '#!/bin/sh' '[ "$1" != --version ] || exec echo 0.100.0' 'env >gemini.env' 'exec acp-parrot gemini' |
	(cd "$SCRATCH/bin" && tee claude codex opencode pi >gemini) # so that doctor runs no real one
chmod +x "$SCRATCH"/bin/*
PATH=$SCRATCH/bin:$PATH
GEMINI_API_KEY=made-up termlings spawn --quiet gemini --agent ada --no-sandbox 2>err
eventually grep -qx GEMINI_API_KEY=made-up gemini.env

begin 'doctor warns of a runtime that is newer than the tested one'
termlings doctor >out || true # whatever else this machine lacks
has 'gemini: 0.100.0 is newer than any' out
lacks 'claude: 0.100.0 is newer' out

begin 'mail is not typed into the question of a program that reports nothing'
eventually held asks 'may be a dialog'
test ! -e asks.key
termlings presence explain asks >out
has no-report out
terminal termlings attach asks
shows 'API key:'
press 'made-up\r'
eventually grep -q 'Not a key.' asks.log
same "$(cat asks.key)" made-up

begin 'mail that a late dialog has read does not count as delivered'
eventually held slow 'not reading'
touch slow.go
eventually grep -q 'Not a key.' slow.log
termlings stop slow >/dev/null
mailed slow 'Not a key.'

begin 'so it is typed again once a dialog that reads a line is over'
eventually held late 'not reading'
touch late.go
eventually grep -q 'termlings mail' late.log
has 'termlings mail' late.key
termlings stop late >/dev/null
exits 1 mailed late 'Not a key.'
same "$(count 'termlings mail' late.log)" 1

begin 'a faulty definition is named'
faulty() {
	echo "{\"acp\": $2}" >.termlings/spawn.json
	refuses "$1" termlings spawn ada
}
faulty acp.x.command '{"x": {}}'
faulty 'acp.../x' '{"../x": {"command": "x"}}'
faulty acp.x.read '{"x": {"command": "x", "read": [".x"]}}'
faulty acp.x.providers '{"x": {"command": "x", "providers": [{"url": "https://example.test"}]}}'
faulty 'did you mean "hosts"' '{"x": {"command": "x", "host": []}}'
