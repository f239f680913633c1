# shellcheck shell=sh disable=SC2154,SC2034 # run.sh sets origin, programs and example
# The workspace, stand-ins, records and values that examples refer to.

# program NAME LINE puts a script on PATH.
program() {
	lines '#!/bin/sh' "$2" >"$SCRATCH/bin/$1"
	chmod +x "$SCRATCH/bin/$1"
}

mkdir -p "$SCRATCH/bin" "$SCRATCH/puppets"
PATH=$SCRATCH/bin:$PATH
export TERM=xterm-256color TERMLINGS_BROWSER=absent
for runtime in claude codex; do
	ln -s "$(command -v puppet)" "$SCRATCH/puppets/$runtime"
	program $runtime "case \$1 in --version) echo 9.9.9 ;; auth | debug) ;; *) PUPPET_LOG=$runtime.log exec '$SCRATCH/puppets/$runtime' \"\$@\" ;; esac"
done
echo '{"hasCompletedOnboarding": true}' >"$HOME/.claude.json"
PATH=$PATH:$SCRATCH/puppets # so that sandboxes show it
# shellcheck disable=SC2016 # for the stand-ins to expand
{
	program ssh '[ "$1" != -t ] || shift; shift; exec sh -c "$*"'
	if [ "$programs" = real ]; then
		needs jq acpx chromium mcp-server-filesystem
		TERMLINGS_BROWSER=chromium
		program npx 'shift 2; exec mcp-server-filesystem "$@"'
	else
		program jq 'cat >/dev/null'
		program acpx 'exec termlings console --acp "$2" -p "$4"'
		program npx 'exec mcp-server files'
	fi
}
for file in README.md post.md instructions.md key.txt secret.txt password.txt; do echo Words >$file; done
lines 'test:' '	@true' >Makefile
lines '#!/bin/sh' 'exec cat' >bot.sh
chmod +x bot.sh

# need NAME runs the function NAME, once.
need() {
	case " ${provided:-} " in *" $1 "*) return 0 ;; esac
	provided="${provided:-} $1"
	"$1" >/dev/null
}

# service STANDIN starts it at $url.
service() {
	mkdir -p "$SCRATCH/$1"
	background "$1" "$SCRATCH/$1"
	eventually test -s "$SCRATCH/$1/url"
	url=$(cat "$SCRATCH/$1/url")
}

model() {
	serve_model
	url=$(cat "$MODEL/url")
	export OLLAMA_HOST="$url" ANTHROPIC_BASE_URL="$url" ANTHROPIC_API_KEY=made-up
}
ads() {
	service meta-server
	mkdir "$SCRATCH/meta-server/act_42"
	echo '{"name": "Shop", "currency": "EUR", "account_status": 1, "timezone_name": "UTC"}' >"$SCRATCH/meta-server/act_42/account.json"
	lines META_ADS_ACCESS_TOKEN=EAAstandin META_AD_ACCOUNT_ID=42 "META_ADS_BASE_URL=$url" >>.termlings/.env
	termlings ads sync
}
analytics() {
	service analytics-server
	echo UTC >"$SCRATCH/analytics-server/zone"
	echo 1,ann,Direct,/,1 >"$SCRATCH/analytics-server/sessions"
	lines GOOGLE_ANALYTICS_PROPERTY_ID=42 GOOGLE_ANALYTICS_CLIENT_EMAIL=reader@example.invalid "GOOGLE_ANALYTICS_BASE_URL=$url" \
		"GOOGLE_ANALYTICS_OAUTH_BASE_URL=$url" "GOOGLE_ANALYTICS_PRIVATE_KEY='$(cat "$SCRATCH/analytics-server/key.pem")'" >>.termlings/.env
	termlings analytics sync
}
finance() {
	service stripe-server
	lines STRIPE_API_KEY=sk_test_standin "STRIPE_BASE_URL=$url" >>.termlings/.env
	termlings finance sync
}
media() {
	service media-server
	lines GEMINI_API_KEY=made-up "GEMINI_BASE_URL=$url" >>.termlings/.env
	termlings image generate tray --out tray.png
}
pages() {
	service site
	SITE=$url
	trap finish_browsing EXIT
}
in_git() {
	needs git
	git init -q .
	git add README.md
	git commit -q -m Start
	echo More >>README.md
}
mcp_list() {
	mkdir -p "$HOME/.agents"
	echo '{"mcpServers": {"files": {"command": "npx", "args": ["-y", "server", "."]}}}' >"$HOME/.agents/mcp_servers.json"
}
old_sessions() {
	mkdir -p "$HOME/.caelis/sessions"
	echo '{"version": 1, "providers": [{"alias": "old", "provider": "ollama", "model": "qwen3"}]}' >"$HOME/.caelis/caelis_config.json"
}
session_fix() { termlings console -session fix -p hello 2>&1; }
task() {
	task=$(termlings task create 'Water the kale' --json | jget id)
	other=$(termlings task create 'Fill the can' --json | jget id)
}
workflow() { termlings workflow create 'Publish a release' Test --org --json 2>&1 || termlings workflow show org/publish-a-release; }
entry() { termlings cms show blog/first-frost 2>&1 || termlings cms create blog 'First frost'; }
contact() { termlings crm show org/acme 2>&1 || termlings crm create org Acme; }
running() {
	termlings spawn --quiet "$1" 2>/dev/null
	termlings presence wait "$1" --timeout 60 >/dev/null
}

