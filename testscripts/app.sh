#!/bin/sh
# A workspace's own apps: the example, the manifest, trust, and the parts they have in other tools.
# shellcheck disable=SC2016 # single quotes are for the app's shell
. "$(dirname "$0")/lib.sh"
needs_sandbox bwrap

unset TERMLINGS_TRUST
git init -q
agent ada
agent bob 'apps: [brief]'
termlings trust --yes >out

begin 'the example works at once, with help, schema, completion and context'
termlings app new notes >out
termlings notes add 'first; $(one)' >out
echo 'from stdin' | as ada termlings notes add - >out
same "$(termlings notes list)" "$(lines 'human:default: first; $(one)' 'agent:ada: from stdin')"
same "$(termlings notes brief --json | jget output)" 'Notes: 2'
termlings help >out && has 'keep short notes' out
termlings help notes >out && has 'add TEXT' out
same "$(termlings notes schema add | jget who)" agent
same "$(termlings complete -- not | cut -f1)" notes
same "$(termlings complete -- notes cl | cut -f1)" clear
termlings render-context ada >out && has 'termlings notes add' out
as ada termlings brief >out && has 'Notes: 2' out
same "$(termlings brief --json | jget notes.result.output)" 'Notes: 2'
refuses 'TEXT' termlings notes add
refuses 'did you mean "notes"' termlings ntes

begin 'an unmarked action is for the operator, and the lists decide who has the app'
refuses 'only the operator' as ada termlings notes clear
refuses 'only the operator' as ada termlings app new more
refuses 'not in the apps list' as bob termlings notes list
refuses 'not in the apps list' as bob termlings app run notes list
for command in help brief render-context app; do as bob termlings "$command" >out 2>err && lacks notes out; done
agent bob 'apps: [brief, notes]'
as bob termlings notes list >out && has first out
agent bob 'apps: [brief, notes, misspelt]'
refuses misspelt as bob termlings notes list
agent bob 'apps: [brief]'

begin 'a change runs nothing until the operator says yes, and stops nothing else'
run=.termlings/apps/notes/run.sh
cp $run saved
for change in "echo 'touch ran' >>$run" 'mkdir .termlings/apps/notes/lib' 'echo x >.termlings/apps/notes/lib/x' 'rm -r .termlings/apps/notes/lib'; do
	sh -c "$change"
	rm -f .termlings/store/notes/ran
	refuses 'notes app is new or has changed' termlings notes list
	test ! -e .termlings/store/notes/ran
	termlings render-context ada >out && lacks notes out
	termlings brief >out && has 'not trusted' out
	termlings scheduler >out 2>err
	same "$(termlings app --json | jget 0.state)" untrusted
	termlings trust --yes >out && has apps/notes out
	termlings notes list >out
	test -e .termlings/store/notes/ran
done
cp saved $run
termlings app new second >out
refuses 'not trusted' termlings notes list
termlings trust --yes >out

begin 'a pulled app is not trusted'
git add .termlings/apps && git commit -qm apps
git clone -q . ../theirs
(cd ../theirs && mkdir .termlings/agents && TERMLINGS_TRUST=1 termlings app new pulled >/dev/null && git add .termlings/apps && git commit -qm more)
git pull -q ../theirs
refuses 'not trusted' termlings pulled list
termlings notes list >out
rm -r .termlings/apps/pulled .termlings/apps/second

export TERMLINGS_TRUST=1
# app ID FIELDS SCRIPT writes an app whose actions are go and other.
app() {
	mkdir -p ".termlings/apps/$1"
	cat >".termlings/apps/$1/app.json" <<-END
		{"program": ["run"], $2 "commands": [{"name": "$1", "summary": "a test", "actions": [{"name": "other", "summary": "another"},
		{"name": "go", "summary": "go", "who": "agent", "inputs": [{"key": "words", "type": "list", "positional": true},
		{"key": "max-count", "type": "number"}, {"key": "loud", "type": "boolean"}, {"key": "size", "choices": ["s", "l"]}]}]}]}
	END
	lines '#!/bin/sh' "$3" >".termlings/apps/$1/run"
	chmod +x ".termlings/apps/$1/run"
}

