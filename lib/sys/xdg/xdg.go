// Package xdg names the per-user folders of termlings.
package xdg

import (
	"os"
	"path/filepath"
)

// Config returns the folder of the user's settings and keys.
func Config() string { return folder("XDG_CONFIG_HOME", ".config") }

// State returns the folder of sessions and other lasting state.
func State() string { return folder("XDG_STATE_HOME", ".local/state") }

// Cache returns the folder of what can be made again.
func Cache() string { return folder("XDG_CACHE_HOME", ".cache") }

// Home returns the user's home folder. Without HOME it is one that does not
// exist, so that nothing lands in the current folder.
func Home() string {
	if home := os.Getenv("HOME"); filepath.IsAbs(home) {
		return filepath.Clean(home)
	}
	return "/dev/null/HOME-is-not-set"
}

func folder(variable, fallback string) string {
	if dir := os.Getenv(variable); filepath.IsAbs(dir) {
		return filepath.Join(dir, "termlings")
	}
	return filepath.Join(Home(), fallback, "termlings")
}

// BrowserProfiles returns the folder of each workspace's browser logins, which is
// where Termlings 0.3.19 keeps them.
func BrowserProfiles() string { return filepath.Join(Home(), ".termlings", "chrome-profiles") }
