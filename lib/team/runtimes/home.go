package runtimes

import (
	"os"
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
// which holds their history too. So the launcher refreshes it, outside (see
// [Login]), and keeps a copy of each single file up to date.
type Home struct {
	Dir   string            `json:"dir"`
	Links map[string]string `json:"links"`
	Files map[string]string `json:"files"`
	// Copies are the user's files, by the paths at which the launcher keeps them.
	Copies map[string]string `json:"copies"`
	// Env points the runtime at Dir.
	Env []string `json:"env"`
	// Read is what it needs of the user's folders.
	Read []string `json:"read"`
}

// A Place says where a runtime is to run.
type Place struct {
	// Dir is its own config folder, and Copies the read-only one of [Home.Copies].
	Dir, Copies string
	WorkTree    string
	// Trusted opens the work tree without the question whether to trust it.
	Trusted    bool
	Connection Connection
}

// Home plans the runtime's folder.
func (r Runtime) Home(user environ.Env, at Place) (Home, error) {
	if r.home == nil {
		return Home{}, nil
	}
	return r.home(user, at)
}

// borrowing returns a home that has those entries of the user's folder.
func borrowing(at Place, folder string, names ...string) Home {
	home := Home{Dir: at.Dir, Links: map[string]string{}, Copies: map[string]string{}}
	for _, name := range names {
		path := filepath.Join(folder, name)
		if info, err := os.Stat(path); err == nil && info.IsDir() {
			home.Links[name] = path
			home.Read = append(home.Read, disk.WithLinks(path)...)
		} else if err == nil {
			home.Links[name] = filepath.Join(at.Copies, name)
			home.Copies[home.Links[name]] = path
		}
	}
	return home
}

// leaveOut takes back one of the files that were borrowed.
func (h Home) leaveOut(at Place, name string) {
	delete(h.Links, name)
	delete(h.Copies, filepath.Join(at.Copies, name))
}

// A Login says how to keep the user's sign-in fresh.
type Login struct {
	// Expiry is zero if there is no token that expires.
	Expiry func(user environ.Env) time.Time
	// Refresh are arguments that make the runtime renew a token which is about
	// to expire, and that call no model.
	Refresh []string
}
