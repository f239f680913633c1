#!/bin/sh
# What a new user meets: no model, no sign-in, the wrong folder.
. "$(dirname "$0")/lib.sh"
needs_sandbox auto

serve_model
url=$OPENAI_BASE_URL
unset OPENAI_BASE_URL
rm "$HOME/.config/termlings/config.json"
scheduler_runs() { same "$(termlings scheduler status --json | jget running)" "$1"; }
connect_to() {
	shows 'Address of'
	press "\025$1\r"
	shows 'API key for'
	press '\r'
}

begin 'help has each heading once'
termlings --help >out
same "$(grep -E '^[A-Z][a-z ]*$' out | sort | uniq -d)" ''

begin 'init warns of the home folder'
(cd && termlings init --runtime builtin && rm -r .termlings) >out 2>err
has 'this is your home folder' err

begin 'init and doctor say that the team has no model, and a failed start leaves no scheduler'
termlings init --runtime builtin --template personal-assistant >out 2>err
has 'termlings console --connect' err
lacks 'home folder' err
exits 1 termlings doctor >out
has 'problem model: no model is connected' out
refuses 'termlings console --connect' termlings spawn --all
scheduler_runs false

begin '--spawn asks for a model, and starts nothing if that is cancelled'
terminal termlings --spawn
decline_git
shows 'Connect a model'
press '\033'
ends 1
shows 'no model was saved'

begin '--spawn says how to mend a wrong address, then starts the team'
terminal termlings --spawn
shows 'Connect a model'
press 'compatible\r'
connect_to "${url%/v1}"
shows 'usually ends in /v1'
press '\r'
connect_to "$url"
shows 'Which model?'
press 'large\r'
shows 'How many million tokens'
press 'plenty\r'
shows 'give a number above 0'
press '2.5\r'
shows '1/1 online'
same "$(termlings usage budget --json | jget 0.cap)" 2500000

begin 'a turn that fails shows in the chat, until one succeeds'
echo 'FAIL 401 wrong key' >"$MODEL/script"
press '@personal-assistant Good morning\r'
shows 'failed  openai-compatible'
press '@personal-assistant Hello\r'
hides 'failed  openai-compatible'

begin '/connect works in the chat, and says that running agents keep their model'
press '/connect\r'
shows 'Connect a model'
press 'compatible\r'
connect_to "$url"
shows 'Which model?'
press 'small\r'
shows 'spawn --all --respawn'
press '/quit\r'
ends 0
termlings spawn --all --respawn --dry-run >out
has openai-compatible/small out
termlings doctor >out
lacks 'no model' out

begin 'spawn --all starts all that stop --all stops'
termlings stop --all >/dev/null
termlings spawn --all >out
has 'started the scheduler' out
scheduler_runs true
termlings stop --all >/dev/null

begin 'console --connect needs no terminal'
lines 'OpenAI-compatible server' "$url" '' large | termlings console --connect >out 2>err
has 'openai-compatible/large is now the default model' err
refuses 'no model was saved' termlings console --connect

begin 'a run with a budget asks for a model too, and for no second budget'
mkdir "$SCRATCH/run"
cd "$SCRATCH/run" || exit
echo '{"version": 1, "prices": {"large": {"input": 1, "output": 1}}}' >"$HOME/.config/termlings/config.json"
termlings init --runtime builtin --template personal-assistant >out 2>err
terminal termlings run --budget 20 --allow-host-yolo 'Say hello'
decline_git
shows 'Connect a model'
press 'compatible\r'
connect_to "$url"
shows 'Which model?'
press 'large\r'
shows 'done: nothing is left to do'
ends 0

mkdir "$SCRATCH/bin"
PATH=$SCRATCH/bin:$PATH
for runtime in claude codex; do
	begin "$runtime that was never set up is named by init, doctor, spawn, --spawn and run"
	printf '#!/bin/sh\necho Sign in\nexit 4\n' >"$SCRATCH/bin/$runtime"
	chmod +x "$SCRATCH/bin/$runtime"
	mkdir "$SCRATCH/$runtime"
	cd "$SCRATCH/$runtime" || exit
	advice="run '$runtime' once by itself and sign in"
	termlings init --runtime "$runtime" >out 2>err
	has "$advice" err
	exits 1 termlings doctor >out
	has "$advice" out
	terminal termlings --spawn
	decline_git
	shows 'Start the team anyway?'
	press '\r'
	ends 1
	terminal termlings run --budget 20 'Say hello'
	shows 'Start the team anyway?'
	press '\r'
	ends 1
	status_is pm why 'not started'
	refuses "$advice" termlings spawn pm
	status_is pm why "exited with status 4; see 'termlings attach --print pm'"

	if [ "$runtime" = claude ]; then
		echo '{"hasCompletedOnboarding": true}' >"$HOME/.claude.json"
	else
		mkdir -p "$HOME/.codex"
		echo '{}' >"$HOME/.codex/auth.json"
	fi
	exits 1 termlings doctor >out
	lacks 'sign in' out
done
