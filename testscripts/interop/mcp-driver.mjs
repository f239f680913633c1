// The client that the MCP conformance suite runs. Every message comes from
// "termlings mcp"; this only chooses the calls that a scenario expects.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, writeFileSync } from 'node:fs';

// It is also the browser, in which the user agrees at once.
if (process.argv[2] === 'browse') {
	await fetch(process.argv[3]);
	process.exit(0);
}
const context = JSON.parse(process.env.MCP_CONFORMANCE_CONTEXT ?? '{}');
const settings = mkdtempSync(`${process.cwd()}/settings.`);
const oauth = { clientId: context.client_id, clientSecret: context.client_secret, clientMetadataUrl: 'https://conformance-test.local/client-metadata.json' };
writeFileSync(`${settings}/servers.json`, JSON.stringify({ mcpServers: { suite: { url: process.argv.at(-1), oauth } } }));
const env = { ...process.env, XDG_CONFIG_HOME: settings, BROWSER: `node ${process.argv[1]} browse` };
const mcp = (action, ...args) =>
	JSON.parse(execFileSync('termlings', ['mcp', action, 'suite', ...args, '--config', `${settings}/servers.json`, '--login', '--json'], { env, stdio: ['ignore', 'pipe', 'inherit'] }));
const { tools } = mcp('list')[0];

function argumentsOf(name) {
	if (name === 'add_numbers') return { a: 2, b: 3 };
	if (name === 'json_schema_echo') return { schema: tools.find((tool) => tool.name !== name).inputSchema };
	return {};
}

const wanted = context.toolCalls;
const listOnly = process.env.MCP_CONFORMANCE_SCENARIO === 'json-schema-ref-no-deref';
const echo = tools.filter(({ name }) => name === 'json_schema_echo');
for (const call of wanted ?? (listOnly ? [] : echo.length ? echo : tools)) {
	mcp('call', call.name, JSON.stringify(call.arguments ?? argumentsOf(call.name)), '--accept-defaults');
}
if (process.env.MCP_CONFORMANCE_SCENARIO === 'http-standard-headers') {
	for (const { uri } of mcp('resources')) if (uri) mcp('read', uri);
	for (const { name } of mcp('prompts')) mcp('prompt', name);
}
