#!/bin/sh
. "$(dirname "$0")/lib.sh"

begin 'the demo runs the whole exchange and cleans up'
mkdir scratch
TMPDIR=$PWD/scratch sh "$SOURCE/testscripts/demo/run.sh" >out
has 'no model' out
has 'Which greeting? [Hi, Hello]' out
has 'Hello, 世界!' out
same "$(count 'claimed task' out) $(count 'marked completed' out)" '2 2'
has 'greet.sh is written and tested.' out
same "$(count stopped out) $(ls scratch)" '4 '

begin 'on a terminal it opens the console on the live team'
TMPDIR=$PWD/scratch terminal sh "$SOURCE/testscripts/demo/run.sh"
shows '2 Requests (1)'
press '\024\r2\r1'
shows 'greet.sh is written and tested.'
press '\003\003'
ends 0
same "$(ls scratch)" ''
