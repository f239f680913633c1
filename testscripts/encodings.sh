#!/bin/sh
set -eu
. "$(dirname "$0")/lib.sh"

termlings init >out
termlings create bob >out
soul=.termlings/agents/bob/SOUL.md

begin 'GBK on standard input is refused, and is stored once converted'
printf 'hello\n\304\343\272\303\n' >gbk
exits 1 termlings message agent:bob - <gbk 2>err
grep -q 'standard input:2: not UTF-8 text; convert it with: iconv -f ENCODING -t UTF-8 ' err
printf '\377\376\140\117\175\131' | termlings message agent:bob - >out
termlings conversation agent:bob >out
grep -q 你好 out
exits 1 grep -q hello out

begin 'an argument that is not UTF-8 is refused'
exits 1 termlings message agent:bob "$(cat gbk)" 2>err
grep -q iconv err
exits 1 termlings message --params "$(printf '{"target":"agent:bob","text":"\351"}')" 2>err
grep -q iconv err

begin 'a SOUL.md that cannot be read grants nothing'
printf -- '---\nname: Zo\353\napps: [task]\n---\n' >$soul
exits 1 termlings resolve-apps bob >out 2>err
grep -q 'SOUL.md:2: not UTF-8.*iconv' err
test ! -s out

begin 'the command in the message mends the file'
eval "$(sed -n 's/.*convert it with: \(.*\) (ENCODING is.*/\1/p' err | sed s/ENCODING/WINDOWS-1252/)"
grep -q 'name: Zoë' $soul
termlings resolve-apps bob >out

begin 'a line of a log that is not UTF-8 costs that line and a warning'
printf -- '---\nname: Bob\n---\n' >$soul
for log in .termlings/store/messages/dms/*.jsonl; do
	printf '{"id":"x","text":"caf\351"}\n' >>"$log"
done
termlings conversation agent:bob >out 2>err
grep -q 'jsonl:2: not UTF-8.*iconv' err
grep -q 你好 out

begin 'a GOAL.md that an earlier init stored unchecked still opens'
printf 'open a caf\351 soon\n' >.termlings/GOAL.md
termlings render-context bob >out 2>err
grep -q 'open a caf.* soon' out
grep -q 'GOAL.md:1: not UTF-8.*iconv' err

begin 'create writes no SOUL.md that cannot be read back'
termlings create ann --params '{"purpose":"a\u0000b"}' >out
termlings resolve-apps ann >out
