package runtimes

import (
	"path/filepath"
	"time"

	"termlings/lib/sys/disk"
	"termlings/lib/sys/environ"
)

// A Home is a sandboxed runtime's own config folder. What the agent writes
// there is never read by an unsandboxed start. The user's settings and login
// are linked into it, and stay read-only.
//
// Both runtimes save a refreshed login by renaming a file in the user's folder,
// and a folder that allowed that would allow new settings too. So the launcher
// refreshes it, outside; see [Login].
type Home struct {
	Dir   string            `json:"dir"`
	Links map[string]string `json:"links"`
	Files map[string]string `json:"files"`
	// Env points the runtime at Dir.
	Env []string `json:"env"`
	// Read is what it needs of the user's folder, and Hide what it must not have.
	Read []string `json:"read"`
	Hide []string `json:"hide"`
}

// Home plans the runtime's folder below parent. With trusted, the work tree
// opens without the question whether to trust it.
func (r Runtime) Home(user environ.Env, parent, workTree string, trusted bool) (Home, error) {
	if r.home == nil {
		return Home{}, nil
	}
	return r.home(user, filepath.Join(parent, r.Name), workTree, trusted)
}

func linksTo(folder string, names ...string) map[string]string {
	links := map[string]string{}
	for _, name := range names {
		if path := filepath.Join(folder, name); disk.Exists(path) {
			links[name] = path
		}
	}
	return links
}

// A Login says how to keep the user's sign-in fresh.
type Login struct {
	// Expiry is zero if there is no token that expires.
	Expiry func(user environ.Env) time.Time
	// Refresh are arguments that make the runtime renew a token which is about
	// to expire, and that call no model.
	Refresh []string
}
