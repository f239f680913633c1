#!/bin/sh
# Gemini CLI, opencode and pi as teammates, with no settings of ours for them.
. "$(dirname "$0")/lib.sh"
needs gemini opencode pi jq

agent ada
echo 'Ada prunes the pear trees.' >>.termlings/agents/ada/SOUL.md
# As it was written when there were fewer runtimes.
echo '{"default": {"runtime": "builtin"}, "runtimes": {"builtin": {"default": {"command": "termlings builtin"}}}}' >.termlings/spawn.json
repository bob
KEY=made-up-secret
MODEL=$SCRATCH/model
background model-server -key $KEY "$MODEL" >/dev/null
eventually test -s "$MODEL/url"
URL=$(cat "$MODEL/url")

# Each has its key in another kind of place. The media app claims Gemini's variable.
export GEMINI_API_KEY=$KEY GOOGLE_GEMINI_BASE_URL="$URL"
mkdir -p ~/.gemini ~/.config/opencode ~/.local/share/opencode ~/.pi/agent
echo '{"security": {"auth": {"selectedType": "gemini-api-key"}}} // a comment' >~/.gemini/settings.json
echo "{\"deepseek\": {\"type\": \"api\", \"key\": \"$KEY\"}}" >~/.local/share/opencode/auth.json
cat >~/.config/opencode/opencode.jsonc <<END
{ // a comment
	"model": "deepseek/standin",
	"permission": {"bash": "ask"},
	"provider": {"deepseek": {"options": {"baseURL": "$URL/v1"}, "models": {"standin": {"limit": {"context": 500000, "output": 8000}}}}},
}
END
cat >~/.pi/agent/models.json <<END
{"providers": {"google": {"baseUrl": "$URL/v1beta"}, "own": {"baseUrl": "$URL/v1", "api": "openai-completions", "apiKey": "$KEY", "models": [{"id": "standin", "contextWindow": 500000}]}}}
END
echo '{"defaultProvider": "own", "defaultModel": "standin"}' >~/.pi/agent/settings.json
for file in .gemini/GEMINI.md .config/opencode/AGENTS.md .pi/agent/AGENTS.md; do echo 'The user likes short answers.' >~/$file; done

# asked FILTER prints a part of the latest request that is no call for a title.
asked() { jq -rs "map(select(.tools)) | last | $1" "$MODEL/requests.jsonl" >out; }
everything='.system, .history[]'
output_tokens() { termlings usage --json | jq 'map(.outputTokens) | add // 0'; }
start() {
	termlings spawn "$runtime" --agent ada "$@" >out
	settled ada
}

# shellcheck disable=SC2048 # names have no spaces
for runtime in ${*:-gemini opencode pi}; do
	begin "$runtime takes a message, with the team's context and the user's instructions"
	: >"$MODEL/requests.jsonl"
	tokens=$(output_tokens)
	start
	has "started ada on $runtime" out
	tell ada "$(lines 'Good morning.' '!touch typed' 'See @/etc/hostname and @')"
	asked "$everything"
	once 'Good morning.' out
	once 'See @/etc/hostname and @' out
	once 'Ada prunes the pear trees.' out
	has 'The user likes short answers.' out
	test ! -e "$(checkout_of ada path)/typed"

	begin "$runtime runs a command, which answers a teammate and finds no key"
	as bob termlings message ada "RUN termlings message bob 'Ripe, says $runtime.'; env; grep -R made-up-sec'ret' ~ ~/../$runtime 2>/dev/null" >/dev/null
	settled ada
	mailed bob "Ripe, says $runtime."
	asked '.results[]'
	has TERMLINGS_AGENT_SLUG=ada out
	lacks $KEY out

	begin "$runtime is seen to work, and its last words reach the operator"
	termlings message ada "$(lines "HOLD $SCRATCH/$runtime.go" "SAY Pears cost two on $runtime.")" >/dev/null
	eventually status_is ada state working
	touch "$SCRATCH/$runtime.go"
	settled ada
	termlings conversation ada >out
	same "$(count "Pears cost two on $runtime." out)" 2

	begin "$runtime: every token is counted, and nothing asks for a host"
	same $(($(output_tokens) - tokens)) $((20 * $(wc -l <"$MODEL/requests.jsonl")))
	termlings request list --json >out
	lacks '"id"' out

	begin "$runtime resumes, with its present context"
	echo "Plant plums with $runtime." >.termlings/GOAL.md
	start --respawn
	has "resumed ada on $runtime" out
	tell ada 'Good evening.'
	asked "$everything"
	once 'Good morning.' out
	once 'Good evening.' out
	once "Plant plums with $runtime." out

	begin "$runtime: a failed turn is said, and its mail is kept"
	lines "FAIL 400 no pears today, $runtime" >"$MODEL/script"
	termlings message ada "Try this, $runtime." >/dev/null
	eventually status_is ada state failed
	termlings presence ada >out
	has 'no pears today' out
	mailed ada "Try this, $runtime."
	settled ada
	asked "$everything"
	has "Try this, $runtime." out
	: >"$MODEL/script"

	begin "$runtime without a sandbox has its key, and what it reports is counted"
	start --new --no-sandbox
	tokens=$(output_tokens)
	tell ada 'Good night.'
	asked "$everything"
	once 'Ada prunes the pear trees.' out
	lacks 'Good evening.' out
	same $(($(output_tokens) - tokens)) 20

	if [ "$runtime" != pi ]; then # which has no permission prompts
		begin "$runtime there asks first, and mail does not answer for the operator"
		termlings message ada "RUN touch $SCRATCH/asked" >/dev/null
		eventually status_is ada state blocked
		termlings message ada 'y' >/dev/null
		eventually held ada 'it asks for permission'
		test ! -e "$SCRATCH/asked"
	fi
	termlings stop ada >/dev/null
	as ada termlings inbox --take >/dev/null
	termlings spawn --quiet --new --agent ada -- true
done

begin "a preset's model, at a provider whose key is in the environment"
termlings spawn --quiet --new --agent ada -- pi --model google/gemini-2.5-pro
tell ada 'RUN env'
asked '.wire, .results[]'
same "$(head -n 1 out)" gemini
lacks $KEY out

begin 'pi: mail waits while a menu is open, and a long message arrives whole'
terminal termlings attach ada
shows gemini-2.5-pro
press '/model\r'
shows 'Enter to select'
seq -f 'Pear %06g is ripe.' 20000 >long
termlings message ada - <long >/dev/null
eventually held ada 'a draft or a menu is open'
press '\033'
settled ada
asked .user
grep ^Pear out | cmp - long
test ! -e "$MODEL/rejected"
