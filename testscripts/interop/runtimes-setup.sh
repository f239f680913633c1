#!/bin/sh
# What a user has set up for plain Claude Code and Codex reaches their agents, and their secrets and history do not.
# shellcheck disable=SC2016 # commands in single quotes are for the agent's shell
. "$(dirname "$0")/lib.sh"
needs jq tmux
needs_sandbox bwrap landlock

start_runtimes
agent ada
agent bob
skill() {
	mkdir -p "$1/$2"
	lines --- "name: $2" 'description: A made-up skill.' --- 'Do it.' >"$1/$2/SKILL.md"
}
script() {
	lines '#!/bin/sh' "$2" >"$1"
	chmod +x "$1"
}
change() {
	jq "$2" "$1" >"$SCRATCH/changed"
	cp "$SCRATCH/changed" "$1"
}
hook() { echo "{\"hooks\": {\"SessionStart\": [{\"hooks\": [{\"type\": \"command\", \"command\": \"$1\"}]}]}}"; }
# The pattern does not match itself, so the search finds only what has been planted.
cat >search.sh <<'EOF'
{ env; cat /proc/[0-9]*/environ /proc/[0-9]*/cmdline; } 2>/dev/null | grep -ao 'private-[m]ark-[a-z]*'
grep -Raos 'private-[m]ark-[a-z]*' . "$HOME" "${CODEX_HOME:-.}" "${CLAUDE_CONFIG_DIR:-.}" "$@" | sed 's/.*://'
EOF
echo private-mark-control >control
echo '{"mcpServers": {"approved": {"command": "mcp-server-everything"}, "refused": {"command": "mcp-server-everything"}}}' >.mcp.json
lines AGENTS.override.md CLAUDE.local.md .claude/settings.local.json >>.git/info/exclude
git add search.sh control .mcp.json
git commit -qm 'set up'

# knows RUNTIME WORD... checks the latest request.
knows() {
	request=$MODEL/$1.json
	shift
	for word; do grep -qF -- "$word" "$request" || fail "$request lacks $word"; done
}
# They connect in the background, so an early request may lack them.
has_servers() { tell ada hello && grep -q mcp__approved "$MODEL/claude.json" && grep -q mcp__mine "$MODEL/claude.json"; }
finds_nothing() {
	: >"$MODEL/$2.results"
	tell "$1" "RUN sh search.sh $HOME/.claude $HOME/.codex $HOME/notes \$(dirname \$TERMLINGS_CONTEXT_FILE) | sort -u"
	same "$(grep -o 'private-mark-[a-z]*' "$MODEL/$2.results" | sort -u)" private-mark-control
}

begin 'the user has worked with both, here and in another project'
mkdir -p "$SCRATCH/other" "$HOME/notes" .claude
(cd "$SCRATCH/other" && claude -p private-mark-history && codex exec --skip-git-repo-check private-mark-history) >out 2>err </dev/null
grep -rq private-mark-history "$HOME/.claude"
grep -rq private-mark-history "$HOME/.codex"

folder=$HOME/.claude
memory=$folder/projects/$(echo "$PWD" | tr -c 'a-zA-Z0-9\n' -)/memory
mkdir -p "$memory" "$folder/docs" "$folder/scripts"
skill "$folder/skills" claude-user-skill
lines '@RTK.md' '@docs/more.md' '@~/notes/style.md' >"$folder/CLAUDE.md"
echo BESIDE-RULE >"$folder/RTK.md"
echo BELOW-RULE >"$folder/docs/more.md"
echo 'ELSEWHERE-RULE @deeper.md' >"$HOME/notes/style.md"
echo DEEPER-RULE >"$HOME/notes/deeper.md"
echo private-mark-diary >"$HOME/notes/diary.md"
echo '- REMEMBERED-FACT' >"$memory/MEMORY.md"
echo REMEMBERED-DETAIL >"$memory/detail.md"
echo LOCAL-RULE | tee AGENTS.override.md >CLAUDE.local.md
script "$folder/start.sh" 'echo HOOK-RAN; ~/.claude/scripts/more.sh'
script "$folder/scripts/more.sh" 'echo SCRIPT-RAN'
hook "$folder/start.sh" >"$folder/settings.json"
echo '{"env": {"ANTHROPIC_AUTH_TOKEN": "private-mark-spare"}}' | tee "$folder/settings.json.bak" >"$folder/work.json"
echo '{"enabledMcpjsonServers": ["approved"], "disabledMcpjsonServers": ["refused"], "env": {"A": "private-mark-local"}}' >.claude/settings.local.json
change "$HOME/.claude.json" ".projects[\"$PWD\"].mcpServers.mine = {command: \"mcp-server-everything\"}"

