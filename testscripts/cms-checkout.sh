#!/bin/sh
. "$(dirname "$0")/lib.sh"
needs_sandbox bwrap
repository ada
cloned ada
inside_ada() { termlings checkout shell ada -- "$@"; }

begin "an agent publishes into its own checkout, now or later, and can read the page"
inside_ada termlings cms create blog Now --body Hello >out
inside_ada termlings cms publish blog/now >out
inside_ada termlings cms create blog Later >out
inside_ada termlings cms schedule blog/later 2020-01-01 >out
termlings scheduler >out
same "$(inside_ada tail -n 1 content/blog/now.md) $(inside_ada sh -c 'echo content/blog/*')" 'Hello content/blog/later.md content/blog/now.md'
test ! -e content
mailed ada 'commit it'
inside_ada termlings cms archive blog/now >out
same "$(inside_ada ls content/blog)" later.md

begin 'a symbolic link does not lead publishing or archiving out of the checkout'
mkdir "$SCRATCH/outside"
echo mine >"$SCRATCH/outside/later.md"
inside_ada sh -c "rm -r content/blog && ln -s '$SCRATCH/outside' content/blog"
refuses 'work tree' inside_ada termlings cms publish blog/later
refuses 'work tree' inside_ada termlings cms archive blog/later
same "$(cat "$SCRATCH/outside/later.md")" mine
