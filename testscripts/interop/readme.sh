#!/bin/sh
# A new user follows the README, from an empty home directory to a landed, tested change:
# with Claude Code, with Codex, and with neither installed.
. "$(dirname "$0")/lib.sh"
needs claude codex npm jq make git
needs_sandbox auto

if [ "$(id -u)" -eq 0 ]; then
	agent nobody # again_as_user stops a team first
	again_as_user
	exit
fi

begin 'make install'
make -C "$SOURCE" -o build/built install PREFIX="$HOME/.local" >out 2>err
installed=$HOME/.local/bin

# The model answers any mail with this script. The first attempt fails the project's test.
mkdir "$SCRATCH/common"
for program in node npm jq git; do ln -s "$(command -v $program)" "$SCRATCH/common"; done
cat >"$SCRATCH/common/play" <<'END'
#!/bin/sh
trap 'echo ROUTINE-OVER' EXIT
task=$(termlings task list --all --json | jq -r '.[0].id // empty')
status=$(termlings task list --all --json | jq -r '.[0].status // "none"')
landing=$(termlings land list --json | jq -r '(.queue + .past)[0].state // "none"')
case $TERMLINGS_AGENT_SLUG/$status/$landing in
lead/none/*) termlings task create 'Add a --json flag' --assign dev-1 ;;
lead/completed/*) termlings message human:default 'The flag has landed.' ;;
dev-1/open/none)
	termlings task claim "$task"
	echo 'assert.equal(JSON.parse(greet("--json")).greeting, "Hello");' >>test.js
	git commit -qam 'Add a --json flag' && termlings land --no-wait
	;;
dev-1/claimed/failed)
	echo 'console.log(process.argv[2] === "--json" ? JSON.stringify({ greeting: "Hello" }) : "Hello");' >greet.js
	git commit -qa --amend --no-edit && termlings land --no-wait
	;;
dev-1/claimed/landed) termlings task status "$task" completed ;;
reviewer/*/review) termlings land approve --no-wait "$(termlings land list --json | jq -r '.queue[0].id')" ;;
esac
END
chmod +x "$SCRATCH/common/play"
start_model
echo play >"$MODEL/routine"

# new_user NAME [PROGRAM] enters the project of a user who has only that agent program.
# The script "user" runs a command with nothing but that user's variables.
new_user() {
	home=$SCRATCH/$1
	mkdir -p "$home/bin" "$home/greeter"
	[ -z "${2:-}" ] || ln -s "$(command -v "$2")" "$home/bin"
	user=$SCRATCH/as-$1
	lines '#!/bin/sh' "exec env -i HOME='$home' PATH='$installed:$home/bin:$SCRATCH/common:/usr/bin:/bin' TERM=$TERM \"\$@\"" >"$user"
	chmod +x "$user"
	cd "$home/greeter" || exit
	echo '{"name": "greeter", "scripts": {"test": "node test.js"}}' >package.json
	echo 'console.log("Hello");' >greet.js
	cat >test.js <<-'END'
		const assert = require("assert");
		const greet = (...flags) => require("child_process").execFileSync("node", ["greet.js", ...flags]).toString();
		assert.equal(greet(), "Hello\n");
	END
	git init -q
	git add -A
	git commit -qm 'Greet'
}

# begin_run [VARIABLE=VALUE...] types the README's command, and takes each proposed answer.
begin_run() {
	goal=$(sed -n "s/^termlings run --budget 20 '\(.*\)'$/\1/p" "$SOURCE/README.md")
	terminal "$user" "$@" termlings run --budget 20 "$goal"
	for question in 'Which team?' 'call you?' 'before work lands? (Or: none) [npm test]' 'sets up a new clone?'; do
		shows "$question"
		press '\r'
	done
}

# has_landed waits for the end of the run, and judges it.
has_landed() {
	shows 'done: nothing is left to do'
	ends 0
	has 'The flag has landed.' "$TERMINAL/screen"
	same "$(git log --format=%s)" "$(lines 'Add a --json flag' Greet)"
	same "$(git status --porcelain)" '?? .termlings/'
	same "$(node greet.js --json)" '{"greeting":"Hello"}'
	"$user" termlings land list --json >"$SCRATCH/landings"
	same "$(jq -r '.past[] | "\(.state) \(.approvals[0].by)"' "$SCRATCH/landings")" "$(lines 'landed agent:reviewer' 'failed null')"
	same "$(jget past.0.checked.command "$SCRATCH/landings")" 'npm test'
	"$user" termlings run --continue --json >"$SCRATCH/report"
	jq -e '.usage.costUsd > 0' "$SCRATCH/report" >/dev/null
}

begin 'Claude Code, with a key'
new_user claude claude
begin_run ANTHROPIC_BASE_URL="$MODEL_URL" ANTHROPIC_API_KEY=made-up-claude
has_landed
has 'claude made-up-claude ' "$MODEL/tally"

begin 'Codex, signed in, on its default model'
new_user codex codex
echo made-up-codex | "$user" codex login --with-api-key 2>/dev/null
echo "openai_base_url = \"$MODEL_URL/v1\"" >"$home/.codex/config.toml"
begin_run
has_landed
has 'codex made-up-codex ' "$MODEL/tally"

begin 'with neither, the run asks for a model and its key'
new_user builtin
begin_run ANTHROPIC_BASE_URL="$MODEL_URL"
shows 'Connect a model'
press 'Anthropic\r'
shows 'API key for'
press 'made-up-builtin\r'
shows 'Name a model anyway' # the stand-in lists none
press 'anyway\r'
shows 'Which model?'
press 'claude-haiku-4-5\r'
has_landed
has 'claude made-up-builtin ' "$MODEL/tally"

begin 'removing the team leaves the repository with nothing but the work'
for slug in lead dev-1 dev-2 reviewer; do "$user" termlings checkout remove $slug >/dev/null; done
rm -r .termlings
same "$(git for-each-ref --format='%(refname)')$(git status --porcelain)" "$(git symbolic-ref HEAD)"
