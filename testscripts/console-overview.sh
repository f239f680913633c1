#!/bin/sh
# The keys of the Team tab, on a team with checkouts.
. "$(dirname "$0")/lib.sh"

ESC='\033[27u' UP='\033[A' DOWN='\033[B' RIGHT='\033[C' LEFT='\033[D'
row_is() { (eventually grep -E -- "$1" "$TERMINAL/screen") || fail "$(cat "$TERMINAL/screen")"; }
order_is() { [ "$(sed -n -E 's/^[^a-z]* (ada|bo) .* ↑.*/\1/p' "$TERMINAL/screen" | xargs)" = "$1" ]; }

repository ada bo
echo '{"settings": {"land": {"review": "human:default"}, "budget": {"usdPerDay": 2}}}' >.termlings/workspace.json
cloned ada
PUPPET_LOG=bo.log termlings spawn --quiet --agent bo -- puppet
termlings task create 'Paint the fence' --assign ada >/dev/null
mkdir -p .termlings/store/usage
echo "{\"id\": \"a\", \"ts\": $(date +%s)000, \"agent\": \"bo\", \"model\": \"m\", \"costUsd\": 0.5}" >".termlings/store/usage/$(date +%F).jsonl"

begin 'an agent that is online is above one that is not, with its spend against the budget'
terminal termlings console --team
eventually order_is 'bo ada'
row_is 'bo +idle .* ↑0 ↓0 +.0.50'
shows "25% of \$2.00 a day"

begin 'Enter attaches, i interrupts, and r restarts only after a yes'
press i
shows 'no turn to interrupt'
termlings message bo 'HOLD go' >/dev/null
row_is 'bo +working'
press 'iwrong way\r'
eventually grep -E 'wrong way.*interrupt|interrupt.*wrong way' .termlings/store/message-queue/bo.queue.jsonl
press '\r'
hides '1 Team'
press '\035'
shows '1 Team'
before=$(termlings presence bo --json | jget sessionId)
press r
shows 'Restart bo?'
press '\r'
hides 'Restart bo?'
status_is bo sessionId "$before"
press ry
eventually sh -c "termlings presence bo --json | jget sessionId | grep -vx $before"

begin 'd shows what has not landed, as text'
commits ada fence "$(printf 'red\033]0;title\007')"
eventually order_is 'bo ada'
press "$DOWN"
shows 'task: Paint the fence'
press d
shows '+ red'
shows ']0;title'
press "$ESC"
row_is 'ada .* ↑1 ↓0'

begin 'l lands; the review puts its agent on top, and Enter alone decides nothing'
press ly
shows 'your review'
eventually order_is 'ada bo'
shows '1 Team (1)'
press l
shows Approve
shows '+ red'
press "\r\r$RIGHT\r\r"
shows 'the author needs a reason'
press '--too red\r'
row_is '✗ ada +rejected'
eventually mailed ada '--too red'
test ! -e fence

begin 'a review opens from Requests too'
eventually order_is 'bo ada'
press ly
shows '3 Requests (1)'
press '3\r'
shows Approve
press "$LEFT\r1"
row_is '✓ ada +landed'
row_is 'ada .* ↑0 '
has red fence

begin 'a question is answered from its row, and stands out in the chat until then'
id=$(as ada termlings request choice 'Which colour?' Red Green --json | jget id)
row_is '! ada +asks +Which colour'
press '@\025'
shows '? ada asks you'
press '\00331a'
shows 'Answer ada'
press "$UP\r\024"
shows '? ada asked you: Which colour?'
same "$(termlings request check "$id" --json | jget response)" Green
press '/quit\r'
ends 0

begin "the questions of other tools take arrow keys too"
mkdir ../new
cd ../new
terminal termlings init
decline_git
shows '› 1) '
press "$DOWN$DOWN$UP"
shows '› 2) '
press '\003'
ends 1
