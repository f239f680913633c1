#!/bin/sh
# With Bedrock or Vertex AI, spawn says what to grant, and then the runtime's signed call gets through.
OWN_HOSTS=1
. "$(dirname "$0")/lib.sh"
needs claude codex openssl
needs_sandbox bwrap landlock
repository ada bob cy

names='bedrock-runtime.eu-west-1.amazonaws.com bedrock.eu-west-1.amazonaws.com bedrock-mantle.eu-west-1.api.aws'
names="$names oauth2.googleapis.com europe-west1-aiplatform.googleapis.com"
make_hosts "$PUBLIC $names"
certify() { openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 "$@" 2>/dev/null; }
certify -subj /CN=authority -keyout "$SCRATCH/ca.key" -out "$HOME/ca.pem"
certify -subj /CN=cloud -CA "$HOME/ca.pem" -CAkey "$SCRATCH/ca.key" -keyout "$SCRATCH/key.pem" -out "$SCRATCH/cert.pem" \
	-addext basicConstraints=CA:FALSE -addext "subjectAltName=DNS:$(echo "$names" | sed 's/ /,DNS:/g')"
export NODE_EXTRA_CA_CERTS="$HOME/ca.pem" SSL_CERT_FILE="$HOME/ca.pem" CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1

# It logs each call, gives out a token, and plays no model.
cat >"$SCRATCH/cloud.js" <<'EOF'
const fs = require('fs'), [dir, address] = process.argv.slice(2)
require('https').createServer({key: fs.readFileSync(dir + '/key.pem'), cert: fs.readFileSync(dir + '/cert.pem')}, (request, response) => {
	fs.appendFileSync(dir + '/calls', `${request.method} ${request.headers.host} ${request.headers.authorization}\n`)
	response.writeHead(request.url == '/token' ? 200 : 400, {'content-type': 'application/json'})
	response.end('{"access_token": "made-up-google", "token_type": "Bearer", "expires_in": 3600}')
}).listen(443, address, () => fs.writeFileSync(dir + '/calls', 'listening\n'))
EOF
background node "$SCRATCH/cloud.js" "$SCRATCH" "$PUBLIC"
eventually test -s "$SCRATCH/calls"

# calls SLUG RUNTIME CALL does as spawn says, and waits for the call.
calls() {
	termlings spawn --dry-run --agent "$1" -- "$2" >out 2>err
	grep '^ *termlings allow ' err >"$SCRATCH/grants"
	sh -e "$SCRATCH/grants" >out
	termlings spawn --agent "$1" -- "$2" >out 2>err
	lacks warning err
	settled "$1"
	termlings message "$1" hello >out
	eventually grep -qF "$3" "$SCRATCH/calls"
	termlings stop --all >out
}

begin 'Claude Code on Bedrock, with a profile'
mkdir "$HOME/.aws"
lines '[profile work]' 'region = eu-west-1' >"$HOME/.aws/config"
lines '[work]' 'aws_access_key_id = MADEUP' 'aws_secret_access_key = made-up' >"$HOME/.aws/credentials"
export CLAUDE_CODE_USE_BEDROCK=1 AWS_PROFILE=work AWS_REGION=eu-west-1
calls ada claude 'POST bedrock-runtime.eu-west-1.amazonaws.com AWS4-HMAC-SHA256 Credential=MADEUP/'
unset CLAUDE_CODE_USE_BEDROCK AWS_PROFILE

begin 'Codex on Bedrock, with a key'
mkdir "$HOME/.codex"
lines 'model_provider = "amazon-bedrock"' 'check_for_update_on_startup = false' >"$HOME/.codex/config.toml"
export AWS_BEARER_TOKEN_BEDROCK=made-up-bedrock
calls bob codex 'POST bedrock-mantle.eu-west-1.api.aws Bearer made-up-bedrock'

begin 'Claude Code on Vertex AI'
mkdir -p "$HOME/.config/gcloud"
echo '{"type": "authorized_user", "client_id": "a", "client_secret": "made-up", "refresh_token": "made-up"}' >"$HOME/.config/gcloud/application_default_credentials.json"
export CLAUDE_CODE_USE_VERTEX=1 CLOUD_ML_REGION=europe-west1 ANTHROPIC_VERTEX_PROJECT_ID=made-up
calls cy claude 'POST europe-west1-aiplatform.googleapis.com Bearer made-up-google'

begin 'the operator was asked about no host'
termlings request list --json >out
same "$(jget '*.question' out || true)" ''
