package requests

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"termlings/lib/sys/diag"
	"termlings/lib/sys/environ"
	"termlings/lib/sys/libexec"
	"termlings/lib/team/apps"
	"termlings/lib/team/confine"
	"termlings/lib/team/gate"
	"termlings/lib/team/launcher"
	"termlings/lib/team/presence"
	"termlings/lib/team/roster"
	"termlings/lib/team/workspace"
)

// AskAccess asks the operator to add a path, a variable or a host to the asker's sandbox.
func AskAccess(ws workspace.Dir, asker roster.Caller, kind, value, reason string) (Request, error) {
	if !asker.IsAgent() {
		return Request{}, diag.Hint(errors.New("only an agent has a sandbox to widen"), "grant it yourself with 'termlings allow'")
	}
	// The agent's shell takes ~ for its own home directory, and it means the operator's.
	if below, isBelow := strings.CutPrefix(value, filepath.Join(confine.AgentDir(ws, asker.Slug), "home")+"/"); isBelow {
		value = "~/" + below
	}
	if kind == confine.Keep && (strings.HasSuffix(value, "*") || environ.Matches(apps.Claims(ws), value)) {
		return Request{}, diag.Hint(fmt.Errorf("%s is a pattern, or the key of an app", value), "name one variable; an app's tools get their keys by themselves")
	}
	grant, err := confine.NewGrant(ws, kind, value, asker.Slug)
	if err != nil {
		return Request{}, err
	}
	if kind == confine.Connect {
		return askToConnect(ws, asker, grant, reason)
	}
	list, err := List(ws)
	for _, earlier := range list {
		if earlier.Status == Pending && earlier.Grant == grant {
			return earlier, nil
		}
	}
	if err != nil {
		return Request{}, err
	}
	deed := map[string]string{confine.Read: "read", confine.Write: "read and write", confine.Keep: "have your variable"}[kind]
	question := fmt.Sprintf("May %s %s %s? Its reason: %s", asker.Slug, deed, grant.Value, reason)
	return create(ws, asker, Request{Type: Access, Grant: grant, Reason: reason, Question: question})
}

func (r Request) granted() bool { return r.Type == Access && r.Response == "yes" }

// restartForGrant gives an idle agent its wider sandbox, and says what it has.
func (r Request) restartForGrant(ws workspace.Dir) string {
	slug := r.Grant.Agent
	if _, running := launcher.Running(ws, slug); !running {
		return "Your sandbox has it now."
	}
	sessions, _ := presence.Sessions(ws)
	idle := slices.ContainsFunc(sessions, func(s presence.Session) bool { return s.Slug == slug && s.State == presence.Idle })
	if spawn, err := libexec.Path("spawn"); err == nil && idle {
		restart := exec.Command(spawn, "--respawn", "--agent="+slug)
		restart.Env = gate.AsOperator(ws, os.Environ())
		if restart.Run() == nil {
			return "You have been restarted, and your sandbox has it now."
		}
	}
	diag.Notef("%s gets it at its next start: termlings spawn --respawn %[1]s", slug)
	return "Your sandbox gets it at your next start, which the operator has been asked for."
}
