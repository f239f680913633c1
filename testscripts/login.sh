#!/bin/sh
# shellcheck disable=SC2016 # commands in single quotes are for the agent's shell
# A sandboxed runtime's own config folder, and the user's login behind it.
. "$(dirname "$0")/lib.sh"
needs_sandbox bwrap landlock

agent ada
repository
mkdir -p "$SCRATCH/bin" "$SCRATCH/puppet" "$HOME/.claude"
ln -s "$(command -v puppet)" "$SCRATCH/puppet/claude"
cat >"$SCRATCH/bin/claude" <<END
#!/bin/sh
[ "\$1" = auth ] || exec "$SCRATCH/puppet/claude" "\$@"
echo '{"claudeAiOauth":{"accessToken":"token-refreshed","expiresAt":9999999999999}}' >"\$HOME/.claude/.credentials.json"
END
chmod +x "$SCRATCH/bin/claude"
PATH=$SCRATCH/bin:$PATH:$SCRATCH/puppet
echo '{"hasCompletedOnboarding": true}' >"$HOME/.claude.json"
echo '{}' >"$HOME/.claude/settings.json"
echo untouched >"$HOME/victim"
sees() {
	termlings message ada "RUN $1" >/dev/null
	termlings presence wait ada --timeout 60 >/dev/null
	output=$(checkout_of ada path)/ada.log.output
	cat "$output" >out
	rm "$output"
	grep -qF -- "$2" out
}

for type in bwrap landlock; do
	begin "$type: an expiring login is refreshed outside, and each new one is seen inside"
	echo '{"claudeAiOauth":{"accessToken":"token-old","expiresAt":1000}}' >"$HOME/.claude/.credentials.json"
	termlings spawn --quiet --sandbox-type "$type" ada 2>err
	sees 'cat "$CLAUDE_SECURESTORAGE_CONFIG_DIR/.credentials.json"' token-refreshed
	echo token-renamed >"$HOME/.claude/new"
	mv "$HOME/.claude/new" "$HOME/.claude/.credentials.json"
	eventually sees 'cat "$CLAUDE_SECURESTORAGE_CONFIG_DIR/.credentials.json"' token-renamed
	exits 1 grep -rq token- "$HOME/.local/state/termlings"

	begin "$type: the user's settings are read-only, and a planted link is not followed"
	sees 'cd "$CLAUDE_CONFIG_DIR"; echo x >settings.json || echo refused; ln -sf '"$HOME"'/victim .claude.json' refused
	termlings stop ada >/dev/null
	same "$(cat "$HOME/victim")" untouched
done

begin "on another machine the login is that one's, and ours does not travel"
mkdir -p "$SCRATCH/far/.claude"
echo '{"claudeAiOauth":{"accessToken":"token-theirs","expiresAt":1000}}' >"$SCRATCH/far/.claude/.credentials.json"
echo '{"claudeAiOauth":{"accessToken":"token-ours","expiresAt":9999999999999}}' >"$HOME/.claude/.credentials.json"
CLAUDE_CODE_OAUTH_TOKEN=token-ours termlings spawn --quiet --new ada --on "env HOME=$SCRATCH/far SHELL=false TERMLINGS_RUNTIME_DIR=$SCRATCH/far.run"
sees 'cat "$CLAUDE_SECURESTORAGE_CONFIG_DIR/.credentials.json"; env' token-refreshed
lacks token-ours out
exits 1 grep -rq token-ours "$SCRATCH/far"
mkdir "$HOME/.gemini"
ln -s "$(command -v puppet)" "$SCRATCH/bin/gemini"
echo '{"security": {"auth": {"selectedType": "oauth-personal"}}}' >"$HOME/.gemini/settings.json"
refuses 'not copied to another machine' termlings spawn gemini --agent ada --respawn
