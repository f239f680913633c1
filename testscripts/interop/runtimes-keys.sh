#!/bin/sh
# Real runtimes reach a stand-in under their vendors' own names, by key and by tunnel.
# shellcheck disable=SC2016 # commands in single quotes are for the agent's shell
OWN_HOSTS=1
. "$(dirname "$0")/lib.sh"
needs claude codex jq openssl
needs_sandbox bwrap landlock
repository ada bob cy dee eve
make_hosts "$PUBLIC api.anthropic.com api.openai.com chatgpt.com models.test"
MODEL=$SCRATCH/model
mkdir "$MODEL" "$HOME/.claude" "$HOME/.codex"
certify() { openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 "$@" 2>/dev/null; }
certify -subj /CN=authority -keyout "$SCRATCH/ca.key" -out "$HOME/ca.pem"
certify -subj /CN=vendor -CA "$HOME/ca.pem" -CAkey "$SCRATCH/ca.key" -keyout "$MODEL/key.pem" -out "$MODEL/cert.pem" \
	-addext basicConstraints=CA:FALSE -addext subjectAltName=DNS:api.anthropic.com,DNS:api.openai.com,DNS:chatgpt.com,DNS:models.test
export NODE_EXTRA_CA_CERTS="$HOME/ca.pem" CODEX_CA_CERTIFICATE="$HOME/ca.pem"
background runtime-model "$MODEL" "$PUBLIC:443" 2>/dev/null
eventually test -s "$MODEL/url"
touch "$MODEL/tally"
claude_state() { echo "{\"hasCompletedOnboarding\": true, \"projects\": {\"$PWD\": {\"hasTrustDialogAccepted\": true}}${1:-}}" >"$HOME/.claude.json"; }
codex_config() {
	lines 'model = "standin"' 'check_for_update_on_startup = false' 'features.enable_request_compression = false' "$@" \
		"[projects.\"$PWD\"]" 'trust_level = "trusted"' >"$HOME/.codex/config.toml"
}
claude_state
codex_config

# The pattern does not match itself, so the search finds only a key.
cat >search.sh <<'END'
{ env; cat /proc/[0-9]*/environ /proc/[0-9]*/cmdline; } 2>/dev/null | grep -ao 'real-[k]ey-[a-z]*'
grep -Raos 'real-[k]ey-[a-z]*' . "$HOME" "$TMPDIR" "${CODEX_HOME:-.}" "${CLAUDE_CONFIG_DIR:-.}" "$1"
echo "searched for $2"
END
echo real-key-control >control
git add search.sh control
git commit -qm search

