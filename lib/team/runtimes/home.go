package runtimes

import (
	"time"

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
	// LoginCopy is where the launcher keeps what [Login.Read] returns, or "".
	LoginCopy string `json:"loginCopy"`
	// UsersEnv points the runtime at the user's folder, which a route may have chosen.
	UsersEnv environ.Env `json:"usersEnv"`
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
	// Elsewhere means on another machine, where [Home.LoginCopy] is made of that one's sign-in.
	Elsewhere bool
}

// Home plans the runtime's folder.
func (r Runtime) Home(user environ.Env, at Place) (Home, error) {
	plan := r.driver().home
	if plan == nil {
		return Home{}, nil
	}
	home, err := plan(user, at)
	home.UsersEnv = user.Only([]string{r.Footprint.FolderVariable})
	return home, err
}

// A Login says how to keep the user's sign-in fresh.
type Login struct {
	// Expiry is zero if there is no token that expires.
	Expiry func(user environ.Env) time.Time
	// Refresh are arguments that make the runtime renew a token which is about
	// to expire, and that call no model.
	Refresh []string
	// Read returns the sign-in, or nil. It may be in a keychain, which no sandbox can open.
	Read func(user environ.Env) []byte
}

// Login is zero for a runtime whose sign-in we do not keep fresh.
func (r Runtime) Login() Login { return r.driver().login }
