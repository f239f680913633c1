package acp

import (
	"strconv"
	"strings"

	"termlings/lib/sys/sandbox"
)

// Flags configure our own agent. A tool that starts it takes them too, and
// passes them on.
type Flags struct {
	Model            string   `cli:"model" help:"a saved alias, or PROVIDER/NAME"`
	Effort           string   `cli:"effort" help:"the model's reasoning effort"`
	PermissionMode   string   `cli:"permissionMode" value:"MODE" names:"permission-mode" help:"default, plan or full_control"`
	SandboxType      string   `cli:"sandboxType" value:"TYPE" names:"sandbox-type" help:"auto, bwrap, landlock or seatbelt"`
	ToolProviders    *string  `cli:"toolProviders" value:"NAMES" help:"the sets of tools to offer, with commas"`
	PolicyProviders  *string  `cli:"policyProviders" value:"NAMES" help:"the guards to apply, with commas"`
	MCPConfig        string   `cli:"mcpConfig" value:"FILE" help:"read the MCP servers from this file"`
	ExperimentalLSP  bool     `cli:"experimentalLsp" help:"offer the tools of language servers"`
	SystemPrompt     string   `cli:"systemPrompt" value:"TEXT" help:"add this to the model's instructions"`
	SkillsDirs       []string `cli:"skillsDirs,commas" value:"DIRS" help:"look for skills here first"`
	StoreDir         string   `cli:"storeDir" value:"DIR" help:"keep sessions here"`
	ContextWindow    int      `cli:"contextWindow" min:"0" help:"the model's window, in tokens"`
	CompactWatermark float64  `cli:"compactWatermark" value:"SHARE" min:"0" help:"summarise when this much of the window is used, from 0.5 to 0.9"`
	MaxSteps         int      `cli:"maxSteps" min:"0" help:"end a turn after this many requests to the model"`
	MaxTokens        int      `cli:"maxTokens" min:"0" help:"end a turn once it has used this many tokens"`
	sandbox.Grants
}

// Args returns the command line that gives the acp tool these flags.
func (f Flags) Args() (args []string) {
	add := func(flag, value string) {
		if value != "" {
			args = append(args, "--"+flag+"="+value)
		}
	}
	number := func(flag string, value int) {
		if value != 0 {
			add(flag, strconv.Itoa(value))
		}
	}
	list := func(flag string, value *string) {
		if value != nil {
			args = append(args, "--"+flag+"="+*value)
		}
	}
	add("model", f.Model)
	add("effort", f.Effort)
	add("permission-mode", f.PermissionMode)
	add("sandbox-type", f.SandboxType)
	list("tool-providers", f.ToolProviders)
	list("policy-providers", f.PolicyProviders)
	add("mcp-config", f.MCPConfig)
	if f.ExperimentalLSP {
		add("experimental-lsp", "true")
	}
	add("system-prompt", f.SystemPrompt)
	add("skills-dirs", strings.Join(f.SkillsDirs, ","))
	add("store-dir", f.StoreDir)
	number("context-window", f.ContextWindow)
	if f.CompactWatermark != 0 {
		add("compact-watermark", strconv.FormatFloat(f.CompactWatermark, 'f', -1, 64))
	}
	number("max-steps", f.MaxSteps)
	number("max-tokens", f.MaxTokens)
	return append(args, f.Grants.Args()...)
}
