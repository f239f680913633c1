#!/bin/sh
. "$(dirname "$0")/lib.sh"
agent ada

# A copy of the installation's tools, with a manual and a man of the test's own.
tools=$SCRATCH/moved/libexec/termlings
own=$SCRATCH/moved/share/man
mkdir -p "$tools" "$own/man1" "$own/man5" "$own/man7" "$SCRATCH/elsewhere/man7" "$SCRATCH/bin"
for tool in help task; do cp "$(termlings --exec-path)/$tool" "$tools"; done
touch "$own/man1/termlings-task.1" "$own/man5/termlings-soul.5.gz" "$own/man7/termlings.7" "$SCRATCH/known.5"
touch "$SCRATCH/elsewhere/man7/termlings.7" "$SCRATCH/elsewhere/man7/termlings-security.7"
cat >"$SCRATCH/bin/man" <<END
#!/bin/sh
echo "\$*" >>"$SCRATCH/man.log"
case \$* in
'-w 5 termlings-mail') echo "$SCRATCH/known.5" ;;
-w*) exit 16 ;;
*) printf 'P\bPA\bAGE %s\n' "\${1#$SCRATCH/}" ;;
esac
END
chmod +x "$SCRATCH/bin/man"
PATH=$SCRATCH/bin:$PATH
export MANPATH=":$SCRATCH/elsewhere"
on_terminal() {
	wanted=$1
	shift
	terminal "$@"
	ends 0
	shows "$wanted"
}

begin "on a terminal, man opens this installation's page, else one that it or MANPATH knows"
on_terminal 'PAGE moved/share/man/man1/termlings-task.1' "$tools/help" task
on_terminal 'PAGE moved/share/man/man7/termlings.7' "$tools/help" tour
on_terminal 'PAGE moved/share/man/man5/termlings-soul.5.gz' "$tools/help" soul
on_terminal 'PAGE elsewhere/man7/termlings-security.7' "$tools/help" security
on_terminal 'PAGE known.5' "$tools/help" mail

begin 'a page can be named as it is cited'
on_terminal 'PAGE moved/share/man/man1/termlings-task.1' "$tools/help" 'termlings-task(1)'
for page in termlings-workspace.5 termlings-spawn.5 termlings.7; do
	same "$(termlings help "${page%.*}(${page#*.})" --json | jget page)" $page
done
refuses 'termlings help --topics' termlings help nonsense

begin 'without a terminal, man or the page, there is still an answer'
termlings task --help >wanted
termlings help task >out
cmp wanted out
same "$("$tools/help" tour)" 'PAGE moved/share/man/man7/termlings.7'
on_terminal "termlings(7)" env PATH=/nonexistent "$tools/help" tour
on_terminal 'termlings help' "$tools/help" help
refuses 'termlings-dates(7) is not installed' "$tools/help" dates
refuses security termlings help securty
test -f "$(termlings help workspace --json | jget path)"
termlings --help >out
has 'termlings help tour' out

begin '--json gives JSON for a command, a topic and the version'
termlings task schema >wanted
termlings help task --json >out
cmp wanted out
termlings task --json >out
cmp wanted out
same "$(termlings help tour --json | jget page)" termlings.7
termlings console -version --json >wanted
termlings --version --json >out
cmp wanted out
same "termlings $(jget version out)" "$(termlings --version)"

begin 'an agent gets no pager, and from a sandbox no man at all'
: >"$SCRATCH/man.log"
on_terminal 'delete ID' env TERMLINGS_AGENT_SLUG=ada "$tools/help" task
if [ -z "${TERMLINGS_SPAWN_SANDBOX:-}" ]; then
	on_terminal 'The page is' termlings sandbox-exec --agent ada -- termlings help tour
	on_terminal 'delete ID' termlings sandbox-exec --agent ada -- termlings help task
fi
test ! -s "$SCRATCH/man.log"
