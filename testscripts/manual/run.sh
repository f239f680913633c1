#!/bin/sh
# run.sh standins|real SOURCE EXAMPLE...
#
# Runs the examples of one source in order, in a workspace with the default team.
# An example is shell that must exit 0, as must each termlings in it, unless "try"
# says otherwise. stage.sh provides what examples refer to.
here=$(cd "$(dirname "$0")" && pwd)
if [ "$1" = real ]; then
	# shellcheck source=../interop/lib.sh
	. "$here/../interop/lib.sh"
else
	# shellcheck source=../lib.sh
	. "$here/../lib.sh"
fi
programs=$1 origin=$2
shift 2
# shellcheck source=stage.sh
. "$here/stage.sh"

# shell TEXT runs it, and fails also if termlings does on the left of a pipe.
shell() {
	rm -f "$SCRATCH/failed"
	# shellcheck disable=SC2016 # for the inner shell to expand
	as "$actor" sh -ec 'termlings() { command termlings "$@" || { : >"$0"; return 1; }; }; '"$1" "$SCRATCH/failed" >out 2>err || return
	[ ! -e "$SCRATCH/failed" ]
}

# by_hand TEXT KEYS [STATUS] runs the example on a terminal, and presses keys once it shows the text.
by_hand() {
	terminal sh -c "exec $example"
	shows "$1"
	press "$2"
	eventually test -s "$TERMINAL/status"
	same "$(cat "$TERMINAL/status")" "${3:-0}"
}

# saved FILE COMMAND saves the example as a file that the command must take without a warning.
saved() {
	mkdir -p "$(dirname "$1")"
	printf '%s\n' "$example" >"$1"
	shell "$2"
	lacks warning err
}

# without_chromium lets the example get as far as wanting a browser.
without_chromium() {
	exits 1 shell "$example"
	grep -Eq 'the browser "absent" is not a program|the browser is not running' err
}

# shellcheck disable=SC2016 # for the inner shell to expand
try() {
	case $origin:$programs:$example in
	# Not examples: pictures, output and syntax.
	*/termlings.7:*:SOUL.md,* | *-brand.1:*:colors.* | *-browser.1:*:page\ * | *-mail.5:*:\[termlings* | *-scheduler.1:*:\"due\"*) ;;
	*-presence.5:*:\{*) printf '%s\n' "$example" | jget typing >out ;;

	# Not run in full. "make interop" runs the browser; no test may load an AppArmor
	# profile or install; and stage.sh has stand-ins for jq, ssh, acpx and npx.
	*:standins:termlings\ browser\ patterns\ save* | *:standins:termlings\ browser\ request-help*) shell "$example" ;;
	*:standins:termlings\ browser\ * | *:standins:termlings\ design\ render\ *) without_chromium ;;
	*-security.7:*:abi\ *) ;;
	*:make\ *) (cd "$SOURCE" && eval "MAKEFLAGS= $example -n MAKE=:") >out 2>err ;;

	# Files.
	*-complete.1:*:eval\ *) needs bash && bash -ec "$example; complete -p termlings" >out 2>err ;;
	*-app.1:*:\{*) saved .termlings/apps/tracker/app.json 'termlings app list | grep "tracker *ready"' ;;
	*-app.1:*:termlings\ *) needs_sandbox auto && shell "$example" ;;
	*-browser.5:*:\{*) saved .termlings/browser/query-patterns/issues.json 'termlings browser patterns view issues' ;;
	*-config.5:*:\{*) saved "$HOME/.config/termlings/config.json" 'WORK_KEY=made-up termlings console -model work -p hello' ;;
	*-design.5:*:import*) saved .termlings/design/notice.design.tsx 'termlings design validate --strict notice' ;;
	*-land.1:*:\{*) need unlanded && saved .termlings/workspace.json 'termlings land developer --dry-run --json | grep "make test"' ;;
	*-machines.7:*:\{*)
		needs_sandbox auto && need in_git && saved .termlings/spawn.json 'termlings spawn developer --dry-run | grep "ssh build-1"' ;;
	*-mcp.5:*:\{*) saved "$HOME/.agents/mcp_servers.json" 'termlings mcp list files' ;;
	*-runtimes.7:*:\{*) agent qa && saved .termlings/spawn.json 'termlings spawn qa --dry-run --no-sandbox | grep "qwen --acp"' ;;
	*-session.5:*:\{*)
		shell 'termlings console -session fix -p first'
		saved "$(termlings sessions --json | jget 0.path)/log.jsonl" 'termlings sessions show fix | grep hello'
		;;
	*-soul.5:*:---*) saved .termlings/agents/wren/SOUL.md 'termlings render-context wren | grep Copywriter' ;;
	*-spawn.5:*:\{*) agent qa && saved .termlings/spawn.json 'termlings spawn --all --dry-run --no-sandbox 2>&1 | grep "run tests.sh"' ;;
	*-security.7:*:\{*) needs_sandbox bwrap && saved .termlings/sandbox.json 'termlings sandbox-exec --agent pm -- touch ~/reports/x' ;;
	*-usage.1:*:\{*prices*) saved "$HOME/.config/termlings/config.json" 'termlings usage' ;;
	*-usage.1:*:\{*) saved .termlings/workspace.json 'termlings usage budget | grep "pm has used"' ;;
	*-workflows.5:*:\{*) saved .termlings/workflows/org/morning.json 'termlings workflow start org/morning --agent pm' ;;
	*-workspace.5:*:\{*) saved .termlings/workspace.json 'termlings resolve-apps pm' && lacks '"social"' out ;;
	*/termlings.7:*:\{*)
		printf '%s\n' "$example" >settings.json
		shell "termlings console -p hello --acp '$(jget agent_servers.termlings.command settings.json) $(jget 'agent_servers.termlings.args.*' settings.json)'"
		;;
	*/termlings.7:*:\#!/bin/sh*)
		saved .git/hooks/post-commit 'chmod +x .git/hooks/post-commit; git commit -q --allow-empty -m Hooked'
		termlings conversation reviewer >out
		has Hooked out
		;;
	*:PATH=* | *:\*\ \*\ *) shell "$(printf '%s\n' "$example" | sed -E '/^PATH=/d; s/^([^ ]+ ){5}//')" ;; # a crontab

	# What needs a person, or runs until it is ended.
	*:termlings\ console | *:termlings\ console\ --acp*) by_hand openai-compatible/any '\004' ;;
	*:termlings\ console\ --connect) by_hand 'Connect a model' '\033' 1 ;;
	*:termlings | *:termlings\ --spawn | *:ssh\ -t\ *)
		[ ! -d .termlings/store ] || touch .termlings/store/budget-asked # first-run.sh answers that
		by_hand Requests '/quit\r'
		;;
	*:termlings\ attach\ developer | *:termlings\ attach\ pm | *:termlings\ attach\ lead) by_hand '❯' '\035' ;;
	*:termlings\ spawn\ codex\ *--inline) by_hand '›' '\035' ;;
	*:termlings\ activity\ --follow) by_hand 'created task' '\003' -1 ;; # ended by the signal
	*:termlings\ web) by_hand http://127.0.0.1 '\003' -1 ;;
	*:termlings\ scheduler\ --daemon)
		background sh -c "exec $example" >out 2>err
		daemon=$!
		eventually sh -c '[ "$(termlings scheduler status --json | jget running)" = true ]'
		termlings scheduler stop >/dev/null
		wait "$daemon"
		;;

	*) shell "$example" ;;
	esac
}

for example; do
	begin "$example"
	prepare
	try
done
