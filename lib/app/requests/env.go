package requests

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"termlings/lib/sys/diag"
	"termlings/lib/sys/environ"
	"termlings/lib/sys/text"
	"termlings/lib/team/apps"
	"termlings/lib/team/checkout"
	"termlings/lib/team/mail"
	"termlings/lib/team/roster"
	"termlings/lib/team/runtimes"
	"termlings/lib/team/workspace"
)

// The scopes: the project's own .env, which agents read, and the workspace's.
const (
	ProjectScope   = "project"
	TermlingsScope = "termlings"
)

// A Variable is what [AskEnv] asks for.
type Variable struct {
	Name, Reason, URL, Scope string
	// Replace asks even if the variable has a value.
	Replace bool
}

// AskEnv asks the operator for a variable. If it has a value already, nothing is
// stored, and the result is a resolved request with no id. If the asker's
// earlier request for it is pending, that is the result.
func AskEnv(ws workspace.Dir, asker roster.Caller, v Variable) (Request, error) {
	r := Request{Type: Env, VarName: v.Name, Reason: v.Reason, URL: v.URL, EnvScope: v.Scope, Sender: mail.SenderOf(asker)}
	if v.Scope != "" && v.Scope != ProjectScope && v.Scope != TermlingsScope {
		return r, fmt.Errorf("the scope must be %s or %s, not %q", ProjectScope, TermlingsScope, v.Scope)
	}
	r.EnvScope = r.scope()
	if err := r.CheckVariable(ws); err != nil {
		return r, err
	}
	if scope, err := r.setIn(ws); err != nil || scope != "" && !v.Replace {
		r.Status, r.EnvScope = Resolved, scope
		return r, err
	}
	list, err := List(ws)
	for _, earlier := range list {
		if earlier.Status == Pending && earlier.VarName == r.VarName && earlier.scope() == r.EnvScope && earlier.FromSlug == r.FromSlug {
			return earlier, nil
		}
	}
	if err != nil {
		return r, err
	}
	return create(ws, asker, r)
}

func (r Request) claimed() bool { return environ.Matches(apps.Claims(), r.VarName) }

// scope keeps an app's key out of the project, whatever the request says.
func (r Request) scope() string {
	if r.claimed() || r.EnvScope == TermlingsScope {
		return TermlingsScope
	}
	return ProjectScope
}

// File returns the path of the file that takes the variable's value.
func (r Request) File(ws workspace.Dir) string {
	if r.scope() == TermlingsScope {
		return ws.EnvPath()
	}
	if own, _ := checkout.InUse(ws, r.FromSlug); own != nil && own.Made {
		return filepath.Join(own.Tree, ".env")
	}
	return filepath.Join(ws.Project(), ".env")
}

// Readers says who will be able to read the value, for the operator to weigh.
func (r Request) Readers() string {
	switch {
	case r.claimed():
		return "the app's tools, and no sandboxed agent"
	case r.scope() == TermlingsScope:
		return "every agent, from its next start"
	}
	return "every agent that can read the project"
}

// Whereabouts tells the asker how to get at a variable that is set.
func (r Request) Whereabouts(ws workspace.Dir) string {
	switch {
	case r.claimed():
		return r.VarName + " is set for the termlings tools that need it. Run the command again; the value is kept from agents."
	case r.scope() == TermlingsScope:
		return r.VarName + " is set in the environment that agents start with. A running agent's does not change, so if yours lacks it, ask your manager for: termlings spawn --respawn " + text.Quote(cmp.Or(r.FromSlug, "SLUG"))
	}
	return fmt.Sprintf("%s is set in %s. A running agent's environment does not change, so load it for a command, without printing it: (set -a; . %s; COMMAND)",
		r.VarName, r.File(ws), text.Quote(r.File(ws)))
}

