# shellcheck shell=sh
# Sourced by every interop script, in place of ../lib.sh. It starts the script
# again with a clean environment in a network namespace that has only loopback,
# and puts the programs from install.sh on PATH.
#
# Run one script with "make interop ONLY=NAME".
set -eu

if [ -z "${INTEROP_CACHE:-}" ]; then
	PATH=$PATH:/usr/sbin:/sbin
	for program in unshare ip node; do
		command -v "$program" >/dev/null || { echo "needs $program"; exit 77; }
	done
	cache=${TERMLINGS_INTEROP_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/termlings-interop}
	set -- env -i INTEROP_CACHE="$cache" PATH="$cache/bin:$cache/node_modules/.bin:$PATH" TERM=xterm-256color SHELL=/bin/bash \
		FIXTURES="${FIXTURES:-}" KEEP="${KEEP:-}" PATIENCE="${PATIENCE:-}" TERMLINGS_TEST_BIN="${TERMLINGS_TEST_BIN:-}" \
		sh "$0" "$@"
	loopback='ip link set lo up && exec "$@"'
	# A script that sets OWN_HOSTS also gets addresses and names of its own; see make_hosts.
	# shellcheck disable=SC2016 # for the inner shell
	[ -z "${OWN_HOSTS:-}" ] || loopback='set -e
		ip link set lo up
		for address in 198.20.0.1 10.9.0.1 169.254.9.1; do ip address add $address/32 dev lo; done
		ip route add local 198.20.0.0/24 dev lo
		echo 0 >/proc/sys/net/ipv4/ip_unprivileged_port_start
		files=$(mktemp -d)
		mount -t tmpfs own-hosts "$files"
		for name in hosts resolv.conf; do
			touch "$files/$name"
			mount --bind "$files/$name" /etc/$name
		done
		umount "$files"
		rmdir "$files"
		exec "$@"'
	[ "$(id -u)" -ne 0 ] || exec unshare --net --mount sh -c "$loopback" sh "$@"
	# A script that sets OWN_NETWORK stays root there, to make more namespaces.
	[ -z "${OWN_NETWORK:-}" ] || exec unshare --map-root-user --net --mount sh -c "$loopback" sh "$@"
	# Anyone else is root only while bringing up loopback.
	exec unshare --map-root-user --net --mount sh -c "$loopback" sh unshare --map-user="$(id -u)" --map-group="$(id -g)" "$@"
fi

# Codex refuses to put its helper programs in a HOME under /tmp.
TMPDIR=/var/tmp
# shellcheck source=../lib.sh
. "$(dirname "$0")/../lib.sh"

# start_model starts the stand-in for both vendors' models at $MODEL_URL.
# It logs to the folder $MODEL; see standin/runtime-model.
start_model() {
	MODEL=$SCRATCH/model
	background runtime-model "$MODEL"
	eventually test -s "$MODEL/url"
	MODEL_URL=$(cat "$MODEL/url")
}

# make_hosts LINE... writes this namespace's /etc/hosts. Other names are asked of a server
# that never answers, and logs to $QUESTIONS. Every address here is the namespace's own:
# $PUBLIC looks like one on the internet, and 10.9.0.1 and 169.254.9.1 do not.
PUBLIC=198.20.0.2
make_hosts() {
	grep -q '^own-hosts /etc/hosts ' /proc/mounts || fail 'set OWN_HOSTS=1 before lib.sh is read'
	lines '127.0.0.1 localhost' "$@" >/etc/hosts
	lines "nameserver $PUBLIC" 'options timeout:1 attempts:1' >/etc/resolv.conf
	QUESTIONS=$SCRATCH/questions
	background attempt receive "$PUBLIC:53" "$QUESTIONS"
	eventually test -s "$QUESTIONS"
}

# configure_claude makes Claude Code start in this folder with no dialog and use the stand-in.
configure_claude() {
	needs claude
	export ANTHROPIC_BASE_URL="$MODEL_URL" ANTHROPIC_AUTH_TOKEN=made-up \
		CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1 DISABLE_TELEMETRY=1 DISABLE_ERROR_REPORTING=1 DISABLE_AUTOUPDATER=1
	cat >"$HOME/.claude.json" <<-END
		{"hasCompletedOnboarding": true, "projects": {"$PWD": {"hasTrustDialogAccepted": true}}}
	END
	# Otherwise a model would judge these commands, which the stand-in cannot do.
	mkdir -p "$HOME/.claude"
	echo '{"permissions": {"allow": ["Bash(termlings:*)"]}}' >"$HOME/.claude/settings.json"
}

