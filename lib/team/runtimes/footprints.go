package runtimes

import "strings"

// These lists hold for every workspace, whatever its agents run on.

// GrantingFiles returns patterns of the project's files that give some runtime commands,
// servers or permissions. A name may have a *, and /** ends a whole tree. Trees come first,
// since a file in one may have any name.
func GrantingFiles() []string {
	return strings.Fields(`
		.claude/hooks/** .codex/hooks/** .codex/rules/** .gemini/hooks/** .gemini/policies/** .pi/extensions/**
		.opencode/plugin/** .opencode/plugins/** .opencode/tool/** .opencode/tools/**
		.mcp.json .claude/settings*.json .codex/*.toml .codex/*.json .gemini/settings.json .pi/settings.json .pi/mcp.json
		.opencode/opencode.json .opencode/opencode.jsonc opencode.json opencode.jsonc`)
}

// ReservedVariables returns patterns of those that belong to a runtime or a model, and to no app.
func ReservedVariables() []string {
	return strings.Fields("ANTHROPIC_* CLAUDE_* CODEX_* OPENAI_* OPENROUTER_* DEEPSEEK_* OLLAMA_* " +
		"XIAOMI_API_KEY MIMO_API_KEY VOLCENGINE_API_KEY ARK_API_KEY")
}

// CertificateVariables returns those that name a file of certificates which some runtime trusts.
func CertificateVariables() []string {
	return []string{"NODE_EXTRA_CA_CERTS", "CODEX_CA_CERTIFICATE", "SSL_CERT_FILE"}
}
