package modelconfig

import (
	"errors"
	"fmt"
	"io/fs"

	"termlings/lib/sys/environ"
)

// Add is [Save] and [SaveKey] for a model from elsewhere, and replaces nothing: a
// key that is saved for its server stays, and so does the default model. If the
// key that stays is another, otherKey is true. If the alias is taken,
// the error wraps [fs.ErrExist].
func Add(entry Entry, env environ.Env, key string) (otherKey bool, err error) {
	preset, err := entry.preset()
	if err != nil {
		return false, err
	} else if entry.Name == "" {
		return false, errors.New("the model has no name")
	}
	entry.Provider, entry.Alias = preset.Name, entry.alias()
	err = Update(func(config *Config) error {
		if config.index(entry.Alias) >= 0 {
			return fmt.Errorf("model %q: %w", entry.Alias, fs.ErrExist)
		}
		if config.DefaultModel == "" && len(config.Models) == 0 {
			config.DefaultModel = entry.Alias
		}
		config.Models = append(config.Models, entry)
		if key == "" {
			return nil
		}
		_, address, err := entry.endpoint(env)
		if err != nil {
			return err
		}
		if saved, err := savedKey(preset.Name, address); err != nil || saved != "" {
			otherKey = saved != key
			return err
		}
		return SaveKey(entry, env, key)
	})
	return otherKey, err
}