# configure_codex does the same for Codex.
configure_codex() {
	needs codex
	export STANDIN_KEY=made-up
	mkdir -p "$HOME/.codex"
	cat >"$HOME/.codex/config.toml" <<-END
		model = "standin"
		model_provider = "standin"
		check_for_update_on_startup = false
		analytics.enabled = false
		feedback.enabled = false
		features = { plugins = false, apps = false, daemon_updates = false }
		[model_providers.standin]
		name = "standin"
		base_url = "$MODEL_URL/v1"
		env_key = "STANDIN_KEY"
		wire_api = "responses"
		[projects."$PWD"]
		trust_level = "trusted"
	END
}

# start_runtimes makes this folder a workspace in which both runtimes can start,
# each agent in a checkout of its own.
start_runtimes() {
	mkdir -p .termlings/agents
	# shellcheck disable=SC2119 # the scripts add their agents
	repository
	start_model
	configure_claude
	configure_codex
}

# start_builtin_model adds the stand-in for our own runtime, which logs to $MODEL too.
start_builtin_model() {
	rm "$MODEL/url"
	serve_model
}

# again_as_user repeats the script as an ordinary user, if this is root. What that
# user needs may be where they cannot go, so it is mounted for them.
again_as_user() {
	[ "$(id -u)" -eq 0 ] || return 0
	begin 'all of that as an ordinary user'
	termlings stop --all
	mkdir "$SCRATCH/source" "$SCRATCH/cache" "$SCRATCH/installed"
	chmod a+rx "$SCRATCH"
	cd /
	# shellcheck disable=SC2016 # for the inner shell
	unshare --mount sh -ec 'mount --bind "$2" "$1/source"
		mount --bind "$3" "$1/cache"
		mount --bind "$4" "$1/installed"
		exec attempt as "$6" env -i PATH="/usr/local/bin:/usr/bin:/bin:$7" TERMLINGS_INTEROP_CACHE="$1/cache" \
			TERMLINGS_TEST_BIN="$1/installed/bin" sh "$1/source/testscripts/interop/$5"' \
		sh "$SCRATCH" "$SOURCE" "$INTEROP_CACHE" "$(termlings --exec-path)/../.." "$(basename "$0")" \
		"${ORDINARY_USER:-54321}" "$(go env GOROOT)/bin"
}

# settled SLUG waits until the agent has no mail waiting and its turn is over.
settled() {
	termlings presence wait "$1" --until idle --timeout "${PATIENCE:-60}s" >/dev/null || { termlings attach --print "$1"; exit 1; }
}

# tell SLUG TEXT sends a message and waits until the agent has dealt with it.
tell() {
	printf '%s\n' "$2" | termlings message "$1" - >/dev/null
	settled "$1"
}

# once TEXT FILE checks that exactly one line holds the text.
once() { same "$(count "$1" "$2") of '$1'" "1 of '$1'"; }

# on_screen SLUG TEXT succeeds if the text is on the agent's screen.
on_screen() { termlings attach --print "$1" >"$SCRATCH/screen" && grep -qF -- "$2" "$SCRATCH/screen"; }

# covers FILE [FILTER] checks that "out" has the JSON in FILE, once a jq filter has
# taken from both what varies. Our objects may have more keys.
covers() {
	jq -en --slurpfile got out --slurpfile wanted "$1" 'def steady: '"${2:-.}"';
		def covers($want): . as $got |
			if type != ($want | type) then false
			elif type == "object" then all($want | keys[]; . as $key | $got | has($key) and (.[$key] | covers($want[$key])))
			elif type == "array" then length == ($want | length) and all(keys[]; . as $i | $got[$i] | covers($want[$i]))
			else . == $want end;
		$got | map(steady) | covers($wanted | map(steady))' >/dev/null || fail "the answer differs from $1"
}

# start_site makes this folder a workspace with the agents ada and bob, and serves
# the pages of standin/site at $SITE. Forms that are sent go to the file $FORMS.
start_site() {
	needs chromium
	export TERMLINGS_BROWSER=chromium
	agent ada
	agent bob
	background site "$SCRATCH/site"
	eventually test -s "$SCRATCH/site/url"
	# shellcheck disable=SC2034 # for the scripts
	SITE=$(cat "$SCRATCH/site/url") FORMS=$SCRATCH/site/forms
	trap finish_browsing EXIT
}

# The browser writes its profile as it ends, so that must come before the tidying.
finish_browsing() {
	ended=$?
	set +e
	termlings browser stop >/dev/null
	(exit "$ended")
	finish
}

# ref NAME [SNAPSHOT] prints the ref of the control with that name.
ref() { sed -n "s/^ *\(r[0-9]*\) [a-z]* \"$1\".*/\1/p" "${2:-tree}" | grep . || fail "no control is named $1"; }

# descendants PID prints the id of each process below that one.
descendants() {
	for child in $(ps -o pid= --ppid "$1"); do
		echo "$child"
		descendants "$child"
	done
}
