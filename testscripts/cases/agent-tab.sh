# shellcheck shell=sh
# A newcomer's way through the agent tab. It runs on our own screen model and in
# tmux, whichever defines terminal, press, shows, hides and ends.

serve_model
url=$OPENAI_BASE_URL config=$HOME/.config/termlings
unset OPENAI_BASE_URL
rm "$config/config.json"
export TERM=xterm-256color
asked() { jget "$1" "$MODEL/last.json" >out; }
sessions() { find "$HOME/.local/state/termlings/sessions" -maxdepth 3 -name log.jsonl | wc -l | tr -d ' '; }
# answers SCRIPT TEXT has the model follow a script, until TEXT shows and the turn is over.
answers() {
	press "\033[200~$1\033[201~\r"
	shows "$2"
	hides 'esc interrupts'
}

begin 'a console in which nothing was asked leaves no session'
terminal termlings console
shows 'No model is connected'
press '/quit\r'
ends 0
same "$(sessions)" 0

begin '/connect goes from no model to a first answer, with the key hidden'
# shellcheck disable=SC2016 # for the inner shell
terminal sh -c 'echo $$ >"$0"; exec termlings console' "$SCRATCH/pid"
shows 'No model is connected'
press '/connect\r'
shows 'Connect a model'
press 'compatible\r'
shows 'Address of'
press 'nonsense\r'
shows 'not a web address'
press "\025$url\r"
shows 'API key for'
press 'made-up-key'
shows '•••••••••••'
hides made-up
press '\r'
shows 'Which model?'
echo 'SAY Here I am.' >"$MODEL/script"
press 'large\r'
shows 'Here I am.'
has made-up-key "$config/credentials.json"
lacks made-up-key "$config/config.json"
exits 1 grep -rq made-up-key "$HOME/.local"
same "$(jget defaultModel "$config/config.json")" openai-compatible/large
press '\033'
hides 'Here I am.'

begin 'reasoning, Markdown, diffs, output and the plan'
lines one two three >notes.txt
answers 'THINK Pondering.\nSAY A **bold** start\nCALL read {"path":"notes.txt"}\nNEXT\nCALL edit {"path":"notes.txt","old":"two","new":"deux"}\nNEXT\nSAY Edi\nSAY ted.' Edited.
for row in '∴ Pondering.' 'A bold start' '✓ Read notes.txt' '✓ Edit notes.txt +1 -1' '- two' '+ deux' '% of 128k'; do shows "$row"; done
answers 'CALL plan {"entries":[{"content":"Prune","status":"in_progress"}]}\nRUN printf "\\\\033]0;x\\\\a\\\\033[2Jrin%s" g\nNEXT\nSAY Planned.' '● Prune'
shows '␛[2Jring'

begin 'text typed in a turn waits in order, /btw does not, and Esc interrupts'
press "HOLD $SCRATCH/later\r"
shows 'esc interrupts'
press 'first in line\rsecond in line\r'
shows queued
press '/btw SAY on the\\nside\r'
shows '  side'
press '\033'
hides 'btw:'
press '\033'
shows Interrupted.
touch "$SCRATCH/later" # the stand-in sees that request again
hides queued
hides 'esc interrupts'
asked 'history.*'
same "$(grep -o '[a-z]* in line' out)" "$(lines 'first in line' 'second in line')"
lacks 'on the' out

begin 'text typed while a command runs reaches the model at the next step'
press 'RUN until test -e steered; do sleep 0.05; done\r'
shows '● $ until'
press 'SAY Chan\nSAY ged course.\r'
eventually grep -rq 'ged course' "$HOME/.local/state/termlings/sessions"
touch steered
shows 'Changed course.'
hides 'esc interrupts'
hides 'done: '

begin 'a child session shows under its title'
answers 'CALL delegate {"task":"SAY Coun\\u0074ed."}\nNEXT\nSAY Dele\nSAY gated.' Delegated.
shows '✓ ↳'
hides Delegate:
shows '│   Counted.'

begin 'keys typed before an approval, or through it, cannot answer it'
press "\033[200~HOLD $SCRATCH/ask\nCALL shell {\"command\":\"touch approved\",\"require_escalated\":true}\033[201~\r"
shows 'esc interrupts'
press 'step '
touch "$SCRATCH/ask"
shows 'Approve?'
shows 'enter confirm'
press '\r'
press 'x1\r'
shows 'draft: step x1'
shows 'enter confirm'
test ! -e approved
press '1\r'
eventually test -e approved
shows '› step x1'
press '\025'

