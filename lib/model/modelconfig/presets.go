package modelconfig

import (
	"slices"
	"strings"
)

// A Wire is the protocol that an endpoint speaks.
type Wire string

const (
	Chat      Wire = "chat"      // OpenAI's Chat Completions
	Responses Wire = "responses" // OpenAI's Responses
	Anthropic Wire = "anthropic" // Anthropic's Messages
	Gemini    Wire = "gemini"    // Google's generateContent
)

// A Preset is what is known of a provider without any config.
type Preset struct {
	Name         string // as in PROVIDER/NAME
	Title        string
	Wire         Wire
	BaseURL      string   // empty if the user has to give it
	URLVariables []string // the first one that is set replaces BaseURL
	KeyVariables []string
	NeedsKey     bool // at BaseURL; a gateway elsewhere may not
}

// Presets returns the providers, in the order in which to offer them.
func Presets() []Preset {
	words := strings.Fields
	return []Preset{
		{"anthropic", "Anthropic", Anthropic, "https://api.anthropic.com", words("ANTHROPIC_BASE_URL"), words("ANTHROPIC_API_KEY ANTHROPIC_AUTH_TOKEN"), true},
		{"openai", "OpenAI", Responses, "https://api.openai.com/v1", words("OPENAI_BASE_URL"), words("OPENAI_API_KEY"), true},
		{"gemini", "Gemini", Gemini, "https://generativelanguage.googleapis.com", words("GEMINI_BASE_URL GOOGLE_GEMINI_BASE_URL"), words("GEMINI_API_KEY GOOGLE_API_KEY"), true},
		{"openrouter", "OpenRouter", Chat, "https://openrouter.ai/api/v1", words("OPENROUTER_BASE_URL"), words("OPENROUTER_API_KEY"), true},
		{"deepseek", "DeepSeek", Chat, "https://api.deepseek.com/v1", words("DEEPSEEK_BASE_URL"), words("DEEPSEEK_API_KEY"), true},
		{"xiaomi", "Xiaomi MiMo", Chat, "https://api.xiaomimimo.com/v1", words("XIAOMI_BASE_URL"), words("XIAOMI_API_KEY MIMO_API_KEY"), true},
		{"volcengine", "Volcengine", Chat, "https://ark.cn-beijing.volces.com/api/v3", words("VOLCENGINE_BASE_URL"), words("VOLCENGINE_API_KEY ARK_API_KEY"), true},
		{"volcengine-coding-plan", "Volcengine Coding Plan", Chat, "https://ark.cn-beijing.volces.com/api/coding/v3", nil, words("VOLCENGINE_API_KEY ARK_API_KEY"), true},
		{"ollama", "Ollama", Chat, "http://localhost:11434", words("OLLAMA_BASE_URL OLLAMA_HOST"), words("OLLAMA_API_KEY"), false},
		{"openai-compatible", "OpenAI-compatible server", Chat, "", words("OPENAI_BASE_URL"), words("OPENAI_API_KEY"), false},
	}
}

// FindPreset returns the provider with that name.
func FindPreset(name string) (Preset, bool) {
	name = strings.ReplaceAll(strings.ToLower(name), "_", "-")
	if name == "mimo" {
		name = "xiaomi"
	}
	for _, p := range Presets() {
		if p.Name == name {
			return p, true
		}
	}
	return Preset{}, false
}

func presetNames() (names []string) {
	for _, p := range Presets() {
		names = append(names, p.Name)
	}
	return names
}

// KeyVariables returns the names of the variables that may hold a model's key:
// the providers' usual ones, and those that saved models name in a key or header.
func KeyVariables() []string {
	names := []string{handoverVariable}
	for _, p := range Presets() {
		names = append(names, p.KeyVariables...)
	}
	config, _ := Load() // a damaged config is reported by whoever resolves a model
	note := func(name string) string { names = append(names, name); return name }
	for _, entry := range config.Models {
		expand(entry.APIKey, note)
		for _, value := range entry.Headers {
			expand(value, note)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// A family gives cautious limits for the models whose names start with prefix.
// An output of 0 leaves the limit to the service.
type family struct {
	prefix         string
	window, output int
	efforts        string
}

func familyOf(name string) family {
	name = strings.ToLower(name[strings.LastIndex(name, "/")+1:])
	for _, f := range []family{
		{"claude-3-5", 200_000, 8192, ""},
		{"claude", 200_000, 0, "none low medium high xhigh max"},
		{"gpt-4.1", 1_000_000, 0, ""},
		{"gpt-4", 128_000, 0, ""},
		{"gpt-5", 272_000, 0, "none minimal low medium high xhigh max"},
		{"gpt-6", 272_000, 0, "none minimal low medium high xhigh max"},
		{"o3", 200_000, 0, "low medium high"},
		{"o4", 200_000, 0, "low medium high"},
		{"gemini", 1_048_576, 0, "minimal low medium high xhigh"},
		{"deepseek", 128_000, 0, "none low high max"},
	} {
		if strings.HasPrefix(name, f.prefix) {
			return f
		}
	}
	return family{window: 128_000, efforts: allEfforts}
}

const allEfforts = "none minimal low medium high xhigh max"

// WritesPatches reports a model that was trained to edit files with apply_patch.
func (m Model) WritesPatches() bool {
	name := strings.ToLower(m.Name[strings.LastIndex(m.Name, "/")+1:])
	version, isGPT := strings.CutPrefix(name, "gpt-")
	return strings.Contains(name, "codex") || isGPT && (strings.HasPrefix(version, "4.1") || version >= "5" && version[0] <= '9')
}
