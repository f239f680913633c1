// Package modelconfig owns the user's settings for the runtime: saved models, their
// keys and the defaults. It turns a model's name into all that is needed to
// call it, and does no networking itself. Only Update, Save, Delete and SaveKey
// write the settings.
package modelconfig

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"termlings/lib/sys/diag"
	"termlings/lib/sys/disk"
	"termlings/lib/sys/environ"
	"termlings/lib/sys/jsonx"
	"termlings/lib/sys/sandbox"
	"termlings/lib/sys/xdg"
)

const version = 1

// Config is the content of config.json, with each ${NAME} as it is written.
type Config struct {
	Version        int              `json:"version"`
	DefaultModel   string           `json:"defaultModel,omitempty"`
	DefaultEffort  string           `json:"defaultEffort,omitempty"`
	PermissionMode string           `json:"permissionMode,omitempty"`
	SandboxType    string           `json:"sandboxType,omitempty"`
	Sandbox        sandbox.Settings `json:"sandbox,omitzero"`
	Models         []Entry          `json:"models"`
	Prices         map[string]Price `json:"prices,omitempty"`
	Unknown        jsonx.Object     `json:",unknown"`
}

// An Entry is a saved model. What it leaves out comes from the provider's preset.
type Entry struct {
	Alias          string            `json:"alias"`
	Provider       string            `json:"provider"`
	Name           string            `json:"model"`
	Wire           Wire              `json:"wire,omitempty"`
	BaseURL        string            `json:"baseUrl,omitempty"`
	APIKey         string            `json:"apiKey,omitempty"` // meant for ${NAME}; see SaveKey
	APIVersion     string            `json:"apiVersion,omitempty"`
	Headers        map[string]string `json:"headers,omitempty"`
	Body           jsonx.Object      `json:"body,omitempty"` // members to set in each request
	ContextWindow  int               `json:"contextWindow,omitempty"`
	MaxOutput      int               `json:"maxOutput,omitempty"`
	Efforts        []string          `json:"efforts,omitempty"`
	Effort         string            `json:"effort,omitempty"`
	IdleSeconds    int               `json:"idleSeconds,omitempty"`
	ThinkingBudget int               `json:"thinkingBudget,omitempty"` // for models that take tokens, not an effort
	Unknown        jsonx.Object      `json:",unknown"`

	unsaved bool // made from a name alone
}

// ConfigPath returns the path of config.json.
func ConfigPath() string { return filepath.Join(xdg.Config(), "config.json") }

// Load reads the user's config. Without a file it is empty.
func Load() (Config, error) {
	var config Config
	if err := read(ConfigPath(), &config, &config.Version); err != nil {
		return Config{}, err
	}
	return config, nil
}

func read(path string, v any, found *int) error {
	_, err := disk.Settings.ReadJSON(path, v)
	if errors.Is(err, fs.ErrPermission) {
		// A sandbox hides the folder, and a model from the environment must still work there.
		diag.Warnf("going on without %s, which cannot be read", path)
		return nil
	}
	if err != nil {
		return err
	}
	return checkVersion(path, *found)
}

func checkVersion(path string, found int) error {
	if found > version {
		return diag.Hint(fmt.Errorf("%s has version %d, and this termlings reads version %d", path, found, version), "upgrade termlings")
	}
	return nil
}

// Update changes the config under its lock. It is for what a user asks to keep,
// never for a flag.
func Update(change func(*Config) error) error {
	if err := os.MkdirAll(xdg.Config(), 0o700); err != nil {
		return err
	}
	return disk.UpdateJSON(ConfigPath(), disk.Secret, func(config *Config, _ bool) error {
		if err := checkVersion(ConfigPath(), config.Version); err != nil {
			return err
		}
		config.Version = version
		return change(config)
	})
}

// Aliases returns the names of the saved models.
func (c Config) Aliases() (aliases []string) {
	for _, entry := range c.Models {
		aliases = append(aliases, entry.alias())
	}
	return aliases
}

func (e Entry) alias() string {
	if e.Alias != "" {
		return e.Alias
	}
	return strings.ToLower(e.Provider + "/" + e.Name)
}

func (c Config) index(alias string) int {
	return slices.IndexFunc(c.Models, func(e Entry) bool { return strings.EqualFold(e.alias(), alias) })
}

// Save stores a model in place of any with its alias, and returns the alias.
// An entry without one is named PROVIDER/NAME, with @HOST added if that names
// the model at another address. The first model saved becomes the default.
func Save(entry Entry) (alias string, err error) {
	if _, err := entry.preset(); err != nil {
		return "", err
	}
	entry.Name = strings.TrimSpace(entry.Name)
	if entry.Name == "" {
		return "", errors.New("the model has no name")
	}
	err = Update(func(config *Config) error {
		if entry.Alias == "" {
			entry.Alias = config.freeAlias(entry)
		}
		if i := config.index(entry.Alias); i >= 0 {
			if entry.Unknown == nil {
				entry.Unknown = config.Models[i].Unknown
			}
			config.Models[i] = entry
		} else {
			config.Models = append(config.Models, entry)
		}
		if config.DefaultModel == "" {
			config.DefaultModel = entry.Alias
		}
		return nil
	})
	return entry.Alias, err
}

func (c Config) freeAlias(entry Entry) string {
	alias := entry.alias()
	hosted := alias + "@" + hostOf(entry.BaseURL)
	for n := 1; ; n++ {
		if i := c.index(alias); i < 0 || c.Models[i].BaseURL == entry.BaseURL {
			return alias
		}
		alias = hosted
		if n > 1 {
			alias += "-" + strconv.Itoa(n)
		}
	}
}

// Delete removes saved models, and the keys that no other saved model uses.
// If one alias is unknown, nothing is removed.
func Delete(env environ.Env, aliases ...string) error {
	unused := map[string]bool{}
	err := Update(func(config *Config) error {
		for _, alias := range aliases {
			if config.index(alias) < 0 {
				return diag.Unknown("saved model", alias, config.Aliases(), "saved models are listed in "+ConfigPath())
			}
		}
		for _, alias := range aliases {
			if i := config.index(alias); i >= 0 {
				unused[config.Models[i].keyName(env)] = true
				config.Models = slices.Delete(config.Models, i, i+1)
			}
			if strings.EqualFold(config.DefaultModel, alias) {
				config.DefaultModel, config.DefaultEffort = "", ""
			}
		}
		for _, entry := range config.Models {
			delete(unused, entry.keyName(env))
		}
		return nil
	})
	if err != nil || !disk.Exists(keysPath()) {
		return err
	}
	return updateKeys(func(keys map[string]string) {
		for name := range unused {
			delete(keys, name)
		}
	})
}
