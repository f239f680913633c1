# shellcheck shell=sh
# An operator's way through the team tabs, on our own screen model or in tmux.

configure() { echo "{\"projectName\": \"shop\", $1}" >config.new && mv config.new .termlings/workspace.json; }
ESC='\033[27u' RIGHT='\033[C' LEFT='\033[D'

agent ada 'name: Ada' 'title: Developer'
agent bo 'name: 小波' 'title: Tester'
configure '"settings": {"avatarSize": "small"}'

begin 'without a terminal, or as an agent, plain termlings says what to use'
refuses 'needs a terminal' termlings
refuses 'for the operator' as ada termlings

begin 'it opens on the Team tab and starts the scheduler'
terminal termlings
shows '1 Team  2 Chat  3 Requests  4 Tasks  5 Calendar  6 Agent'
shows 'not started'
shows 'shop · 0/2 online'
shows 'Nobody is running'
eventually sh -c 'termlings scheduler status --json | jget running | grep true'

begin 'a message with no recipient, or an unknown one, stays in the editor'
press '2hello\r'
shows 'the message has no recipient'
press '\001@nobody \r'
shows 'no agent'
shows '› @nobody hello'
press '\005\025'

begin 'a mention is completed, and its mail is pending until the agent runs'
press '@小'
shows '@bo'
shows 'Tester'
press '\025@a\t'
shows '› @ada'
press 'first words\r'
shows 'pending'
mailed ada 'first words'
PUPPET_LOG=$PWD/ada.log termlings spawn --quiet --agent ada -- puppet
shows '1/2 online'
hides 'pending'
shows '✓'
has 'first words' ada.log

begin 'a room holds what concerns its agent, and sends to it'
as bo termlings message human:default "$(printf 'from \033]0;title\007\033[2Jthe tester')" >/dev/null
shows 'the tester'
shows 'first words'
press "$RIGHT"
shows 'Message Ada'
hides 'the tester'
press "HOLD $PWD/go\r"
shows 'Ada is working'
touch go
hides 'Ada is working'

begin 'text that starts with a space is no command'
press ' /stop is a command\r'
eventually grep -F '/stop is a command' ada.log

begin 'a blocked agent stands out; one key attaches and another comes back'
press 'ASK\r'
shows 'Ada is blocked'
shows '2 Chat (1)'
press '\017'
hides '2 Chat'
press '\r'
eventually status_is ada state idle
press '\035'
shows 'Message Ada'
hides 'is blocked'

begin 'a post makes a channel, which gets a room'
press "$LEFT#launch we ship on Friday\r"
shows '─ #launch ─'
termlings conversation '#launch' >out
has 'we ship on Friday' out

begin '/schedule reports a bad time, and then creates'
press '/schedule @bo water the plants\r'
shows 'Schedule a message'
press '\t\twhenever\r'
shows '"whenever"'
press '\025+2h\r'
shows 'Scheduled:'
termlings schedule list >out
has 'water the plants' out

begin 'requests are answered and dismissed, and Enter twice approves nothing'
id=$(as bo termlings request confirm 'Deploy now?' --json | jget id)
shows '3 Requests (1)'
press '\024'
shows 'Deploy now?'
press '\r\r'
shows 'the answer is empty'
press 'yes\r'
hides 'Requests (1)'
termlings request check "$id" >out
has yes out
id=$(as bo termlings request choice 'How many?' 2 1 --json | jget id)
shows '3 Requests (1)'
shows 'options    - 2' # a number beside it would name the other option
press '\r\033[B\033[B'
shows '› - 1'
press '\r'
hides 'Requests (1)'
same "$(termlings request check "$id" --json | jget response)" 1
id=$(as bo termlings request confirm 'And now?' --json | jget id)
shows '3 Requests (1)'
press 'dnot now\r'
hides 'Requests (1)'
exits 3 termlings request check "$id" >out 2>err
mailed bo 'not now'

begin 'a secret is not shown, and reaches only its file'
as bo termlings request env SHOP_KEY 'for the tests' >/dev/null
shows '3 Requests (1)'
press '\rhunter2'
shows '•••••••'
hides hunter2
press '\r'
hides 'Requests (1)'
same "$(grep -rl hunter2 . "$HOME" | sed 's|.*/agents/[0-9a-f]*/||')" secrets/env

begin 'tasks are created, assigned, filtered and opened'
termlings task create 'Paint the fence' 'With two coats.' >/dev/null
press 4
shows 'Paint the fence'
press 'a'
shows 'Assign'
press 'o\r'
hides 'Assign:'
eventually sh -c 'termlings task list | grep OWNER'
shows 'Assigned to OWNER'
press 'a'
shows '[OWNER]'
press 'b\r'
eventually mailed bo 'Paint the fence'
press 'nMow the lawn\ra'
shows 'Assign: Mow the lawn' # the next key acts on the new task
press "$ESC"
termlings task list >out
has 'Mow the lawn' out
press '/fence\r'
hides 'Mow the lawn'
press '\r'
shows 'esc back'
shows 'With two coats.'
press "$ESC$ESC$LEFT"
shows 'Nothing matches.'

begin 'the calendar follows its files'
press 5
termlings calendar create bo Standup '2099-01-05 09:00' '2099-01-05 09:15' daily >/dev/null
shows Standup

begin 'the tab and the feed entries of a disabled app vanish'
press 2
shows 'Mow the lawn'
configure '"apps": {"defaults": {"task": false, "calendar": false}}'
shows '2 Chat  3 Requests  4 Agent'
hides 'Mow the lawn'

begin 'every tab is drawn at every size'
configure '"settings": {"avatarSize": "large"}'
shows '6 Agent'
for size in '160 50' '20 5' '2 2' '40 12' '21 9'; do
	# shellcheck disable=SC2086 # two words
	resize $size
	press '\024\024\024\024\024\024/\177@\177'
done
resize 100 40
shows 'Developer'

begin 'quitting leaves the team running, and says how to stop it'
press '\003\003'
ends 0
shows "1 agent and the scheduler go on running; 'termlings stop --all'"
status_is ada online true

begin 'so does quitting a console that opened on the agent tab'
terminal termlings console
shows '2 Chat'
press '\004'
ends 0
shows "the team goes on running (1 agent); 'termlings stop --all'"

begin 'on a dumb terminal the scheduler is started too'
termlings scheduler stop >/dev/null
terminal env TERM=dumb termlings
eventually sh -c 'termlings scheduler status --json | jget running | grep true'
press '/quit\r'
ends 0

begin 'termlings --spawn sets up a workspace and starts its team'
mkdir ../new ../bin
cd ../new || exit
for runtime in claude codex; do ln -s "$SOURCE/build/standin/puppet" "../bin/$runtime"; done
terminal env PATH="$SCRATCH/bin:$PATH" PUPPET_LOG="$PWD/log" termlings --spawn --no-sandbox --allow-host-yolo --template personal-assistant
decline_git
shows 'call you?'
press 'Sam\r'
shows 'achieve?'
press '\r'
shows 'run on?'
press '\r'
shows 'Start the team anyway?'
press 'y\r'
shows 'How many US dollars'
press '\r'
shows '1/1 online'
test -e .termlings/store/budget-asked
press '/stop @\t\r'
shows '0/1 online'
press '/start\r'
shows '1/1 online'
press '/quit\r'
ends 0