// setIn returns the scope in which the variable has a value, or "".
func (r Request) setIn(ws workspace.Dir) (string, error) {
	if r.scope() == ProjectScope {
		variables, err := environ.ReadUnlinked(r.File(ws))
		if err != nil || slices.ContainsFunc(variables, func(v environ.Variable) bool { return v.Key == r.VarName && v.Value != "" }) {
			return ProjectScope, err
		}
	}
	if env, err := ws.Environ(); err != nil || env.Get(r.VarName) != "" {
		return TermlingsScope, err
	}
	return "", nil
}

// steering is the variables, and by * the families, that decide what code a
// program loads or whom it trusts. An operator who is asked for a key does not
// expect to hand over that.
const steering = "PATH HOME SHELL USER ENV IFS CDPATH TMPDIR TERM TERMINFO* EDITOR VISUAL PAGER BROWSER PROMPT_COMMAND PS4 ZDOTDIR SHELLOPTS BASH* " +
	"LD_* DYLD_* GCONV_PATH GLIBC_TUNABLES LOCPATH ZONEINFO TERMLINGS_* XDG_* SSH_AUTH_SOCK SSH_ASKPASS* DOCKER_HOST OLLAMA_HOST " +
	"GIT_CONFIG* GIT_SSH* GIT_SSL* GIT_ASKPASS GIT_DIR GIT_WORK_TREE GIT_EXEC_PATH GIT_EDITOR GIT_PAGER GIT_EXTERNAL_DIFF GIT_PROXY_COMMAND GIT_TEMPLATE_DIR " +
	"NODE_OPTIONS NODE_PATH NODE_EXTRA_CA_CERTS NODE_TLS_* BUN_OPTIONS PYTHONPATH PYTHONHOME PYTHONSTARTUP PERL5* RUBYOPT RUBYLIB JAVA_TOOL_OPTIONS GOFLAGS GODEBUG " +
	"SSL_CERT_* SSLKEYLOGFILE OPENSSL_CONF CURL_CA_BUNDLE REQUESTS_CA_BUNDLE HTTP_PROXY HTTPS_PROXY ALL_PROXY NO_PROXY"

// CheckVariable returns why the variable of an env request cannot be stored, or nil.
func (r Request) CheckVariable(ws workspace.Dir) error {
	if err := environ.CheckKey(r.VarName); err != nil {
		return err
	}
	name := strings.ToUpper(r.VarName)
	// In the workspace's file, a service's address decides where its key is sent.
	redirects := r.scope() == TermlingsScope && (strings.HasSuffix(name, "_BASE_URL") || strings.HasSuffix(name, "_API_BASE"))
	movesRuntime := slices.ContainsFunc(runtimes.All(), func(r runtimes.Runtime) bool { return r.Footprint.FolderVariable == name })
	if redirects || movesRuntime || environ.Matches(strings.Fields(steering), name) {
		return diag.Hint(fmt.Errorf("%s steers programs outside the sandbox, so it cannot be set through a request", r.VarName),
			"if it is really needed, the operator writes it into %s", r.File(ws))
	}
	if r.scope() == ProjectScope {
		_, err := environ.ReadUnlinked(r.File(ws))
		return err
	}
	return nil
}

func (r *Request) store(ws workspace.Dir, value string) error {
	value = strings.TrimSpace(value)
	if value == "" {
		return diag.Hint(errors.New("the value is empty"), "to give none, dismiss the request")
	}
	const longest = 64 << 10 // Linux starts no program with a variable of twice that
	if err := cmp.Or(r.CheckVariable(ws), text.Limit("value", value, longest)); err != nil {
		return err
	}
	r.EnvScope = r.scope()
	if r.EnvScope == ProjectScope {
		return environ.SetUnlinked(r.File(ws), r.VarName, value)
	}
	if own := os.Getenv(r.VarName); own != "" && own != value {
		diag.Warnf("your environment has another %s, which wins over the file for whatever you start", r.VarName)
	}
	return environ.Set(r.File(ws), r.VarName, value)
}
