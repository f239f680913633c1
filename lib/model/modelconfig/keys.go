package modelconfig

import (
	"errors"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"termlings/lib/sys/diag"
	"termlings/lib/sys/disk"
	"termlings/lib/sys/environ"
	"termlings/lib/sys/jsonx"
	"termlings/lib/sys/xdg"
)

// credentials holds keys by provider and origin, so that pointing a model at
// another server never sends it the old one's key.
type credentials struct {
	Version int               `json:"version"`
	Keys    map[string]string `json:"keys"`
	Unknown jsonx.Object      `json:",unknown"`
}

func keysPath() string { return filepath.Join(xdg.Config(), "credentials.json") }

func keyName(provider, baseURL string) string { return provider + " " + originOf(baseURL) }

// keyName is empty for an entry whose address cannot be worked out.
func (e Entry) keyName(env environ.Env) string {
	preset, address, err := e.endpoint(env)
	if err != nil {
		return ""
	}
	return keyName(preset.Name, address)
}

func originOf(address string) string {
	scheme, _, _ := strings.Cut(address, "://")
	return scheme + "://" + hostOf(address)
}

func hostOf(address string) string {
	if u, err := url.Parse(address); err == nil && u.Host != "" {
		return strings.ToLower(u.Host)
	}
	return "default"
}

// SaveKey stores the key for the entry's provider and server, in a file that
// only the user can read. An empty key removes the stored one.
func SaveKey(entry Entry, env environ.Env, key string) error {
	preset, address, err := entry.endpoint(env)
	if err != nil {
		return err
	}
	if key, err = cleanKey(key); err != nil {
		return err
	}
	return updateKeys(func(keys map[string]string) {
		name := keyName(preset.Name, address)
		if key == "" {
			delete(keys, name)
		} else {
			keys[name] = key
		}
	})
}

func updateKeys(change func(map[string]string)) error {
	if err := os.MkdirAll(xdg.Config(), 0o700); err != nil {
		return err
	}
	return disk.UpdateJSON(keysPath(), disk.Secret, func(c *credentials, _ bool) error {
		if err := checkVersion(keysPath(), c.Version); err != nil {
			return err
		}
		c.Version = version
		if c.Keys == nil {
			c.Keys = map[string]string{}
		}
		change(c.Keys)
		return nil
	})
}

func savedKey(provider, baseURL string) (string, error) {
	var c credentials
	err := read(keysPath(), &c, &c.Version)
	return c.Keys[keyName(provider, baseURL)], err
}

// cleanKey drops the white space that comes with a pasted key.
func cleanKey(key string) (string, error) {
	key = strings.TrimSpace(key)
	if strings.ContainsFunc(key, func(r rune) bool { return r < ' ' || r > '~' }) {
		return "", diag.Hint(errors.New("the key holds a line break or a character that no key has"), "copy the key again")
	}
	return key, nil
}
