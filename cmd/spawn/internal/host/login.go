package host

import (
	"context"
	"os"

	"termlings/lib/sys/environ"
	"termlings/lib/team/confine"
)

// login is false unless the agent's sandbox is here, and reads the user's sign-in.
func (h *host) login() (l confine.Login, isUsed bool) {
	p := h.plan
	l = confine.Login{Runtime: p.Runtime(), Program: p.Start.Argv[0], Policy: h.runDir.policy, Copy: p.Home.LoginCopy}
	l.User = environ.Env(os.Environ()).Plus(p.Home.UsersEnv)
	if p.Start.Wrapped {
		l.Program = l.Runtime.Name
	}
	return l, p.Confined() && !p.IsElsewhere() && !p.Connection.Metered() && l.Runtime.Login().Expiry != nil
}

func (h *host) refreshLogin() {
	if login, isUsed := h.login(); isUsed {
		login.Refresh(context.Background())
		h.runDir.copyUsersFiles()
	}
}

func (h *host) keepLogin(ctx context.Context) {
	if login, isUsed := h.login(); isUsed {
		login.Keep(ctx, func() { h.runDir.copyUsersFiles() })
	}
}
