#!/bin/sh
# A workspace that a later release has taken over is left as it is.
. "$(dirname "$0")/lib.sh"

termlings init --yes >out 2>err
contents() { find .termlings -type f -exec cksum {} + | sort; }

for config in '{"version": 99}' '{"apps": [], "version": 99}'; do
	begin "nothing writes to $config"
	echo "$config" >.termlings/workspace.json
	contents >before
	for call in 'message pm hello' 'schedule create pm hello --at +1h' 'create zed --yes' 'agents install ceo' 'task create one' \
		'spawn pm -- cat' scheduler 'inbox pm' 'console --team --spawn'; do
		# shellcheck disable=SC2086 # the words of a call
		refuses 'format version 99' termlings $call
		has 'upgrade termlings' err
	done
	refuses 'format version 99' as pm termlings message human:default hello
	same "$(contents)" "$(cat before)"

	begin 'help, doctor and stop still work'
	termlings help >out 2>err
	termlings stop --all >out
	exits 1 termlings doctor >out
	has 'format version 99' out
done
