package apps

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"termlings/lib/sys/environ"
	"termlings/lib/sys/hosts"
	"termlings/lib/team/runtimes"
	"termlings/lib/team/runtimes/names"
)

// These lists have spaces between their items.
const (
	// reservedNames are the dispatcher's words, and the parts of a brief and of a context.
	reservedNames = "termlings help h version exec-path list-agents supervise remote builtin " +
		"workspace session apps identity soul rules managing goal"
	// storeNames are what the built-in tools keep in the store, besides their own names.
	storeNames = "alerts progress app-schedules budget-asked evals git-declined landings launchers managed-runtime-logs message-queue message-schedules " +
		"messages network removed-agents tasks trust-id trust-id-turn"
	// consoleCommands are the slash commands that the console runs by itself.
	consoleCommands = "now interrupt start stop attach connect quit exit"
	// reservedKeys are the variables that steer the sandbox or the system.
	reservedKeys = "TERMLINGS_* LD_* DYLD_* XDG_* PATH HOME PWD TMPDIR SHELL USER BASH_ENV HTTP_PROXY HTTPS_PROXY ALL_PROXY NO_PROXY"
)

const mostContext = 4000

func isListed(list, word string) bool { return slices.Contains(strings.Fields(list), word) }

func checkWord(word string) error {
	const letters = "abcdefghijklmnopqrstuvwxyz"
	if word == "" || len(word) > 32 || !strings.Contains(letters, word[:1]) || strings.Trim(word, letters+"0123456789-") != "" {
		return fmt.Errorf("%q is not a name: use up to 32 of a-z, 0-9 and -, with a letter first", word)
	}
	return nil
}

// CheckName returns an error unless an own app, or a command of one, may have that name.
func CheckName(name string) error {
	if err := checkWord(name); err != nil {
		return err
	}
	_, isCore := CoreNamed(name)
	isApp := slices.ContainsFunc(All(), func(m Manifest) bool { return m.Brief == name || slices.Contains(m.names(), name) })
	if isCore || isApp || isListed(reservedNames+" "+storeNames, name) || slices.Contains(names.All(), name) {
		return fmt.Errorf("the name %q belongs to termlings itself", name)
	}
	return nil
}

func (m Manifest) names() []string {
	names := []string{m.ID}
	for _, command := range m.Commands {
		names = append(names, command.Name)
	}
	return names
}

func checkKey(pattern string) error {
	name, isPrefix := strings.CutSuffix(pattern, "*")
	if environ.CheckKey(name) != nil || name != strings.ToUpper(name) || isPrefix && (len(name) < 2 || !strings.HasSuffix(name, "_")) {
		return fmt.Errorf("env: %q is neither a name such as SHOP_KEY nor a prefix such as SHOP_*", pattern)
	}
	if overlaps(append(runtimes.ReservedVariables(), strings.Fields(reservedKeys)...), pattern) {
		return fmt.Errorf("env: %s belongs to termlings, a model or the system", pattern)
	}
	return nil
}

// overlaps reports whether some variable matches both pattern and one of patterns.
func overlaps(patterns []string, pattern string) bool {
	return environ.Matches(patterns, pattern) || slices.ContainsFunc(patterns, func(other string) bool { return environ.Matches([]string{pattern}, other) })
}

// shares returns something that both apps want, or "".
func (m Manifest) shares(other Manifest) string {
	for _, name := range m.names() {
		if slices.Contains(other.names(), name) {
			return "the name " + name
		}
	}
	for _, key := range m.Env {
		if overlaps(other.Env, key) {
			return "the key " + key
		}
	}
	for _, slash := range m.SlashCommands {
		if slices.ContainsFunc(other.SlashCommands, func(s SlashCommand) bool { return s.Name == slash.Name }) {
			return "/" + slash.Name
		}
	}
	return ""
}

// check returns the first fault in the manifest of an own app.
func (m Manifest) check() error {
	switch {
	case m.Required || m.Tab != nil || m.Open != nil || m.Starts != nil:
		return errors.New("required, tab, open and starts are only for built-in apps")
	case (len(m.Program) == 0) == (m.MCP == nil):
		return errors.New("it needs either program or mcp")
	case len(m.Commands) == 0:
		return errors.New("it has no commands")
	case len(m.Title)+len(strings.Join(m.Context, "\n")) > mostContext:
		return fmt.Errorf("the context is over %d bytes, and agents pay for it on every request", mostContext)
	}
	errs := []error{m.checkProgram(), m.checkParts()}
	for _, command := range m.Commands {
		errs = append(errs, command.check(m.MCP != nil))
	}
	for _, key := range m.Env {
		errs = append(errs, checkKey(key))
	}
	for _, host := range m.Hosts {
		if host == hosts.Everything {
			return errors.New("hosts: name each one, since * would open the whole network")
		}
		errs = append(errs, hosts.Check(host))
	}
	for _, builtIn := range All() {
		if shared := m.shares(builtIn); shared != "" {
			errs = append(errs, fmt.Errorf("%s belongs to the built-in %s app", shared, builtIn.ID))
		}
	}
	return cmp.Or(cmp.Or(errs...), repeated("command", m.names()[1:]))
}