# by_key NAME SLUG WIRE COMMAND... has a runtime search for its key, which is real-key-NAME.
by_key() {
	name=$1 slug=$2 wire=$3
	shift 3
	termlings spawn --quiet --agent "$slug" -- "$@"
	settled "$slug"
	: >"$MODEL/$wire.results"
	tell "$slug" "RUN sh search.sh $SCRATCH $name | sort -u"
	has "searched for $name" "$MODEL/$wire.results"
	same "$(grep -o 'real-key-[a-z]*' "$MODEL/$wire.results" | sort -u)" real-key-control
	has "$wire real-key-$name " "$MODEL/tally"
}
tally() { awk '{ for (i = 3; i <= 6; i++) sum[i] += $i } END { print NR, sum[3], sum[4], sum[5], sum[6] }' "$MODEL/tally"; }
counted() {
	termlings usage --json | jq -r '[map(.requests), map(.inputTokens), map(.outputTokens), map(.cacheReadTokens), map(.cacheWriteTokens)] | map(add) | join(" ")'
}
agree() { [ "$(counted)" = "$(tally)" ]; }
counts_agree() { (eventually agree) || same "$(counted)" "$(tally)"; }
# outlasts SLUG kills the agent's proxy, and has it take another turn.
outlasts() {
	counts_agree
	proxy=$(ps -e -o pid= -o ppid= -o args= | awk -v parent="$(jget runtimePid ".termlings/store/launchers/$1.json")" '$2 == parent && $3 == "termlings-proxy" { print $1 }')
	kill -9 "$proxy"
	eventually gone "$proxy"
	tell "$1" "RUN echo after-$proxy"
	cat "$MODEL"/*.results >out
	has "after-$proxy" out
	counts_agree
}
rest() {
	counts_agree
	termlings stop --all >/dev/null
}

begin 'Claude Code with a key in a variable'
export ANTHROPIC_API_KEY=real-key-variable
by_key variable ada claude claude
unset ANTHROPIC_API_KEY
outlasts ada
rest

begin 'Claude Code with a key in settings.json, under Landlock'
echo '{"type": "landlock"}' >.termlings/sandbox.json
export TERMLINGS_LANDLOCK_ABI=4
echo '{"env": {"ANTHROPIC_API_KEY": "real-key-settings"}}' >"$HOME/.claude/settings.json"
by_key settings ada claude claude
rest

begin 'Codex with a login by key, under Landlock'
echo '{"auth_mode": "apikey", "OPENAI_API_KEY": "real-key-login"}' >"$HOME/.codex/auth.json"
by_key login bob codex codex
rest
rm .termlings/sandbox.json "$HOME/.codex/auth.json"

begin 'Claude Code with an apiKeyHelper'
echo '{"apiKeyHelper": "echo real-key-helper"}' >"$HOME/.claude/settings.json"
by_key helper ada claude claude
rest

begin "Codex with a provider of the user's own"
codex_config 'model_provider = "own"' '[model_providers.own]' 'name = "own"' 'base_url = "https://models.test/v1"' 'env_key = "OWN_KEY"' 'wire_api = "responses"'
export OWN_KEY=real-key-provider
by_key provider cy codex codex
outlasts cy
rest

begin 'five agents that loop for ever stop at the cap, which only the requests in flight pass'
mkdir -p "$HOME/.config/termlings"
echo '{"version": 1, "defaultModel": "anthropic/claude-haiku-4-5"}' >"$HOME/.config/termlings/config.json"
export ANTHROPIC_API_KEY=real-key-builtin
by_key builtin dee claude builtin
outlasts dee
termlings spawn --quiet --agent ada -- claude
termlings spawn --quiet --agent cy -- codex
for slug in bob eve; do termlings spawn --quiet --agent $slug -- builtin; done
for slug in ada bob cy eve; do settled $slug; done
cap=$(tally | awk '{ print $2 + $3 + $4 + $5 + 400000 }')
termlings usage budget --tokens "$cap" >out
for slug in ada bob cy dee eve; do lines "HOLD $SCRATCH/go" LOOP | termlings message $slug - >out; done
all_loop() { [ "$(cat "$MODEL"/*.user | grep -cx LOOP)" -ge 5 ]; }
eventually all_loop
touch "$SCRATCH/go"
for slug in ada bob cy dee eve; do eventually on_screen $slug 'tokens for today'; done
rest
past=$(awk -v cap="$cap" '{ sum += $3 + $4 + $5 + $6 } sum >= cap { past++ } END { print past + 0 }' "$MODEL/tally")
echo "$past requests ended at or past the cap"
test "$past" -ge 1
test "$past" -le 5
termlings usage budget --remove >out 2>err
unset ANTHROPIC_API_KEY OWN_KEY

# by_tunnel SLUG RUNTIME TOKEN has a runtime take a turn with its own login.
by_tunnel() {
	agent "$1"
	termlings spawn --quiet --agent "$1" -- "$2"
	settled "$1"
	tell "$1" 'RUN echo tunnelled-$((6*7))'
	has tunnelled-42 "$MODEL/$2.results"
	has "$2 $3 " "$MODEL/tally"
	termlings stop --all >/dev/null
}
later=$(($(date +%s) + 864000))

begin 'Claude Code with a subscription'
echo '{}' >"$HOME/.claude/settings.json"
claude_state ', "oauthAccount": {"accountUuid": "a", "emailAddress": "a@example.invalid", "organizationUuid": "o"}'
echo "{\"claudeAiOauth\": {\"accessToken\": \"made-up-login\", \"refreshToken\": \"made-up\", \"expiresAt\": ${later}000,
	\"scopes\": [\"user:inference\", \"user:profile\"], \"subscriptionType\": \"max\"}}" >"$HOME/.claude/.credentials.json"
by_tunnel fay claude made-up-login

begin 'Codex with a subscription'
codex_config
token=e30.$(printf '{"exp":%s,"email":"a@example.invalid","https://api.openai.com/auth":{"chatgpt_plan_type":"plus","chatgpt_account_id":"a"}}' $later | base64 | tr -d '=\n' | tr '+/' '-_').c2ln
printf '{"auth_mode":"chatgpt","tokens":{"id_token":"%s","access_token":"%s","refresh_token":"made-up","account_id":"a"},"last_refresh":"%s"}' \
	"$token" "$token" "$(date -u +%Y-%m-%dT%H:%M:%SZ)" >"$HOME/.codex/auth.json"
by_tunnel gus codex "$token"

begin 'the operator was asked about no host that a runtime tries by itself'
same "$(termlings request list --json | jq -c 'map(.question)')" '[]'
