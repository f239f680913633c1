package spawnfile

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"

	"termlings/lib/sys/text"
	"termlings/lib/team/runtimes"
)

// addDefined checks the user's own runtimes, and gives presets to those that have none.
func (c *Config) addDefined() error {
	for _, name := range slices.Sorted(maps.Keys(c.ACP)) {
		// The name becomes that of a folder.
		if name == "" || strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789-") != "" || slices.Contains([]string{runtimes.Builtin, "home", "secrets"}, name) {
			return c.faulty("acp."+name, errors.New("a name has only a-z, 0-9 and -, and is not builtin, home or secrets"))
		}
		words, err := text.Fields(c.ACP[name].Command)
		if err != nil || len(words) == 0 || words[0] == "" {
			return c.faulty("acp."+name+".command", cmp.Or(err, errors.New("it names no program")))
		}
		if key, err := c.ACP[name].Check(); err != nil {
			return c.faulty("acp."+name+"."+key, err)
		}
		if !c.HasRuntime(keyOf(c.Runtimes, name)) {
			c.Runtimes[name] = presetsOf(c.Row(name))
		}
	}
	return nil
}

// Row returns the runtime that the file or the table has by that name, or the zero one.
func (c Config) Row(name string) runtimes.Runtime {
	name = strings.ToLower(strings.TrimSpace(name))
	if defined, found := c.ACP[name]; found {
		return defined.Runtime(name)
	}
	return runtimes.For(name)
}