# unlanded gives the developer a checkout with a commit in it.
unlanded() {
	need in_git
	git add -A
	git commit -qm project
	cloned developer
	commits developer feature
}

# fill PLACEHOLDER VALUE gives the example a real value.
fill() {
	case $example in *"$1"*) example=${example%%"$1"*}$2$(example=${example#*"$1"} && fill "$1" "$2" && printf %s "$example") ;; esac
}

# prepare readies the workspace for $example, and fills in its placeholders.
# It sets actor to the agent that runs it, or to nothing for the operator.
prepare() {
	case $origin in
	context/managing) fill SLUG qa && actor=pm ;;
	context/*) fill SLUG support && actor=developer ;;
	*) actor='' ;;
	esac
	fill MODEL large
	fill COMMAND task
	fill /srv/shop "$PWD"
	case $example in *git\ *) need in_git ;; esac
	case $example in *console* | *spawn\ builtin* | *acp* | *termlings\ sessions* | *'"defaultModel"'* | *'"kind"'* | *termlings\ eval*) need model ;; esac
	case $origin:$example in
	*sandbox-exec* | *termlings\ doctor* | *-troubleshooting.7:* | context/managing:*spawn*) needs_sandbox auto ;;
	*:ps\ *) needs ps ;;
	*:termlings\ help\ soul*) needs man ;;
	esac
	case $example in
	'termlings land list' | 'termlings checkout list') need in_git ;;
	'termlings ads '* | 'termlings analytics '* | 'termlings finance '*) need "$(echo "$example" | cut -d ' ' -f 2)" ;;
	'termlings image '* | 'termlings video '*) need media ;;
	'termlings mcp '*) need mcp_list ;;
	'termlings sessions import '*) need old_sessions ;;
	'termlings sessions export fix'*) need session_fix ;;
	'termlings land '*ID\ *) need unlanded && land_settings '{"review": "owner"}' && fill ' ID' " $(termlings land developer --no-wait --json | jget id)" ;;
	'termlings land --task'*) need task && need unlanded && land_settings '{}' && fill ' ID' " $task" && actor=developer ;;
	'termlings land '*--dry-run) need unlanded && commits developer trial ;; # an earlier example may have landed the rest
	'termlings checkout remove lead') termlings stop --all >/dev/null && within lead 'git clean -fdq' ;; # a puppet's log
	'termlings land '* | 'termlings checkout '*) need unlanded && within developer 'git commit -q --allow-empty -m more' ;;
	'termlings activity '*) need task ;;
	'termlings run - '*) echo 'Make the tests pass' >goal.md ;;
	'termlings task wait '*) need task && fill ' ID' " $task" && fill OTHER "$other" && termlings task status "$other" completed >/dev/null && termlings task status "$task" completed >/dev/null ;;
	'termlings task '*) need task && fill ' ID' " $task" && fill OTHER "$other" ;;
	'termlings calendar edit '*) fill ID "$(termlings calendar create pm Review +1h --for 1h --json | jget id)" ;;
	'termlings request answer ID <'*) fill ID "$(as pm termlings request env SHOP_KEY --json | jget id)" ;;
	'termlings request answer '*) fill ID "$(as pm termlings request confirm Now? --json | jget id)" ;;
	'termlings workflow step '*org/*) termlings workflow start org/publish-a-release --agent pm >/dev/null && actor=pm ;;
	'termlings workflow '*REF*) need workflow && fill REF org/publish-a-release ;;
	'termlings brand init '*) rm -f .termlings/brand/brand.json ;;
	'termlings brand '*) [ -f .termlings/brand/brand.json ] || termlings brand init >/dev/null ;;
	'termlings cms body '*) need entry ;;
	'termlings crm note '*) need contact ;;
	'termlings design '*) fill NAME launch && fill ID starter ;;
	'termlings browser '*) browse ;;
	'termlings attach '*developer | *'developer --wait'* | *'wait developer'*) running developer ;;
	*--respawn*) termlings spawn --quiet --new developer 2>/dev/null && running developer ;; # a puppet keeps no transcript of a turn
	'termlings attach lead') running lead ;;
	'termlings attach pm' | *'upervise --serve'*) running pm ;;
	'termlings spawn '*--inline | 'termlings spawn --agent '*) termlings stop --all >/dev/null ;;
	'termlings message') example='termlings message --help' ;; # the command's name, in a sentence
	'git rm '*) git add -f .termlings/store/messages ;;
	esac
}

# browse points a browser's example at the stand-in's pages.
browse() {
	SITE=${SITE:-http://localhost:1}
	[ "$programs" != real ] || need pages
	fill localhost:3000 "$SITE"
	fill https://example.com "$SITE/login"
	fill URL "$SITE/login"
	fill site=example.com "site=$SITE"
	fill '#password' '[type=password]'
	case $programs:$origin:$example in
	*patterns\ execute*) termlings browser patterns save links --navigate '{site}/login' --wait-ms 0 >/dev/null ;;
	real:man/*) ;; # which goes through the login page step by step
	real:*:*' click '* | real:*:*' type '*)
		as "$actor" termlings browser navigate "$SITE/login" >/dev/null
		as "$actor" termlings browser snapshot --tree >tree
		fill ' r4' " $(ref Enter)"
		fill ' r3 ' " $(ref User) "
		;;
	esac
}

case $origin in
README | */termlings.7) need in_git && git add bot.sh Makefile && git commit -qm Code ;; # they start with init, in a project with code
*-init.1 | help/init) ;;
*) termlings init --yes >/dev/null ;;
esac
