#!/bin/sh
. "$(dirname "$0")/lib.sh"
needs git

begin 'the demo lands three commits, after a conflict and a failed check, and cleans up'
mkdir scratch
TMPDIR=$PWD/scratch sh "$SOURCE/testscripts/demo/run.sh" >out
has 'no model' out
has 'Which greeting? [Hi, Hello]' out
has 'greet.sh says: Hello, world!' out
same "$(grep -cE '^[0-9a-f]{7,} ' out) $(count 'marked completed' out)" '4 3'
same "$(awk '/^land_/ { print $5 }' out | sort | xargs)" 'conflict failed landed landed landed'
same "$(count stopped out) $(ls scratch)$(find "$HOME" -name checkouts)" '5 '

begin 'on a terminal it opens the console on the live team'
TMPDIR=$PWD/scratch terminal sh "$SOURCE/testscripts/demo/run.sh"
shows 'a answer'
press 'a\033[B\r'
shows '✓ '
press 2
shows 'greet.sh says: Hi, world!'
press '\003\003'
ends 0
same "$(ls scratch)" ''
