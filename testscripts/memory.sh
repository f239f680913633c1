#!/bin/sh
. "$(dirname "$0")/lib.sh"
agent Data_Bot

begin 'words, flags and JSON all add notes'
first=$(termlings memory add project Exports need a BOM --title 'CSV export' --tags 'Excel, 表計算' | cut -d' ' -f1)
echo '{"collection":"agent-Data_Bot","text":"csv parsing is lenient","title":"CSV export"}' | termlings memory add --stdin-json >out
echo '輸出の設定' | termlings memory add shared - >out
refuses 'no collection named "projct"' termlings memory add projct x
refuses 'no key named "colection"' termlings memory list --params '{"colection":"x"}'

begin 'search ranks, in any script'
same "$(termlings memory search 'how do we export for Excel' --json | jget 0.id)" "$first"
same "$(termlings memory search 表計算 --json | jget 0.id)" "$first"
same "$(termlings memory search 設定 --json | jget '#')" 1

begin 'a list says when it is cut'
touch .termlings/store/memory/records/.DS_Store
termlings memory list --limit 2 --json >out 2>err
has '1 to 2 of 3' err
same "$(termlings memory list --offset 2 --json | jget '*.id')" "$first"

begin 'JSON is cut only when asked, and --all lifts the limit for people'
mkdir .termlings/store/memory/records/many
for n in $(seq 30); do echo "{\"id\": \"m$n\", \"text\": \"filler\"}" >".termlings/store/memory/records/many/m$n.json"; done
same "$(termlings memory list many --json | jget '#') $(termlings memory search filler --json | jget '#')" '30 30'
same "$(termlings memory list many 2>err | count filler -) $(termlings memory list many --all | count filler -)" '25 30'
rm -r .termlings/store/memory/records/many

begin 'notes with one title both reach qmd, and a deleted one leaves it'
termlings memory add project other --title 'CSV export' >out
mkdir "$SCRATCH/bin"
printf '#!/bin/sh\necho "$@" >>"%s/qmd.log"\n' "$PWD" >"$SCRATCH/bin/qmd"
chmod +x "$SCRATCH/bin/qmd"
PATH=$SCRATCH/bin:$PATH
same "$(termlings memory qmd sync --json | jget 'exportedFiles.*' | sort -u | grep -c .)" 4
termlings memory edit "${first%???}" 'Exports need nothing' --tags '' --json >out
same "$(jget text out) $(jget tags out)" 'Exports need nothing []'
termlings memory delete "$first" >out
termlings memory qmd sync >out
exits 1 grep -rq Exports .termlings/store/memory/qmd
termlings memory qmd query csv --collection shared
has 'query csv --json -n 10 -c shared' qmd.log
for flag in all json; do
	termlings memory qmd query $flag --$flag >out
	has "query $flag --json --all -c" qmd.log
done
mkdir -p ../other/.termlings/agents
(cd ../other && termlings memory add project csv && termlings memory qmd sync) >out
same "$(grep -c '^--index ' qmd.log) $(cut -d' ' -f2 qmd.log | sort -u | grep -c .)" "$(grep -c . qmd.log) 2"
same "$(termlings memory history --limit 2 --json 2>err | jget '*.status' | tr '\n' ' ')" 'deleted updated '
