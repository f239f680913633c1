#!/bin/sh
. "$(dirname "$0")/lib.sh"

for slug in a b c d e f g h; do agent $slug; done
agent lead
agent boss 'manage_agents: true'
file=.termlings/store/tasks/tasks.json
new() { termlings task create "$@" --json >new.json 2>err && jget id new.json; }
field() { termlings task show "$1" --json >task.json && jget "$2" task.json; }
titles() { termlings task list --json "$@" >list.json && jget '*.title' list.json | tr '\n' ' '; }

begin "a plain list has the caller's live tasks, and old ones can still be found and changed"
mkdir -p old/.termlings/store/tasks
(
	export TERMLINGS_IPC_DIR="$PWD/old/.termlings"
	cd old
	agent ada
	seq 200 | sed 's/.*/{"id": "t&", "title": "Old", "status": "completed", "assignedTo": "ada"},/' >rows
	echo "[$(cat rows)"' {"id": "live", "title": "Live", "status": "claimed", "assignedTo": "ada", "blockedBy": ["t2"]}]' >.termlings/store/tasks/tasks.json
	same "$(as ada termlings task list --json | jget '*.id')" live
	same "$(jget archive.count .termlings/store/tasks/tasks.json) $(jget version .termlings/workspace.json)" '149 2'
	as ada termlings task note t1 'seen again' >out
	same "$(termlings task show t1 --json | jget notes.0.text) $(termlings task list --all --json | jget '#')" 'seen again 201'
	same "$(as ada termlings brief --json | jget tasks.myTasks) $(termlings task show live --json | jget waitingFor)" '201 []'
)
rm -r old

begin 'create takes words and flags, and no flag becomes content'
termlings task create --help >out
test ! -e $file
one=$(new One 'the first' high --due 2031-01-01)
same "$(jget description new.json) $(jget priority new.json) $(jget dueDate new.json) $(jget createdBy new.json)" 'the first high 1925078340000 human:default'
refuses 'one of low, medium, high' termlings task create Two words urgent
refuses 'ambiguous' termlings task create Two --due 03/05/2031
refuses 'no agent' termlings task create Two --assign nobody
same "$(titles --all)" 'One '

begin 'eight parallel claims have one winner'
for slug in a b c d e f g h; do
	(if as $slug termlings task claim "$one" >/dev/null 2>&1; then echo $slug >>winners; fi) &
done
wait
same "$(cat winners)" "$(field "$one" assignedTo)"
winner=$(cat winners)
refuses "belongs to $winner" as lead termlings task status "$one" in-progress
refuses "may not take a task from $winner" as lead termlings task assign "$one" lead
refuses 'may not delete' as lead termlings task delete "$one"

begin 'a hundred parallel notes are all kept'
for n in $(seq 100); do termlings task note "$one" "note $n" >/dev/null & done
wait
same "$(field "$one" 'notes.*.text' | sort -u | grep -c '^note')" 100

begin 'an assignee hears of the assignment and of the unblocking'
two=$(as lead new Two 'What done means' --assign b --depends "$one")
mailed b "$two is assigned to you: Two"
refuses "waits for $one" as b termlings task claim "$two"
refuses "waits for $one" as b termlings task status "$two" completed
as "$winner" termlings task status "$one" completed all finished >out
mailed b "$two is unblocked"
termlings conversation human:default >out
has 'all finished' out
as b termlings task next >out
has 'What done means' out
as b termlings task status "$two" blocked no key >out
same "$(field "$two" blockedOn)" 'no key'
mailed lead "$two is blocked"

begin 'dependencies go both ways, and cycles and odd statuses are refused'
three=$(new Three)
termlings task depends "$three" "${two##*_}" >out
refuses cycle termlings task depends "$one" "$three"
refuses cycle termlings task depends "$one" "$one"
termlings task depends "$three" --remove "$two" >out
same "$(field "$three" waitingFor)" '[]'
refuses 'must be one of' termlings task status "$three" finished
refuses ambiguous termlings task show task_
refuses 'no task' termlings task show task_0

begin 'edit, release, assign and delete'
termlings task edit "$two" --title Deux --due '2020-01-01 09:00' >out 2>err
mailed b 'has a new title, due date: Deux'
same "$(titles --overdue)" 'Deux '
termlings task edit "$two" --due none >out
same "$(titles --overdue)" ''
as b termlings task release "$two" >out
same "$(titles --unassigned --ready)" 'Deux Three '
as boss termlings task assign "$three" c >out
termlings task depends "$three" "$two" >out
as lead termlings task delete "$two" >out
mailed c "$three is unblocked"
same "$(titles --assignee c --status open --search thr)" 'Three '

begin 'parallel calls of next never share a task'
for n in 1 2 3 4 5; do new "Job$n" >/dev/null; done
for slug in a b c d e f g h; do as $slug termlings task next --json >"next.$slug" 2>/dev/null & done
wait
same "$(cat next.* | grep -c '^null') $(cat next.* | grep '"id"' | sort -u | grep -c .)" '2 6'
same "$(jget title next.c)" Three

begin 'a cut or emptied file is reported and left as it is'
head -c 300 $file >cut.json
: >empty.json
for damaged in cut.json empty.json; do
	cp $damaged $file
	for words in list 'create X' next; do
		# shellcheck disable=SC2086 # several words
		refuses tasks.json: termlings task $words
	done
	refuses tasks.json: termlings scheduler
	cmp $damaged $file
done

begin 'what others wrote is kept, and their text stays text'
printf '%s\n' '[{"id": "t1", "title": "\u001b[2Jx", "status": "review", "colour": "red"}]' >$file
termlings task note t1 hello >out
termlings task list --all >>out
lacks "$(printf '\033')" out
same "$(jget 0.colour $file) $(jget 0.status $file)" 'red review'
