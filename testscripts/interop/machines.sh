#!/bin/sh
# Agents on a machine that shares no file and no network with this one, but for a cable.
# shellcheck disable=SC2016 # commands in single quotes are for another shell
OWN_NETWORK=1
. "$(dirname "$0")/lib.sh"
needs ssh sshd ssh-keygen nsenter bwrap

start_runtimes
export ANTHROPIC_AUTH_TOKEN=key-that-stays-here TERMLINGS_RECOVERY_PACE=0.1
agent ada
agent bob
land_settings '{"check": "test ! -e broken"}'

# The other machine has the system's programs, and copies of termlings and the runtimes.
there=$SCRATCH/there
mkdir -p "$there/home/.local/bin" "$there/home/.ssh" "$there/etc" "$there/tmp"
cp -R "$(termlings --exec-path)" "$there/home/.local/termlings"
ln -s ../termlings/termlings "$there/home/.local/bin/termlings"
cp -L "$(command -v claude)" "$(command -v puppet)" "$there/home/.local/bin"
echo 'builder:x:1000:1000::/home/builder:/bin/bash' >"$there/etc/passwd"
echo 'builder:x:1000:' >"$there/etc/group"
ssh-keygen -q -t ed25519 -N '' -f "$there/home/host-key"
ssh-keygen -q -t ed25519 -N '' -f "$HOME/key"
cp "$HOME/key.pub" "$there/home/.ssh/authorized_keys"
echo "10.7.0.2 $(cat "$there/home/host-key.pub")" >"$HOME/known"
lines 'Host build-1' 'HostName 10.7.0.2' 'HostKeyAlias 10.7.0.2' 'Port 2222' 'User builder' 'ConnectTimeout 2' \
	"IdentityFile $HOME/key" "UserKnownHostsFile $HOME/known" >"$HOME/ssh-config"
background unshare --net sh -ec 'ip link set lo up; touch "$1/tmp/made"; until ip address add 10.7.0.2/24 dev there 2>/dev/null; do sleep 0.05; done
	ip link set there up
	exec bwrap --unshare-user --uid 1000 --gid 1000 --die-with-parent --ro-bind /usr /usr --symlink usr/bin /bin --symlink usr/lib /lib \
		--symlink usr/lib64 /lib64 --bind /proc /proc --dev /dev --bind "$1/etc" /etc --bind "$1/tmp" /tmp --bind "$1/home" /home/builder \
		"$2" -D -f /dev/null -E /tmp/sshd.log -p 2222 -h /home/builder/host-key -o StrictModes=no -o PidFile=/tmp/sshd.pid' \
	sh "$there" "$(command -v sshd)"
machine=$!
eventually test -e "$there/tmp/made"
ip link add here type veth peer name there netns "$machine"
ip address add 10.7.0.1/24 dev here
ip link set here up
over_ssh="ssh -F $HOME/ssh-config build-1"
# shellcheck disable=SC2086 # the words of a command
eventually $over_ssh true
# shellcheck disable=SC2086
exits 1 $over_ssh test -e "$PWD"
inside_it="nsenter --target $(cat "$there/tmp/sshd.pid") --user --mount --net --root --wd --preserve-credentials env -i HOME=/home/builder PATH=/usr/bin"

# runs_there ARGUMENTS succeeds if a process there has those arguments.
runs_there() { ps -A -o args >"$SCRATCH/running" && grep -qxF -- "$1" "$SCRATCH/running"; }
is_offline() { status_is "$1" state offline && termlings presence "$1" | grep -qF "$2"; }

# across_a_cut SLUG REASON CUT MEND has an agent take a task and land it, with its link cut in mid-turn.
across_a_cut() {
	task=$(termlings task create "Work of $1" --assign "$1" --json | jget id)
	termlings presence wait "$1" --until idle --timeout 60 >/dev/null
	conversation=$(jget conversation ".termlings/store/launchers/$1.json" 2>/dev/null || true)
	termlings message "$1" "RUN termlings task claim $task; echo $1 >$1; git add $1; git commit -qm $1; test -e draft || { echo draft >draft; sleep 100.$$; }" >/dev/null
	eventually runs_there "sleep 100.$$"
	$3
	eventually is_offline "$1" "$2"
	eventually not runs_there "sleep 100.$$"
	termlings message "$1" "RUN cat draft && rm draft && termlings land && termlings task status $task completed" >/dev/null
	$4
	eventually status_is "$1" online true
	settled "$1"
	same "$(termlings task show "$task" --json | jget status)" completed
	same "$(git log -1 --format=%s main) $(cat "$1")" "$1 $1"
	same "$(jget conversation ".termlings/store/launchers/$1.json" 2>/dev/null || true)" "$conversation"
}

begin 'doctor finds the machine over ssh'
echo "{\"default\": {\"runtime\": \"claude\"}, \"env\": {\"PUPPET_LOG\": \"/tmp/puppet.log\"}, \"agents\": {\"ada\": {\"on\": \"$over_ssh\"}}}" >.termlings/spawn.json
termlings doctor >out || true
has 'it runs claude under bwrap' out

begin "Claude Code there has the user's skills and instructions, and not the key"
mkdir -p "$HOME/.claude/skills/pruning"
lines --- 'name: pruning' 'description: How to prune quinces' --- 'Cut.' >"$HOME/.claude/skills/pruning/SKILL.md"
echo 'Always mention medlars.' >"$HOME/.claude/CLAUDE.md"
termlings spawn ada
tell ada 'RUN id -u; env | grep ANTHROPIC; termlings message human:default hello'
has 1000 "$MODEL/claude.results"
has termlings-stand-in- "$MODEL/claude.results"
lacks key-that-stays-here "$MODEL/claude.results"
grep -rqF 'How to prune quinces' "$MODEL"
grep -rqF medlars "$MODEL"
exits 1 grep -rqF key-that-stays-here "$there"
termlings conversation ada >out
has hello out

begin 'it takes a task and lands it, though the cable is pulled meanwhile'
across_a_cut ada 'no link through' 'ip link set here down' 'ip link set here up'
[ "$(termlings usage ada --json | jget 0.outputTokens)" -gt 0 ]

begin 'a person attaches to it'
terminal termlings attach ada
press 'RUN termlings message human:default typed-by-hand'
shows typed-by-hand
press '\r'
has_typed() { termlings conversation ada | grep -q typed-by-hand; }
eventually has_typed
press '\035'
ends 0
termlings stop ada

begin 'a stand-in agent does the same through nsenter, which enters a container as docker exec does'
cat >"$SCRATCH/enter" <<-END
	#!/bin/sh
	test ! -e "$SCRATCH/down" || { echo 'the container is paused' >&2; exit 1; }
	echo \$\$ >"$SCRATCH/entered"
	exec $inside_it "\$@"
END
chmod +x "$SCRATCH/enter"
cut_entry() { touch "$SCRATCH/down" && kill -9 "$(cat "$SCRATCH/entered")"; }
termlings spawn bob --on "$SCRATCH/enter" -- puppet
across_a_cut bob 'the container is paused' cut_entry "rm $SCRATCH/down"
