#!/bin/sh
# shellcheck disable=SC2016 # commands in single quotes are for the confined shell
# In place, a link that the user makes beside a sandbox protects what it leads to from then on.
. "$(dirname "$0")/lib.sh"
needs git
needs_sandbox bwrap landlock
said=$SCRATCH/said

# fresh NAME starts a sandbox in a new repository, and has it write there, so that it searches.
fresh() {
	git init -q -b main "$SCRATCH/$type-$1"
	cd "$SCRATCH/$type-$1"
	mkdir sub conf deep
	echo mine >sub/.envrc
	take_orders
	order 'echo work >first'
}

# tick lets the clock by which files are stamped go on.
tick() { sleep 0.05; }

# is_set_aside FILE says that a plant has gone from the tree, and that the user is told where to.
is_set_aside() {
	not grep -qs planted "$1"
	has planted "$(sed -n "s|.*/$1 runs outside .* kept in \([^ ;]*\).*|\1|p" "$said")"
}

for type in bwrap landlock; do
	begin "$type: what the sandbox writes through such a link is set aside"
	fresh planted
	mkdir inner src
	ln -s ../behind inner/tasks.json
	echo mine | tee conf/tasks.json hard dropped behind src/main.c >late
	ln -s conf .vscode
	ln -s ../late sub/mise.toml
	ln hard sub/.mcp.json
	ln dropped sub/.nvimrc
	ln -s ../deep sub/.vscode
	ln -s ../inner src/.vscode
	tick
	order 'for file in conf/tasks.json late hard dropped behind; do echo planted >$file; done; rm dropped; touch -h sub/mise.toml'
	order 'ln -s ../src deep/tasks.json; echo work >>src/main.c'
	end_orders
	for file in conf/tasks.json late behind sub/.mcp.json sub/.nvimrc; do is_set_aside $file; done
	test ! -h deep/tasks.json
	same "$(cat src/main.c)" "$(lines mine work)"

	begin "$type: a second name that the user gives a protected file is known at once"
	fresh second
	order 'echo work >one; ln one two; echo more >>two'
	ln sub/.envrc second
	order 'echo planted >>second'
	end_orders
	has planted second
	same "$(cat sub/.envrc)" mine

	begin "$type: what it wrote before the link is the user's, and so are their edits"
	fresh earlier
	order 'echo work | tee edited hard >twice; ln twice twin; exec 3>>edited'
	tick
	ln -s ../edited sub/mise.toml
	ln -s ../twice sub/.exrc
	ln hard sub/.mcp.json
	echo mine >>edited
	end_orders
	same "$(cat sub/mise.toml sub/.exrc sub/.mcp.json)" "$(lines work mine work work)"
	lacks 'runs outside' "$said"

	begin "$type: a file behind a link that only the user has open is left alone"
	fresh open
	ln -s ../conf sub/.vscode
	ln -s . conf/again
	exec 7>conf/tasks.json
	echo one >&7
	end_orders
	echo two >&7
	exec 7>&-
	same "$(cat conf/tasks.json)" "$(lines one two)"

	begin "$type: also if the sandbox has touched it"
	fresh touched
	exec 7>>sub/.envrc
	order ': >>sub/.envrc'
	end_orders
	echo later >&7
	exec 7>&-
	same "$(cat sub/.envrc)" "$(lines mine later)"

	begin "$type: but another sandbox that has it open cannot write it afterwards"
	fresh passed
	background termlings sandbox-exec --type $type -- sh -ec ': >began; until [ -e stop ]; do sleep 0.05; done; echo planted' >>sub/.envrc 9>&-
	other=$!
	eventually test -e began
	order ': >>sub/.envrc'
	end_orders
	touch stop
	wait $other
	same "$(cat sub/.envrc)" mine

	begin "$type: a file that the sandbox has held open since before the link is protected from the next search on"
	fresh held
	order 'exec 3>held 4>hard'
	echo mine | tee held >hard
	mv held conf/tasks.json
	ln -s ../conf sub/.vscode
	ln hard sub/.mcp.json
	ln -s ../sign sub/.exrc
	exec 7>sub/.nvimrc
	tick
	order 'echo planted >sign'
	eventually grep -q 'sign runs outside' "$said"
	echo mine >&7
	order 'echo planted >&3; echo planted >&4'
	end_orders
	exec 7>&-
	same "$(cat conf/tasks.json sub/.mcp.json sub/.nvimrc)" "$(lines mine mine mine)"
	has 'conf/tasks.json runs outside' "$said"
done