begin 'the program gets the caller and typed inputs as JSON'
app probe '' cat
as ada termlings probe go a b --max-count 2.5 --loud --json >out
same "$(jget caller.address out) $(jget action out) $(jget 'input.words.*' out | xargs) $(jget input.max-count out) $(jget input.loud out)" 'agent:ada go a b 2.5 true'
same "$(termlings probe go --params '{"size": "l"}' | jget input.size)" l
termlings app run --json -- probe go --max-count 12345678901234567891 >out
has '"max-count":12345678901234567891},"json":true' out
same "$(termlings probe go --max-count .5 | jget input.max-count)" 0.5
refuses 'must be a number' termlings probe go --max-count many
refuses 'built in' termlings app run task list
refuses 'one of s, l' termlings probe go --size m
app probe '' 'printf "\033[2Jhello"; echo why >&2; exit 3'
refuses 'exit status 3' termlings probe go
has why err && has hello out && lacks "$(printf '\033')" out

begin 'a program that cannot start, or lacks its key, is told why'
app probe '"env": ["PROBE_KEY"],' 'echo "?key=a%2Bb%2Fc%3D1234"; exit 1'
refuses 'no value for PROBE_KEY' termlings probe go
refuses 'exit status 1' env PROBE_KEY=a+b/c=1234 termlings probe go
has 'key=[PROBE_KEY]' out && lacks 'no value' err
run=.termlings/apps/probe/run
printf '#!/bin/sh\r\n' >$run
refuses 'its interpreter "/bin/sh\r"' termlings probe go
chmod -x $run
refuses 'chmod +x' termlings probe go
refuses 'not executable' termlings another-of-its-commands
ln -sf ../notes/run.sh $run
refuses 'leads out' termlings probe go
rm $run
same "$(termlings app --json | jget 1.state)" damaged

begin 'a damaged app grants nothing and stops nothing'
agent bob 'apps: [brief, probe]'
for fields in '"hots": [],' '"env": ["STRIPE_API_KEY"],' '"open": [{"path": "store"}],' '{'; do
	app probe "$fields" 'echo ran'
	refuses app.json termlings probe go
	lacks ran out
	as bob termlings brief >out
	termlings notes list >out
	same "$(termlings app --json | jget 1.state)" damaged
done
rm -r .termlings/apps/probe
agent bob 'apps: [brief]'
for name in task tasks spawn claude notes ../x; do exits 1 termlings app new "$name" 2>err; done
app tasks '' 'echo ran'
refuses 'no command named' termlings tasks go
rm -r .termlings/apps/tasks

begin 'a running scheduler takes up the timed work of a new app, and its mail reaches those who have it'
background termlings scheduler --daemon >daemon.log 2>&1
eventually test -e .termlings/store/scheduler/daemon.owner
app timer '"due": {"command": ["timer"]},' 'case $1 in
	go) touch wanted ;;
	next-due) if [ -e wanted ]; then echo "{\"nextDueAt\": 1000}"; else echo "{\"nextDueAt\": null}"; fi ;;
	run-due) rm wanted; echo "{\"send\": [{\"to\": [\"bob\", \"agent:ada\"], \"text\": \"ring\"}]}" ;;
	esac'
as ada termlings timer go
eventually mailed ada ring
same "$(mail_of bob)" ''
refuses 'only the operator' as ada termlings timer run-due

begin 'timed work leaves a lone action without its word, and a wrong answer is an error'
app lone '' 'case $1 in run-due) echo "{\"send\": [{\"text\": \"ring\"}]}" ;; *) echo "did $1" ;; esac'
echo '{"program": ["run"], "due": {"command": ["lone"]}, "commands": [{"name": "lone", "summary": "a test",
	"actions": [{"name": "go", "summary": "go"}]}]}' >.termlings/apps/lone/app.json
same "$(termlings lone)" 'did go'
refuses 'must print {"nextDueAt"' termlings lone next-due --json
refuses 'no "to"' termlings lone run-due
rm -r .termlings/apps/lone

begin 'slash commands come and go with their apps'
termlings task create 'Paint the shed' >out
terminal termlings
shows '1 Team'
press '/notes add "by slash"\r'
shows Noted.
press '/notes \r'
shows 'human:default: by slash'
press '/task \r'
shows '/task · esc closes'
press '/brief \r'
shows 'You are Owner'
press '\033[6~\033[6~'
shows 'Notes: 3'
press '/usage --by nothing\r'
shows 'must be one of'
press '/land \r'
shows '/land · esc closes'
press '\033'
hides 'esc closes'
echo '{"version": 1, "apps": {"defaults": {"task": false, "notes": false}}}' >.termlings/workspace.json
hides Tasks
press '/task list\r'
shows 'no command named "/task"'
press '\025/notes list\r'
shows 'no command named "/notes"'
