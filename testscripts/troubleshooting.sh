#!/bin/sh
# Provokes the symptoms of termlings-troubleshooting(7), and applies its cures.
. "$(dirname "$0")/lib.sh"
page=$SOURCE/man/termlings-troubleshooting.7
for slug in ada bo cy; do agent $slug; done
prints() { "$@" >out 2>&1 || true; grep -qF -- "$symptom" out; }
# symptom TEXT COMMAND... waits until the command prints the words of an entry.
symptom() {
	symptom=$1
	shift
	has ".It Sy $symptom" "$page"
	eventually prints "$@"
}
tell() { termlings message "$@" >/dev/null; }
idle() { termlings presence wait "$1" --timeout 60 >/dev/null; }

begin 'offline, working, blocked and killed'
tell ada 'HOLD done'
symptom 'it is offline' termlings inbox ada
TERMLINGS_RECOVERY_PACE=600 termlings spawn --quiet ada -- puppet 2>/dev/null # so that its crash lasts until it is seen
symptom 'it reports a turn in progress' termlings presence ada
tell ada ASK
symptom 'it is working, and gets its mail when the turn ends' termlings inbox ada
touch 'done'
symptom 'it asks for permission' termlings presence ada
kill -9 "$(session ada launcherPid)"
eventually grep -rq 'is being restarted' .termlings/store # nobody has asked for its state until then
(PATIENCE=0 && symptom 'its launcher was killed' termlings presence ada)
termlings spawn --quiet --respawn --agent ada -- puppet 2>/dev/null
eventually status_is ada state blocked # on the same mail, once it has been restarted
terminal termlings attach ada
shows '>'
press '\r'
idle ada
press '\035'

begin 'a draft, and Ctrl-U'
terminal termlings attach ada
shows '>'
press draft
shows draft
tell ada hello
symptom 'somebody has typed in its terminal' termlings inbox ada
press '\025\035'
idle ada

begin 'a loop, and its end'
echo '{"settings": {"mailTurnLimit": 1}}' >.termlings/workspace.json
for number in 1 2; do as bo tell ada --wait "note $number"; done
eventually test -e .termlings/store/message-queue/ada.paused
as bo tell ada more
symptom 'mail from agents is paused' termlings inbox ada
termlings inbox ada --resume >out
idle ada

begin 'programs that report nothing, take nothing or end'
termlings spawn --quiet bo -- sh -c 'read -r line; exit 3' 2>/dev/null
symptom 'the program does not report its state' termlings presence bo
tell bo bye
termlings spawn --quiet cy -- env PUPPET_DEAF=9 puppet 2>/dev/null
tell cy hello
symptom 'exited with status' termlings presence bo
symptom 'its mail was typed, but' termlings inbox cy
symptom 'no model is connected' termlings spawn builtin --agent bo

begin 'sandboxes'
[ "$(uname)" = Linux ] || exit 0
mkdir "$SCRATCH/bin"
ln -s "$(command -v termlings)" "$(command -v cat)" "$SCRATCH/bin"
no_bwrap() { env PATH="$SCRATCH/bin" TERMLINGS_SPAWN_SANDBOX= "$@"; }
symptom 'no usable sandbox' no_bwrap TERMLINGS_LANDLOCK_ABI=0 termlings spawn bo -- cat
needs git
needs_sandbox landlock bwrap
symptom 'the wall is partial under landlock' no_bwrap termlings spawn bo --allow-host-yolo -- cat
termlings spawn bo --respawn --sandbox-type auto --json >out
has bwrap out
symptom 'Read-only file system' termlings sandbox-exec --type bwrap -- touch /usr/file
symptom 'Permission denied' termlings sandbox-exec --type landlock -- touch /usr/file
git init -q .
git add -f .termlings/store/messages
symptom 'git tracks .termlings/store' termlings spawn bo --respawn
git rm -rfq --cached .termlings/store
symptom 'is not trusted' env TERMLINGS_TRUST= termlings spawn bo
termlings spawn bo --respawn >out 2>&1
lacks partial out
