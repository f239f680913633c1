#!/bin/sh
# Commands that outlast their wait, and the ways in which a session ends.
# shellcheck disable=SC2016 # for the agent's shell
set -eu
. "$(dirname "$0")/lib.sh"
needs ps

serve_model
asked() { jget "$1" "$MODEL/last.json"; }
steps() { printf '%s\nNEXT\n' "$@"; }
run() { termlings console -p "$(steps "$@")" >out 2>err && asked 'history.*' >history; }
if termlings sandbox-exec -- true; then confined=yes; else
	echo '{"version": 1, "defaultModel": "openai-compatible/any", "permissionMode": "full_control"}' >"$HOME/.config/termlings/config.json"
fi

# serve starts the runtime with the session "long", as an editor would. "send
# METHOD PARAMS" makes a request of it, and "answered" waits for all answers.
serve() {
	rm -f "$SCRATCH/wire"
	mkfifo "$SCRATCH/wire"
	termlings acp "$@" <"$SCRATCH/wire" >"$SCRATCH/heard" 2>err &
	runtime=$! sent=0
	exec 3>"$SCRATCH/wire"
	send initialize '"protocolVersion":1'
	send session/new "\"cwd\":\"$PWD\",\"_meta\":{\"termlings/session\":\"long\"}"
}
send() { sent=$((sent + 1)) && printf '{"jsonrpc":"2.0","id":%d,"method":"%s","params":{"sessionId":"long",%s}}\n' "$sent" "$1" "$2" >&3; }
prompt() { send session/prompt "\"prompt\":[{\"type\":\"text\",\"text\":\"$(steps "$@" | sed 's/[\\"]/\\&/g; s/$/\\n/' | tr -d '\n')\"}]"; }
answered() { eventually grep -q "\"id\":$sent,\"result" "$SCRATCH/heard"; }
# The ids of processes in a sandbox mean nothing outside, so they are known by a word.
mark=9$$
# shellcheck disable=SC2009 # pgrep is not POSIX
left() { ps -A -o args= | grep -c "^sleep [0-9]*\.$mark" || true; }
left_is() { [ "$(left)" = "$1" ]; }

begin 'a command becomes a task, takes input, and gives only what is new'
run 'CALL shell {"command":"echo ready; tr a-z A-Z; exit 3","stdin":true,"until":"ready"}' 'CALL task {"action":"list"}' \
	'CALL task_input {"id":"t1","input":"shout\n","eof":true,"wait_seconds":60}'
has '- task t1 is running' history
same "$(asked 'results.*' | sed 's/^Error: //')" "$(lines SHOUT '[task t1: failed, exit status 3]')"
lacks 'News of' history

begin 'a terminal is inside the sandbox, and its output is text'
cat >ask.sh <<'END'
exec 3</dev/tty && stty size
touch "$HOME/escaped"
seq 600
printf '\033[1mold\r\033[Kname?\033[0m '
read -r name <&3
echo "hello $name"
trap 'echo caught; exit' INT
while :; do sleep 0.1; done
END
run 'CALL shell {"command":"sh ask.sh","tty":true,"until":"name? ","wait_seconds":600}' 'CALL task_input {"id":"t1","input":"ada\n","until":"hello ada","wait_seconds":60}' \
	'CALL task_input {"id":"t1","input":"\u0003","wait_seconds":60}'
for text in '40 120' 'name? ada' 'hello ada' caught; do has "$text" history; done
same "$(grep -cx '[0-9][0-9]*' history)" 600
lacks "$(printf '\033')" history
[ -z "${confined:-}" ] || test ! -e "$HOME/escaped"

begin 'waiting is no loop, and a task can be cancelled or time out'
again='CALL task {"action":"wait","id":"t1","wait_seconds":1,"until":"never"}'
run "CALL shell {\"command\":\"sleep 600.$mark\",\"wait_seconds\":0}" "$again" "$again" "$again" 'CALL task {"action":"cancel","id":"t1"}'
has 'task t1: cancelled' out
run 'CALL shell {"command":"echo begun; sleep 600","timeout_seconds":1}'
has 'timeout of 1 second' out