func (m Manifest) checkProgram() error {
	if m.MCP == nil {
		if !filepath.IsLocal(m.Program[0]) {
			return fmt.Errorf("program: %q is not a file in the app's folder", m.Program[0])
		}
		return nil
	}
	if !bytes.HasPrefix(m.MCP.Server, []byte("{")) || len(m.Commands) > 1 || m.Brief != "" || m.Due != nil {
		return errors.New("mcp needs a server, and goes with one command and neither brief nor due")
	}
	return m.MCP.Who.check()
}

// checkParts keeps what the console, the brief and the scheduler run for an app within it.
func (m Manifest) checkParts() error {
	isOwn := func(words []string) bool { return len(words) > 0 && slices.Contains(m.names()[1:], words[0]) }
	for _, slash := range m.SlashCommands {
		isCore := slices.ContainsFunc(coreSlashCommands(), func(s SlashCommand) bool { return s.Name == slash.Name })
		switch {
		case checkWord(slash.Name) != nil:
			return fmt.Errorf("slashCommands: %w", checkWord(slash.Name))
		case isCore || isListed(consoleCommands, slash.Name):
			return fmt.Errorf("/%s belongs to the console", slash.Name)
		case !isOwn(slash.Command):
			return fmt.Errorf("the command of /%s must start with one of the app's own", slash.Name)
		}
	}
	if _, found := m.Commands[0].Action(BriefAction); m.Brief != "" && (m.Brief != m.ID || !found) {
		return fmt.Errorf("brief must be %q, and the first command needs an action named %s", m.ID, BriefAction)
	}
	if m.Due == nil {
		return nil
	}
	if !isOwn(m.Due.Command) || len(m.Due.Command) > 1 {
		return errors.New("due.command must be one of the app's own commands, alone")
	}
	for _, path := range m.Due.Watch {
		if !strings.HasPrefix(filepath.Clean(path)+"/", m.Store()+"/") {
			return fmt.Errorf("due.watch: %q is not within %s", path, m.Store())
		}
	}
	return nil
}

func (t Tool) check(isMCP bool) error {
	if t.Summary == "" || isMCP != (len(t.Actions) == 0) {
		return fmt.Errorf("the command %q needs a summary, and actions if and only if the app has a program", t.Name)
	}
	var names []string
	for _, action := range t.Actions {
		if err := action.check(); err != nil {
			return fmt.Errorf("the action %q: %w", action.Name, err)
		}
		names = append(names, action.Name)
	}
	return cmp.Or(CheckName(t.Name), repeated("action", names))
}

func (a Action) check() error {
	if a.Summary == "" {
		return errors.New("it has no summary")
	}
	if isListed("help schema next-due run-due", a.Name) {
		return errors.New("termlings provides an action of that name")
	}
	var keys []string
	for i, in := range a.Inputs {
		switch {
		case checkWord(in.Key) != nil:
			return checkWord(in.Key)
		case isListed("h help json params stdin-json", in.Key):
			return fmt.Errorf("every action has --%s already", in.Key)
		case in.Type != "" && !isListed("string number boolean list", in.Type):
			return fmt.Errorf("the type of %s is %q, not string, number, boolean or list", in.Key, in.Type)
		case in.Positional && in.Type == "list" && slices.ContainsFunc(a.Inputs[i+1:], func(later Input) bool { return later.Positional }):
			return fmt.Errorf("the list %s takes all remaining words, so no positional input can follow it", in.Key)
		case slices.ContainsFunc(in.Choices, func(choice string) bool { return choice == "" || strings.Contains(choice, ",") }):
			return fmt.Errorf("a choice of %s is empty, or has a comma", in.Key)
		}
		keys = append(keys, strings.ReplaceAll(in.Key, "-", "")) // as flags are matched
	}
	return cmp.Or(checkWord(a.Name), a.Who.check(), repeated("input", keys))
}

func (w Who) check() error {
	if w != "" && string(w) != w.Audience().String() {
		return fmt.Errorf("who is %q, not operator, manager or agent", w)
	}
	return nil
}

func repeated(kind string, names []string) error {
	for i, name := range names {
		if slices.Contains(names[:i], name) {
			return fmt.Errorf("the %s %q is there twice", kind, name)
		}
	}
	return nil
}