begin 'an approval shows all of a long command, and a rejection gives a reason'
press "\033[200~CALL shell {\"command\":\"touch rejected$(seq 40 | sed 's/.*/\\\\n: &/' | tr -d '\n')\\\\necho the-\\\\u0065nd\",\"require_escalated\":true}\033[201~\r"
shows 'enter confirm'
shows '↓ 2'
hides the-end
press '\033[6~\033[6~\033[6~'
shows the-end
press '3\rnot on a Friday\r'
hides 'Approve?'
hides 'esc interrupts'
asked 'history.*' && has 'not on a Friday' out
test ! -e rejected

begin 'files, images and skills are completed and attached'
mkdir -p orchard .agents/skills/pruning
lines --- 'description: How to prune' --- >.agents/skills/pruning/SKILL.md
printf 'GIF89a\001\000\001\000\000\000\000,\000\000\000\000\001\000\001\000\000\002\002D\001\000;' >'orchard/a pear.gif'
press 'see @pear'
shows 'orchard/a pear.gif'
# shellcheck disable=SC2016 # a skill, not a variable
press '\t@not\t$pr'
shows 'How to prune'
press '\t\nSAY Se\nSAY en.\r'
shows Seen.
hides 'esc interrupts'
for sent in image/gif "$PWD/notes.txt" pruning/SKILL.md; do has "$sent" "$MODEL/last.json"; done

begin 'the commands that show something'
press '/help\r'
shows '/resume [ID]'
press '/version\r'
shows "$(termlings version)"
press '/status\r'
shows 'Last turn: completed'
press '/sandbox\r'
shows 'The types are auto'
press '/stauts\r'
shows 'did you mean /status?'

begin '/model and the modes'
press '/model\r'
shows 'Choose a model'
press '\r'
shows 'How much should'
press 'high\r'
shows 'openai-compatible/large high ·'
press '\033[Z'
shows '· plan'
press '\033[Z'
shows '· default'
press '/mode full_control\r'
shows 'full control · no sandbox'
press '/mode default\r'
shows '· default'

begin '/fork goes on in a copy, /new starts afresh, and /resume goes back'
press '/fork\r'
shows Forked
answers 'SAY In the\nSAY fork.' thefork.
asked 'history.*' && has 'first in line' out
same "$(sessions)" 2
press '/new\r'
shows 'show details'
answers 'SAY A new\nSAY page.' newpage.
asked 'history.*' && lacks 'first in line' out
press '/resume\r'
shows 'Resume a session'
press '\r'
shows Resumed
shows thefork.

begin '/compact'
press '/compact keep the pears\r'
shows 'Compacted the context'
has 'keep the pears' "$MODEL/last.json"
hides 'esc interrupts'

begin 'after a crash of the agent, the session goes on'
child_of() { ps -A -o pid= -o ppid= | awk -v parent="$1" '$2 == parent { print $1; exit }'; }
kill -KILL "$(child_of "$(child_of "$(cat "$SCRATCH/pid")")")" # below its supervisor
shows 'starts it again'
answers 'SAY Still\nSAY here.' Stillhere.
has 'Still' "$(grep -rl 'In the' "$HOME/.local/state/termlings/sessions")"
press '/exit\r'
ends 0
same "$(sessions)" 3

begin 'what was sent is there in the next run, and a model can be deleted'
terminal termlings console
shows openai-compatible/large
press '\033[A\033[A'
shows '› SAY Still'
press '\003/model del\r'
shows 'Delete a model'
press '\r'
shows 'no model ·'
lacks made-up-key "$config/credentials.json"

begin 'a request made with no model is answered once there is one'
press 'SAY Worth\nSAY waiting.\r'
shows 'Connect a model'
press 'compatible\r'
shows 'Address of'
press "$url\r"
shows 'API key for'
press '\r'
shows 'Which model?'
press 'unlisted\r'
shows Worthwaiting.
shows openai-compatible/unlisted
press '\004'
ends 0
test ! -e "$MODEL/rejected"
