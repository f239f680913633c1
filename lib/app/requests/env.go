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
	"termlings/lib/team/confine"
	"termlings/lib/team/mail"
	"termlings/lib/team/roster"
	"termlings/lib/team/runtimes"
	"termlings/lib/team/workspace"
)

// The scopes say where a variable's value goes: to the file of the agent that
// asked, or to the workspace's.
const (
	agentScope     = "agent"
	workspaceScope = "termlings"
)

// A Variable is what [AskEnv] asks for.
type Variable struct {
	Name, Reason, URL string
	// Replace asks even if the variable has a value.
	Replace bool
}

// AskEnv asks the operator for a variable. If it has a value already, nothing is
// stored, and the result is a resolved request with no id. If the asker's
// earlier request for it is pending, that is the result.
func AskEnv(ws workspace.Dir, asker roster.Caller, v Variable) (Request, error) {
	r := Request{Type: Env, VarName: v.Name, Reason: v.Reason, URL: v.URL, Sender: mail.SenderOf(asker), ws: ws}
	r.EnvScope = r.scope()
	if err := r.CheckVariable(ws); err != nil {
		return r, err
	}
	if set, err := r.isSet(ws); err != nil || set && !v.Replace {
		r.Status = Resolved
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

func (r Request) claimed() bool { return environ.Matches(apps.Claims(r.ws), r.VarName) }

// scope keeps an app's key from the asker, and any other from everybody else.
func (r Request) scope() string {
	if r.claimed() || r.FromSlug == "" {
		return workspaceScope
	}
	return agentScope
}

// File returns the path of the file that takes the variable's value.
func (r Request) File(ws workspace.Dir) string {
	if r.scope() == workspaceScope {
		return ws.EnvPath()
	}
	return confine.SecretsFile(ws, r.FromSlug)
}

// Readers says who will be able to read the value, for the operator to weigh.
func (r Request) Readers() string {
	switch {
	case r.claimed():
		return "the app's tools, and no sandboxed agent"
	case r.scope() == workspaceScope:
		return "the agents that you grant it to with 'termlings allow keep'"
	}
	return r.FromSlug + " alone"
}

// Whereabouts tells the asker how to get at a variable that is set.
func (r Request) Whereabouts() string {
	switch {
	case r.claimed():
		return r.VarName + " is set for the termlings tools that need it. Run the command again; the value is kept from agents."
	case r.scope() == workspaceScope:
		return r.VarName + " is set for " + r.Readers() + "."
	}
	return r.VarName + ` is set for you alone, in every bash command from now on. In another shell, load it first: set -a; . "$` +
		confine.SecretsVariable + `". Never print it, or write it to a file.`
}

func (r Request) isSet(ws workspace.Dir) (bool, error) {
	if r.scope() == workspaceScope {
		env, err := ws.Environ()
		return env.Get(r.VarName) != "", err
	}
	given, err := checkout.Variables(ws, roster.Caller{Member: roster.Member{Kind: roster.Agent, Slug: r.FromSlug}}, nil)
	return given.Get(r.VarName) != "", err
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
	// A service's address decides where its key is sent.
	redirects := r.scope() == workspaceScope && (strings.HasSuffix(name, "_BASE_URL") || strings.HasSuffix(name, "_API_BASE"))
	movesRuntime := slices.ContainsFunc(runtimes.All(), func(r runtimes.Runtime) bool { return r.Footprint.FolderVariable == name })
	if redirects || movesRuntime || environ.Matches(strings.Fields(steering), name) {
		return diag.Hint(fmt.Errorf("%s steers programs outside the sandbox, so it cannot be set through a request", r.VarName),
			"if it is really needed, the operator writes it into %s", r.File(ws))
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
	if r.EnvScope == agentScope {
		return cmp.Or(os.MkdirAll(filepath.Dir(r.File(ws)), 0o700), environ.Set(r.File(ws), r.VarName, value))
	}
	if own := os.Getenv(r.VarName); own != "" && own != value {
		diag.Warnf("your environment has another %s, which wins over the file for whatever you start", r.VarName)
	}
	return environ.Set(r.File(ws), r.VarName, value)
}
