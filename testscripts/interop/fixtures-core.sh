#!/bin/sh
# Replays commands on a workspace that Termlings 0.3.19 wrote, and compares the
# answers with its own. $FIXTURES/core/expected/commands.tsv lists the cases.
. "$(dirname "$0")/lib.sh"

if [ -z "$FIXTURES" ]; then
	echo 'FIXTURES is not set'
	exit 77
fi
needs jq
expected=$FIXTURES/core/expected

# compare_json FILE [FIELDS] checks "out" against the expected file, but for those fields.
compare_json() { covers "$expected/$1" "del(.generatedAt, .workspace.root, ${2:-empty})"' | if .org then .org.agents |= sort_by(.id) else . end'; }

# The titles, options and notes that people wrote into the workspace.
written() {
	find "$FIXTURES/core/dot-termlings" -name '*.json' \( -path '*/tasks/*' -o -path '*/workflows/*' -o -path '*/calendar/*' -o -path '*/requests/*' \) \
		-exec jq -r '.. | objects | (.title, .description, .text, .question, .options[]?, .varName, .reason, .blockedOn) | strings | select(. != "")' {} +
}

# facts FILE prints the ids, times, answers and written texts in a report, each once, in order.
facts() {
	jq -Rrs --rawfile written written.txt '
		def two: tostring | ("0" + .)[-2:];
		gsub("(?<m>\\d+)/(?<d>\\d+)/(?<y>\\d{4})"; "\(.y)-\(.m | two)-\(.d | two)") | gsub(", (?<h>\\d+):(?<m>\\d\\d):\\d\\d AM"; " \(.h | two):\(.m)") | . as $report |
		def found($pattern): [match($pattern; "g").string] | reduce .[] as $s ([]; if index([$s]) then . else . + [$s] end);
		found("(task|event)_\\d+_\\w+|req-\\w+|(org|agent:\\w+)/[\\w-]+|step_\\d|\\[[ x]\\]")[],
		found("20[3-9]\\d-\\d\\d-\\d\\d( 0\\d:\\d\\d)?|\\d/\\d done|\\d steps|\\byes\\b")[],
		([$written | split("\n") | unique[] | select(. != "" and inside($report))][])' "$1"
}

# compare_text FILE checks that "out" has the expected file's facts. The wording is ours.
compare_text() {
	facts "$expected/$1" >wanted.txt
	sed 's/ (due [^)]*)$//' out >report # our list of tasks also gives due dates
	facts report >got.txt
	diff wanted.txt got.txt || fail "the facts differ from those of $expected/$1"
	[ -s "$expected/$1" ] || test ! -s out
}

# replay CALLER ARGUMENTS runs a command, given as a JSON array, deep in a fresh copy.
replay() (
	rm -rf orchard
	mkdir -p orchard/src/deep
	cp -R "$FIXTURES/core/dot-termlings" orchard/.termlings
	chmod -R u+w orchard
	rm -rf orchard/.termlings/store/sessions
	cd orchard/src/deep
	[ "$1" = - ] || export TERMLINGS_AGENT_SLUG="$1" TERMLINGS_SESSION_ID=tl-0000beef
	eval "termlings $(printf '%s' "$2" | jq -r @sh)"
)

written >written.txt
tail -n +2 "$expected/commands.tsv" >cases
while IFS=$(printf '\t') read -r file caller wanted arguments; do
	begin "$file"
	exits "$wanted" replay "$caller" "$arguments" </dev/null >out 2>err
	case $file in
	brief-as-*.json) compare_json "$file" '.messaging, .requests' ;; # it shows an agent everyone's
	*.json) compare_json "$file" ;;
	*) compare_text "$file" ;;
	esac
done <cases