begin 'output on disk is bounded, and keeps its end'
run 'CALL shell {"command":"read go; yes | head -c 30000000; echo the-end","stdin":true,"wait_seconds":0}' 'CALL task_input {"id":"t1","input":"\n","wait_seconds":60}'
has the-end out
spool=$(sed -n "s/.*latest output is in \(.*\)]\$/\1/p" out)
same "$(tail -n 1 "$spool")" the-end
test "$(cat "$(dirname "$spool")"/* | wc -c)" -le $((16 * 1024 * 1024))

stubborn="trap '' TERM HUP; set -m; sleep 601.$mark & (sleep 602.$mark &); echo serving; wait"
server="CALL shell {\"command\":\"$stubborn\",\"until\":\"serving\"}"
for ending in close delete input TERM KILL; do
	begin "a server outlasts the turn, and nothing outlasts the session: $ending"
	case $ending in delete | KILL) serve -permission-mode full_control ;; *) serve ;; esac
	prompt "$(lines "$server" "CALL shell {\"command\":\"sleep 603.$mark\",\"tty\":true,\"wait_seconds\":0}")"
	answered
	prompt "$(lines 'CALL delegate {"task":"SAY step one\nRUN sleep 604.'$mark'","wait_seconds":0}' "RUN seq 50000; echo so-far; sleep 605.$mark")"
	eventually left_is 5
	prompt "queued before $ending"
	prompt /version
	answered
	case $ending in
	close | delete) send session/$ending '"_meta":{}' && answered && left_is 0 ;;
	TERM) kill $runtime && wait $runtime && left_is 0 ;;
	input) exec 3>&- && wait $runtime && left_is 0 ;;
	KILL) kill -9 $runtime && eventually left_is 0 ;;
	esac || fail "$(left) processes are left"
	exec 3>&-
	wait $runtime || true
done

begin 'after the crash, the model is told of each task, and a child goes on'
child=$(find "$SCRATCH" -path '*/long/children/*' -name log.jsonl | sed 's|.*/t\([0-9]*\)/log.jsonl|\1|' | sort -n | tail -n 1)
termlings console -session long -p "CALL delegate {\"id\":\"t$child\",\"task\":\"SAY went on\"}" >out 2>err
has 'went on' out
asked 'history.*' | sed -n '/queued before KILL/,$p' >history
same "$(count ': interrupted' history)" 4
same "$(find "$SCRATCH" -name 'partial-*')" ''
for text in '> serving' '> so-far' '> step one'; do has "$text" history; done

begin 'input to a task on the host needs approval, passes the guard, and is refused in plan mode'
serve -permission-mode full_control
prompt 'CALL shell {"command":"sh","stdin":true,"wait_seconds":0}'
answered
shell=$(asked 'results.*' | sed 's/^.task \(t[0-9]*\) .*/\1/')
type_in() { prompt "CALL task_input {\"id\":\"$shell\",\"input\":\"$1\\n\"}"; }
type_in 'git push --force'
eventually grep -q 'request_permission.*This is destructive' "$SCRATCH/heard"
send session/cancel '"_meta":{}' && answered
send session/set_mode '"modeId":"plan"'
type_in 'touch typed' && answered
asked 'results.*' | grep -q 'plan mode'
send session/set_mode '"modeId":"default"'
type_in 'touch typed'
eventually grep -q 'request_permission.*touch typed' "$SCRATCH/heard"
exec 3>&-
wait $runtime
test ! -e typed

begin 'a running task is still known after a compaction'
serve -permission-mode full_control
prompt "CALL shell {\"command\":\"sleep 606.$mark\",\"wait_seconds\":0}"
prompt /compact
prompt hello
answered
asked history.0 | grep -q "is running (\"sleep 606.$mark"
exec 3>&-
wait $runtime

test ! -e "$MODEL/rejected"