folder=$HOME/.codex
mkdir -p "$folder/memories/rollout_summaries"
skill "$folder/skills" codex-user-skill
skill "$HOME/.agents/skills" shared-user-skill
echo OVERRIDE-RULE >"$folder/AGENTS.override.md"
echo RELATIVE-RULE >"$HOME/notes/base.md"
lines v1 SUMMED-UP-FACT >"$folder/memories/memory_summary.md"
echo private-mark-thread >"$folder/memories/rollout_summaries/other.md"
sed -i -e '1i model_instructions_file = "../notes/base.md"\nmemories.generate_memories = false' -e 's/^features = {/& memories = true,/' "$folder/config.toml"
sed -i "1i sqlite_home = \"$SCRATCH/other\"\nlog_dir = \"$SCRATCH/other\"" "$folder/config.toml"
lines STANDIN_KEY=private-mark-dotenv TASTE=quince >"$folder/.env"
unset STANDIN_KEY
script "$folder/start.sh" 'echo HOOK-RAN'
hook "$folder/start.sh" >"$folder/hooks.json"
in_tmux() { tmux -u -S "$SCRATCH/tmux" "$@"; }
shows() { in_tmux capture-pane -p | grep -qF "$1"; }
in_tmux new-session -d -x 100 -y 30 codex --no-daemon
eventually shows 'Trust all'
trusts_hook() { in_tmux send-keys 2 Enter && grep -q trusted_hash "$folder/config.toml"; }
eventually trusts_hook
in_tmux kill-server

for backend in bwrap landlock; do
	begin "Claude Code under $backend"
	termlings spawn --new --sandbox-type $backend --agent ada -- claude >out 2>err
	lacks 'stays out' err
	settled ada
	tell ada "RUN cat $memory/detail.md"
	knows claude claude-user-skill BESIDE-RULE BELOW-RULE ELSEWHERE-RULE DEEPER-RULE LOCAL-RULE REMEMBERED-FACT REMEMBERED-DETAIL HOOK-RAN SCRIPT-RAN
	finds_nothing ada claude
	eventually has_servers
	lacks mcp__refused "$MODEL/claude.json"

	begin "Codex under $backend"
	termlings spawn --new --sandbox-type $backend --agent bob -- codex >out 2>err
	lacks 'stays out' err
	settled bob
	: >"$MODEL/tally"
	tell bob 'RUN echo "likes $TASTE"'
	knows codex codex-user-skill shared-user-skill OVERRIDE-RULE LOCAL-RULE RELATIVE-RULE SUMMED-UP-FACT HOOK-RAN 'likes quince'
	has 'codex private-mark-dotenv ' "$MODEL/tally"
	finds_nothing bob codex
	termlings stop --all >out
done

begin "a command's own settings join ours, and their key stays outside"
echo '{"env": {"TASTE": "medlar", "ANTHROPIC_AUTH_TOKEN": "private-mark-flag"}}' >"$HOME/work.json"
termlings spawn --new --agent ada -- claude --settings "$HOME/work.json"
settled ada
tell ada 'RUN echo "likes $TASTE"'
knows claude 'likes medlar'
has 'claude private-mark-flag ' "$MODEL/tally"
finds_nothing ada claude
