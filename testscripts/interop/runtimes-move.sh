#!/bin/sh
# An agent keeps its conversation when it moves to another directory.
. "$(dirname "$0")/lib.sh"

start_runtimes
start_builtin_model
works_in() { echo "{\"checkout\": \"$1\"}" >.termlings/spawn.json; }

# remembers TEXT checks that the model is given an earlier turn with the next one.
remembers() {
	tell "$runtime" 'What did I say?'
	if [ "$runtime" = builtin ]; then
		tail -n 1 "$MODEL/requests.jsonl" >out
	else
		cp "$MODEL/$runtime.history" out
	fi
	has 'What did I say?' out
	has "$1" out
}

for runtime in claude codex builtin; do
	begin "$runtime: from the project's directory to a checkout"
	agent "$runtime"
	works_in shared
	termlings spawn --agent "$runtime" -- "$runtime"
	tell "$runtime" 'said in the project'
	works_in own
	termlings spawn --respawn --agent "$runtime"
	remembers 'said in the project'
	tell "$runtime" 'RUN git commit -q --allow-empty -m "said in the checkout"'
	same "$(within "$runtime" 'git log -1 --format=%s')" 'said in the checkout'

	begin "$runtime: and back, with both parts"
	works_in shared
	termlings spawn --respawn --agent "$runtime"
	remembers 'said in the project'
	has 'said in the checkout' out

	begin "$runtime: a restart there has the turns of all three"
	tell "$runtime" 'said after the return'
	works_in own
	termlings spawn --respawn --agent "$runtime"
	remembers 'said after the return'
	has 'said in the checkout' out
	termlings stop "$runtime"
done
