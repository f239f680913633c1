#!/bin/sh
. "$(dirname "$0")/lib.sh"
needs_sandbox bwrap

# Stand-ins, so that no real runtime is run.
mkdir "$SCRATCH/bin"
printf '#!/bin/sh\necho 0.0.9\n' | (cd "$SCRATCH/bin" && tee claude codex gemini opencode >pi)
chmod +x "$SCRATCH"/bin/*
PATH=$SCRATCH/bin:$PATH

begin 'outside a workspace it checks the machine'
termlings doctor >out
has 'bwrap: works, and enforces the whole policy' out
has 'claude: 0.0.9' out
has 'termlings init' out

begin 'a new workspace has nothing to mend'
echo '{"hasCompletedOnboarding": true}' >"$HOME/.claude.json"
termlings init >/dev/null 2>&1
termlings message pm hello >/dev/null
termlings doctor --json >out
same "$(jget 'findings.*.level' out | sort -u)" ok

begin 'the builtin runtime needs nothing installed'
mkdir "$SCRATCH/own"
serve_model
(cd "$SCRATCH/own" && termlings init --runtime builtin >/dev/null 2>&1 && termlings doctor) >out
has 'whole, under bwrap' out
lacks 'not installed' out

begin 'each fault is named with its place'
agent odd 'apps: tsak'
printf -- '---\nname: Cut\n' >.termlings/agents/pm/SOUL.md
echo '{"cut' >>.termlings/store/messages/dms/agent:pm.jsonl
mkdir -p .termlings/store/tasks
echo '{' >.termlings/store/tasks/tasks.json
echo 'exit 3' >>"$SCRATCH/bin/codex"
exits 1 termlings doctor >out
for place in 'unknown app "tsak"' pm/SOUL.md:1 agent:pm.jsonl:2 tasks.json:1 "'codex --version' fails"; do has "$place" out; done

begin 'with no usable sandbox it says so, and spawn refuses'
agent odd
printf '#!/bin/sh\necho "bwrap: No permissions to create new namespace" >&2\nexit 1\n' >"$SCRATCH/bin/bwrap"
chmod +x "$SCRATCH/bin/bwrap"
export TERMLINGS_LANDLOCK_ABI=0
exits 1 termlings doctor >out
has 'No permissions to create new namespace' out
has 'no sandbox works here' out
exits 1 termlings spawn --agent odd -- touch ran 2>err
has --no-sandbox err
test ! -e ran
