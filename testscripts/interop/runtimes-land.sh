#!/bin/sh
# Claude Code, Codex and our own runtime do four dependent tasks in one repository.
. "$(dirname "$0")/lib.sh"
needs_sandbox bwrap

mkdir fruit
echo 'An orchard.' >about
echo 'about' >index
# shellcheck disable=SC2016 # for the check's shell
lines 'for file in $(cat index); do test -s "$file" || { echo "$file is listed but missing"; exit 1; }; done' >check
start_runtimes
start_builtin_model
for slug in ada bob cy; do agent "$slug"; done
land_settings "{\"check\": \"sh check\", \"after\": \"echo \$TERMLINGS_LAND_COMMIT >>$HOME/landed\"}"

termlings spawn --agent ada -- claude
termlings spawn --agent bob -- codex
termlings spawn builtin --agent cy
for slug in ada bob cy; do
	settled "$slug"
	same "$(jget sandbox ".termlings/store/launchers/$slug.json")" bwrap
done

new_task() { termlings task create "$@" --json | jget id; }
pears=$(new_task Pears --assign ada)
plums=$(new_task Plums --assign bob --depends "$pears")
figs=$(new_task Figs --assign cy --depends "$pears")
basket=$(new_task Basket --assign ada --depends "$plums,$figs")

# runs SLUG STATUS COMMAND has the model call its shell tool. What came back is in "out".
runs() {
	case $1 in ada) log=claude.results ;; bob) log=codex.results ;; cy) log=requests.jsonl ;; esac
	turn=$((${turn:-0} + 1))
	: >"$MODEL/$log"
	tell "$1" "RUN ($3) 2>&1; echo \"turn $turn status \$?\""
	cp "$MODEL/$log" out
	has "turn $turn status $2" out
}
# plant NAME prints the commands that add a fruit to the index, and commit.
plant() { echo "mkdir -p fruit && echo $1 >fruit/$1 && echo fruit/$1 >>index && git add fruit index && git commit -qm $1"; }
finish_task() { echo "termlings land && termlings task status $1 completed"; }

begin 'Claude Code lands the first task'
runs bob 1 "termlings task claim $plums"
runs ada 0 "termlings task claim $pears && $(plant pears) && $(finish_task "$pears")"

begin 'Codex and builtin start theirs on that code'
runs bob 0 "termlings task claim $plums && test -s fruit/pears && $(plant plums)"
runs cy 0 "termlings task claim $figs && test -s fruit/pears && $(plant figs)"

begin 'the second to land has a conflict, and mends it'
runs cy 0 "$(finish_task "$figs")"
before=$(git rev-parse main)
runs bob 1 'termlings land'
has 'Files: index' out
same "$(git rev-parse main)" "$before"
runs bob 1 'git pull --rebase origin main'
runs bob 0 "sed -i '/^[<=>]/d' index && git add index && GIT_EDITOR=true git rebase --continue && $(finish_task "$plums")"

begin 'the last task fails the check, and is mended'
runs ada 0 "termlings task claim $basket && test -s fruit/plums && echo basket >>index && git commit -qam basket"
before=$(git rev-parse main)
runs ada 1 'termlings land'
has 'basket is listed but missing' out
same "$(git rev-parse main)" "$before"
runs ada 1 "termlings task status $basket completed"
runs ada 0 "cat fruit/* >basket && git add basket && git commit -q --amend --no-edit && $(finish_task "$basket")"

begin 'the history is linear, and every landing passes the check'
same "$(git log --reverse --format='%s %(trailers:valueonly,separator=%x20)' main | tail -n +2)" \
	"$(lines "pears ada $pears" "figs cy $figs" "plums bob $plums" "basket ada $basket")"
same "$(git rev-list --reverse main | tail -n +2)" "$(cat "$HOME/landed")"
same "$(git rev-list --merges main)$(git status --porcelain -uno -- . ':!.termlings')" ''
same "$(cat basket)" "$(lines figs pears plums)"
git clone -q . "$SCRATCH/proof"
while read -r commit; do
	(cd "$SCRATCH/proof" && git checkout -q "$commit" && sh check)
done <"$HOME/landed"
same "$(termlings land list --json | jget 'past.*.state' | xargs)" 'landed failed landed conflict landed landed'
for task in "$pears" "$figs" "$plums" "$basket"; do
	termlings task show "$task" --json >out
	same "$(jget status out)" completed
	has "$(jget commits.0 out)" "$HOME/landed"
done

again_as_user
