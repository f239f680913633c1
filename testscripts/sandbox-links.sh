#!/bin/sh
# shellcheck disable=SC2016 # commands in single quotes are for the confined shell
# In place, a link that the user makes beside a sandbox protects what it leads to from then on.
. "$(dirname "$0")/lib.sh"
needs git
needs_sandbox bwrap landlock
said=$SCRATCH/said

# fresh NAME enters a new repository.
fresh() {
	git init -q -b main "$SCRATCH/$type-$1"
	cd "$SCRATCH/$type-$1"
	mkdir sub conf deep
	echo mine >sub/.envrc
}

# works COMMAND also has the guard look, by a protected file, and lets the files' clock tick.
works() { order "$1; : >>sub/.envrc; sleep 0.05"; }

# is_set_aside FILE says that a plant has gone from the tree, and that the user is told where to.
is_set_aside() {
	test ! -e "$1"
	has planted "$(sed -n "s|.*/$1 runs outside .* kept in \([^ ;]*\).*|\1|p" "$said")"
}

for type in bwrap landlock; do
	begin "$type: what the sandbox writes through such a link is set aside"
	fresh planted
	mkdir inner
	ln -s ../behind inner/tasks.json
	echo mine | tee conf/tasks.json hard dropped behind held >late
	take_orders
	works 'exec 3>>held'
	ln -s conf .vscode
	ln -s ../late sub/mise.toml
	ln -s ../held sub/.exrc
	ln hard sub/.mcp.json
	ln dropped sub/.nvimrc
	ln -s ../deep sub/.vscode
	ln -s ../inner conf/.vscode
	order 'for file in conf/tasks.json late hard dropped behind other; do echo planted >$file; done; echo planted >&3'
	order 'rm dropped; ln -s ../other deep/tasks.json; touch -h sub/mise.toml'
	end_orders
	same "$(cat conf/tasks.json)" mine
	for file in late held behind sub/.mcp.json sub/.nvimrc; do is_set_aside $file; done
	test ! -h deep/tasks.json

	begin "$type: a second name that the user gives a protected file is known at once"
	fresh second
	take_orders
	order 'echo work >one; ln one two; echo more >>two'
	ln sub/.envrc second
	order 'echo planted >second'
	end_orders
	has 'sub/.envrc runs outside' "$said"
	same "$(cat sub/.envrc)" mine

	begin "$type: what it wrote before the link is the user's, and so are their edits"
	fresh earlier
	take_orders
	works 'echo work | tee edited hard >twice; ln twice twin'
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
	take_orders
	order 'echo work >other'
	exec 7>conf/tasks.json
	echo one >&7
	works 'sleep 0.05'
	end_orders
	echo two >&7
	exec 7>&-
	same "$(cat conf/tasks.json)" "$(lines one two)"
done
