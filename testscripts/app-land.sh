#!/bin/sh
# An agent writes an app in its checkout, and the operator decides whether it runs.
. "$(dirname "$0")/lib.sh"
needs_sandbox bwrap

agent ada
termlings app new notes >out
repository ada
unset TERMLINGS_TRUST
termlings trust --yes >out
cloned ada

begin 'a change in a checkout is not what runs'
within ada 'echo "echo changed" >>.termlings/apps/notes/run.sh; git commit -qam change'
within ada 'termlings notes brief' >out
same "$(cat out)" 'Notes: 0'

begin 'its landing waits for the operator'
exits 1 within ada 'termlings land --json' >out
id=$(jget id out)
same "$(jget state out) $(jget reviewer out) $(jget guarded.0 out)" 'review human:default .termlings/apps/notes/run.sh'
exits 1 within ada "termlings land approve $id" >out 2>err
lacks changed .termlings/apps/notes/run.sh
termlings land approve "$id" >out
has changed .termlings/apps/notes/run.sh

begin 'the approval is the trust'
within ada 'termlings notes brief' >out
has changed out

begin 'it covers nothing else in the folder'
echo unseen >.termlings/apps/notes/other
commits ada .termlings/apps/notes/more
exits 1 within ada 'termlings land --json' >out
landing=$(jget id out)
termlings land approve "$landing" >out
test -e .termlings/apps/notes/more
refuses 'not trusted' termlings notes brief
