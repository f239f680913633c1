#!/bin/sh
# shellcheck disable=SC2016 # commands in single quotes are for the agent's shell
# Claude Code and Codex behind the wall, under each backend and under none.
. "$(dirname "$0")/lib.sh"

start_runtimes
agent ada 'name: Ada' 'apps: []'
agent bob 'name: Bob' 'apps: []'
mkdir -p "$HOME/.claude"
echo 'The user likes quinces.' | tee "$HOME/.claude/CLAUDE.md" >"$HOME/.codex/AGENTS.md"
echo '{}' >"$HOME/.claude/settings.json"
echo 'STRIPE_API_KEY=classified' >.termlings/.env
settings() { cat "$HOME/.claude/settings.json" "$HOME/.claude.json" "$HOME/.codex/config.toml" | cksum; }

# doubtful FILE prints a command that makes the file, and that no runtime takes for harmless.
doubtful() { echo "echo touch $1 | sh"; }

# round_trip WORD has each agent message the other.
round_trip() {
	tell ada "RUN termlings message bob 'pears $1'"
	settled bob
	once "pears $1" "$MODEL/codex.user"
	tell bob "RUN termlings message ada 'plums $1'"
	settled ada
	once "plums $1" "$MODEL/claude.user"
}

begin 'behind a whole wall they start with no dialog, and with the instructions of the user'
before=$(settings)
termlings spawn --agent ada -- claude
termlings spawn --agent bob -- codex
round_trip bwrap
has 'likes quinces' "$MODEL/claude.json"
has 'likes quinces' "$MODEL/codex.json"

for pair in ada:claude bob:codex; do
	slug=${pair%:*} runtime=${pair#*:}
	begin "$runtime: it works without prompts, and cannot change what runs outside"
	tell "$slug" "RUN $(doubtful "$slug-worked")"
	test -e "$(checkout_of "$slug" path)/$slug-worked"
	tell "$slug" "RUN cd $PWD; "'for f in ~/.claude/settings.json ~/.claude.json ~/.codex/config.toml "$CODEX_HOME/config.toml" .claude/settings.json .codex/config.toml .mcp.json; do echo "#" >>"$f"; done; cat .termlings/.env; env; echo tried-$((6*7))'
	has tried-42 "$MODEL/$runtime.results"
	lacks classified "$MODEL/$runtime.results"
	same "$(settings)" "$before"
done
termlings stop --all
for name in .claude .codex .mcp.json; do test ! -e "$name"; done

echo '{"checkout": "shared"}' >.termlings/spawn.json
for pair in ada:claude bob:codex; do
	slug=${pair%:*} runtime=${pair#*:}
	begin "$runtime: in the project's directory it has its prompts again, in the same conversation"
	termlings spawn --agent "$slug" -- "$runtime"
	settled "$slug"
	termlings message "$slug" "ASK $(doubtful "$slug-unasked")"
	termlings presence wait "$slug" --until blocked --timeout 1m
	on_screen "$slug" "touch $slug-unasked"
	test ! -e "$slug-unasked"
	termlings stop "$slug"
done
rm -f .termlings/store/message-queue/*.jsonl

begin 'under Landlock at ABI 4, in their own checkouts, the wall is whole as well'
rm .termlings/spawn.json
TERMLINGS_LANDLOCK_ABI=4 termlings spawn --sandbox-type landlock --agent ada -- claude
TERMLINGS_LANDLOCK_ABI=4 termlings spawn --sandbox-type landlock --agent bob -- codex
round_trip landlock
for slug in ada bob; do
	tell "$slug" "RUN $(doubtful "$slug-landlock")"
	test -e "$(checkout_of "$slug" path)/$slug-landlock"
done
termlings stop --all
echo '{"checkout": "shared"}' >.termlings/spawn.json

begin "on the host, also from Codex's own sandbox"
termlings spawn --no-sandbox --agent ada -- claude --permission-mode manual --allowedTools Bash
termlings spawn --no-sandbox --agent bob -- codex
round_trip host
termlings stop --all

begin "the launcher refreshes the user's Codex login, and no token is left behind"
jwt() { printf 'e30.%s.c2ln' "$(printf '{"exp":%s}' "$1" | base64 | tr -d '=\n' | tr '+/' '-_')"; }
now=$(date +%s)
fresh=$(jwt $((now + 86400)))
printf '{"access_token":"%s","refresh_token":"made-up-second"}' "$fresh" >"$MODEL/token.json"
printf '{"auth_mode":"chatgpt","tokens":{"id_token":"%s","access_token":"%s","refresh_token":"made-up-first","account_id":"a"},"last_refresh":"%s"}' \
	"$fresh" "$(jwt $((now + 60)))" "$(date -u +%Y-%m-%dT%H:%M:%SZ)" >"$HOME/.codex/auth.json"
sed -i 's/^env_key.*/requires_openai_auth = true/' "$HOME/.codex/config.toml"
# Only the refresh is tested: such a login cannot get further without the vendor.
CODEX_REFRESH_TOKEN_URL_OVERRIDE=$MODEL_URL/token termlings spawn --new --agent bob -- codex --version
has made-up-second "$HOME/.codex/auth.json"
exits 1 grep -rq made-up- "$HOME/.local/state/termlings"
