#!/bin/sh
# The authorization scenarios of the official MCP conformance suite, without its extensions.
set -eu
. "$(dirname "$0")/lib.sh"

needs conformance
passes() {
	version=$1
	shift
	for scenario; do
		begin "$scenario, $version"
		conformance client --command "node $SOURCE/testscripts/interop/mcp-driver.mjs" --scenario "auth/$scenario" --spec-version "$version" >out 2>&1
		grep -E '^Passed: ([1-9][0-9]*)/\1, 0 failed, 0 warnings' out
	done
}

passes 2025-03-26 2025-03-26-oauth-metadata-backcompat 2025-03-26-oauth-endpoint-fallback
for revision in 2025-11-25 2026-07-28; do
	passes $revision metadata-default metadata-var1 metadata-var2 metadata-var3 basic-cimd pre-registration \
		scope-from-www-authenticate scope-from-scopes-supported scope-omitted-when-undefined scope-step-up scope-retry-limit \
		token-endpoint-auth-basic token-endpoint-auth-post token-endpoint-auth-none
done
passes 2026-07-28 resource-mismatch offline-access-scope offline-access-not-supported authorization-server-migration \
	iss-supported iss-not-advertised iss-supported-missing iss-wrong-issuer iss-unexpected iss-normalized metadata-issuer-mismatch
