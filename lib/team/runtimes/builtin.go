package runtimes

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"termlings/lib/model/modelconfig"
	"termlings/lib/model/sessionlog"
	"termlings/lib/model/skills"
	"termlings/lib/sys/diag"
	"termlings/lib/sys/disk"
	"termlings/lib/sys/environ"
	"termlings/lib/sys/ids"
	"termlings/lib/sys/xdg"
)

// Builtin is the name of our own runtime, which needs nothing installed.
const Builtin = "builtin"

// builtin is our console, on our own agent or with --acp on any other. It needs
// no submit key, since it knows mail by its envelope.
func builtin() Runtime {
	return Runtime{
		Name:      Builtin,
		Title:     Builtin,
		Product:   "termlings' own agent",
		Terminal:  Terminal{ReportsState: true, ComposerEmpty: ruledComposer("›"), Steers: true, Interrupt: escapeKey, LongestPaste: 480 << 10, Suspends: true},
		Footprint: Footprint{UserSettings: []string{".agents/mcp_servers.json"}},
		NeverAsk:  "--permission-mode full_control",
		tool:      "console",
	}
}

func builtinDriver() driver {
	return driver{
		bypass:      builtinBypass,
		check:       checkBuiltin,
		arguments:   builtinArguments,
		home:        builtinHome,
		transcripts: builtinTranscripts(),
		connect:     connectBuiltin,
		locate:      locateSessionFile,
	}
}

func builtinHome(user environ.Env, at Place) (Home, error) {
	shared := filepath.Join(user.Get("HOME"), ".agents")
	return Home{Dir: at.Dir, Read: append(skills.UserPaths(), filepath.Join(shared, "AGENTS.md"), filepath.Join(shared, "mcp_servers.json"))}, nil
}

func builtinBypass(args []string) string {
	return mentioned(args, "full_control", "full-control", "full_access", "full-access", "bypassPermissions", "danger-full-access")
}

func checkBuiltin(args []string, env environ.Env) error {
	if HasFlag(args, "--acp", "-acp") {
		return nil
	}
	_, _, err := builtinModel(args, env)
	return err
}

// builtinModel returns the model that the builtin runtime would use, and its arguments
// without the one that names it.
func builtinModel(args []string, env environ.Env) (model modelconfig.Model, rest []string, err error) {
	rest, long := CutFlag(args, "--model")
	rest, short := CutFlag(rest, "-model")
	if model, err = modelconfig.Resolve(cmp.Or(long, short), env); errors.Is(err, modelconfig.ErrNoModel) {
		err = diag.Hint(modelconfig.ErrNoModel, "run 'termlings console --connect', or add -model PROVIDER/NAME to the builtin preset in spawn.json")
	}
	return model, rest, err
}

func connectBuiltin(own []string, user environ.Env) (Connection, error) {
	model, _, err := builtinModel(own, user)
	return ConnectModel(model), err
}

// ConnectModel returns how our own runtime reaches a model from a sandbox.
func ConnectModel(model modelconfig.Model) Connection {
	endpoint := newEndpoint(model.BaseURL, model.Key)
	endpoint.Headers = model.Headers
	// Behind the proxy it takes the service for a gateway, and sends the key in both ways.
	if model.KeySource == "ANTHROPIC_AUTH_TOKEN" {
		endpoint.KeyHeaders = []string{"Authorization"}
	} else if model.Wire == modelconfig.Anthropic && strings.HasPrefix(model.BaseURL, "https://api.anthropic.com") {
		endpoint.KeyHeaders = []string{"X-Api-Key"}
	}
	return Connection{Network: Network{Endpoints: []Endpoint{endpoint}}, Model: model.Name}
}

// Handover returns the variable that gives a model to our own runtime, with a
// stand-in key if it is to call through the proxy.
func (c Connection) Handover(model modelconfig.Model) string {
	if c.Metered() {
		model = model.Through(c.Endpoints[0].inside())
		model.Key = c.Endpoints[0].StandIn
		model.Headers = nil
	}
	return model.Handover()
}

// consoleStart makes the conversation a file in which the console keeps the
// id of its session, so that it is still known after /new or /fork.
func consoleStart(l Launch, prefix string) Start {
	start := Start{Conversation: cmp.Or(l.Resume, filepath.Join(l.Home, prefix+ids.Hex(6)))}
	start.Argv = []string{"--teammate", "--ui=tui", "--session-file", start.Conversation}
	return start
}

func builtinArguments(l Launch, own []string) (Start, error) {
	start := consoleStart(l, "current-")
	start.Argv = append(start.Argv, "--system-prompt-file", l.ContextFile)
	if HasFlag(own, "--acp", "-acp") { // that agent finds its own model and keys
		start.Argv = append(start.Argv, own...)
		return start, nil
	}
	model, own, err := builtinModel(own, l.Env)
	if err != nil {
		return start, err
	}
	if !HasFlag(own, "--store-dir", "-store-dir") {
		start.Argv = append(start.Argv, "--store-dir", filepath.Join(l.Home, "sessions"))
	}
	start.Argv = append(append(start.Argv, "--model="+model.Alias), own...)
	start.Unset = modelconfig.KeyVariables()
	start.Env = []string{l.Connection.Handover(model)}
	return start, nil
}

// locateSessionFile also looks for the session itself, so that a restart which
// could not continue it fails before the agent is stopped.
func locateSessionFile(l Launch, own []string, file string, _ int64) (string, error) {
	named, err := disk.Settings.ReadText(file)
	if err != nil {
		return "", fmt.Errorf("no session is named in %s", file)
	}
	if strings.TrimSpace(named) == "" || HasFlag(own, "--acp", "-acp") {
		return file, nil
	}
	store := sessionStore(own, l.Home, l.Dir)
	// The agent can write the file, so what it holds is not repeated.
	if _, err := sessionIn(file, store); err != nil {
		return "", fmt.Errorf("its session is not in %s", store)
	}
	return file, nil
}

func sessionStore(own []string, home, dir string) string {
	return xdg.From(dir, cmp.Or(append(flagValues(own, "--store-dir", "-store-dir"), filepath.Join(home, "sessions"))...))
}

func sessionIn(file, store string) (sessionlog.Session, error) {
	named, err := disk.Settings.ReadText(file)
	if err != nil {
		return "", err
	}
	return sessionlog.StoreAt(store).Find("", strings.TrimSpace(named))
}

func (r Runtime) hostedAgent(command []string) string {
	if r.Name != Builtin {
		return ""
	}
	return cmp.Or(flagValues(command, "--acp", "-acp")...)
}
