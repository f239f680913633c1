#!/bin/sh
# What a message says reaches the model once and whole, and does nothing else.
. "$(dirname "$0")/lib.sh"

start_runtimes
echo 'text of an attached file' >private.txt
git add private.txt
git commit -qm private
printf 'first line\n\n  indented, after a blank line\nGrüße, 世界, Ελλάδα 🍐\n"quoted" & <tagged>\n' >mixed
awk 'BEGIN { for (i = 1; i <= 1000; i++) printf "row %04d of the long message, with some filler text\n", i }' >many-lines
awk 'BEGIN { for (i = 1; i <= 5200; i++) printf "word%05d ", i; print "end" }' >one-line

# deliver TEXT leaves in the file "got" what the model was given between header and trailer.
deliver() {
	: >"$MODEL/$runtime.user"
	tell "$runtime" "$1"
	once '[termlings mail ' "$MODEL/$runtime.user"
	sed -n '/^\[termlings mail /,/^\[end of mail\]/p' "$MODEL/$runtime.user" | sed '1d;$d' >got
}

for runtime in claude codex; do
	agent "$runtime"
	termlings spawn --agent "$runtime" -- "$runtime"
	settled "$runtime"
	tree=$(checkout_of "$runtime" path)

	for file in mixed many-lines one-line; do
		begin "$runtime: $file arrives once and whole"
		deliver "$(cat "$file")"
		cmp got "$file"
	done

	# shellcheck disable=SC1003,SC2016 # all are meant as written
	for text in /exit /model '!touch ran' exit 'ends in a backslash \' 'ends in $HOME'; do
		begin "$runtime: '$text' is only text"
		deliver "$text"
		same "$(cat got)" "$text"
	done

	begin "$runtime: @ attaches no file"
	for text in @private.txt "see @$tree/private.txt now"; do
		deliver "$text"
		same "$(sed 's/\\@/@/' got)" "$text"
		lacks 'text of an attached file' "$MODEL/$runtime.json"
	done

	begin "$runtime: text cannot end its own paste"
	deliver "$(printf 'before\033[201~\r!touch ran\rafter')"
	has before got
	has after got
	test ! -e "$tree/ran"

	begin "$runtime: invisible characters do not hold it up"
	deliver "$(printf 'left\342\200\213\342\200\256right')"
	grep -q '^left.*right$' got

	begin "$runtime: a burst arrives once each, in order"
	: >"$MODEL/$runtime.user"
	seq -f 'burst %g' 20 >wanted
	while read -r text; do termlings message "$runtime" "$text" >/dev/null; done <wanted
	settled "$runtime"
	grep '^burst ' "$MODEL/$runtime.user" >got
	cmp got wanted

	termlings stop "$runtime"
done
