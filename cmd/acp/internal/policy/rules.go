package policy

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"termlings/cmd/acp/internal/guard"
	"termlings/cmd/acp/internal/tools"
	"termlings/lib/model/sessionlog"
	"termlings/lib/sys/diag"
	"termlings/lib/sys/disk"
	"termlings/lib/sys/gitdir"
	"termlings/lib/sys/jsonx"
	"termlings/lib/sys/text"
	"termlings/lib/sys/xdg"
)

// A Rule allows calls that would need approval. One field is set.
type Rule struct {
	Prefix  string `json:"prefix,omitempty"`  // commands on the host that start with these words
	Command string `json:"command,omitempty"` // exactly this one
	Tool    string `json:"tool,omitempty"`    // a tool that calls out, with any arguments
	Host    string `json:"host,omitempty"`    // for commands in the sandbox to reach
	// A rule with a field that this version does not know allows nothing.
	Unknown jsonx.Object `json:",unknown"`
}

// String names what the rule allows, for a person.
func (r Rule) String() string {
	if r.Prefix != "" {
		return r.Prefix + " …"
	}
	if r.Host != "" {
		return "reaching " + r.Host
	}
	return r.Command + r.Tool
}

func (r Rule) same(other Rule) bool {
	return r.Prefix == other.Prefix && r.Command == other.Command && r.Tool == other.Tool && r.Host == other.Host && len(r.Unknown) == len(other.Unknown)
}

// covers reports whether the rule allows a need, which is an exact command, a
// tool or a host. Only a plain command can be told by how it starts.
func (r Rule) covers(need Rule, plain bool) bool {
	byPrefix := plain && r.Prefix != "" && strings.HasPrefix(need.Command+" ", r.Prefix+" ")
	return len(r.Unknown) == 0 && (r.same(need) || byPrefix)
}

// PrefixRule returns the rule for commands that start with the words that a user wrote.
func PrefixRule(written string) (Rule, error) {
	commands, ok := guard.Plain(written)
	if !ok || len(commands) > 1 {
		return Rule{}, diag.Hint(fmt.Errorf("%q is not the start of one plain command", written), "give words only, such as: go test")
	}
	return Rule{Prefix: strings.Join(commands[0], " ")}, nil
}

// lacking returns the rules that a script needs besides those given: one for each of
// its commands that none allows.
func lacking(rules []Rule, script string) (needed []Rule) {
	allowed := func(need Rule, plain bool) bool {
		return slices.ContainsFunc(slices.Concat(rules, needed), func(r Rule) bool { return r.covers(need, plain) })
	}
	commands, plain := guard.Plain(script)
	if whole := (Rule{Command: script}); !plain && !allowed(whole, false) {
		return []Rule{whole}
	} else if !plain {
		return nil
	}
	for _, words := range commands {
		need := Rule{Command: strings.Join(words, " ")}
		if allowed(need, true) {
			continue
		}
		if prefix := guard.Prefix(words); prefix != nil {
			need = Rule{Prefix: strings.Join(prefix, " ")}
		}
		needed = append(needed, need)
	}
	return needed
}

// A RuleFile is the path of some rules. The empty one has none.
type RuleFile string

type storedRules struct {
	Project string       `json:"project,omitempty"` // for whoever reads the file
	Allow   []Rule       `json:"allow"`
	Unknown jsonx.Object `json:",unknown"`
}

// Load returns the rules. They are read for each call, as another session may
// have changed them.
func (f RuleFile) Load() ([]Rule, error) {
	var stored storedRules
	if f == "" {
		return nil, nil
	}
	_, err := disk.Settings.ReadJSON(string(f), &stored)
	if err == nil && len(stored.Unknown) > 0 {
		err = fmt.Errorf("%s has a key that this version does not know", f)
	}
	if err != nil {
		return nil, err
	}
	return stored.Allow, nil
}

func (f RuleFile) update(project string, change func([]Rule) []Rule) error {
	if err := os.MkdirAll(filepath.Dir(string(f)), 0o700); err != nil {
		return err
	}
	return disk.UpdateJSON(string(f), disk.Secret, func(stored *storedRules, _ bool) error {
		stored.Project = project
		stored.Allow = change(stored.Allow)
		return nil
	})
}

// Rules are where a session's rules are kept. No sandbox can write there.
type Rules struct {
	Session, Project RuleFile
	// Top is the project's folder.
	Top string
}

const sessionRules = "permissions.json"

// RulesOf returns the rules of a session that works in dir. Its project is the
// git working tree, if there is one.
func RulesOf(session sessionlog.Session, dir string) Rules {
	top := disk.Resolve(dir)
	if repo, found := gitdir.Find(top); found && repo.Top != disk.Resolve(xdg.Home()) {
		top = repo.Top
	}
	project := filepath.Join(xdg.Config(), "permissions", sessionlog.FolderName(top)+".json")
	return Rules{Session: RuleFile(session.Path(sessionRules)), Project: RuleFile(project), Top: top}
}

// Add puts rules in one of the two files.
func (r Rules) Add(file RuleFile, added ...Rule) error {
	return file.update(r.Top, func(rules []Rule) []Rule {
		for _, rule := range added {
			if !slices.ContainsFunc(rules, rule.same) {
				rules = append(rules, rule)
			}
		}
		return rules
	})
}

// CopyTo gives a fork the session's own rules.
func (r Rules) CopyTo(fork sessionlog.Session) error {
	rules, err := r.Session.Load()
	if len(rules) == 0 {
		return err
	}
	return r.Add(RuleFile(fork.Path(sessionRules)), rules...)
}

// rules returns those of the session and the project. A damaged file grants nothing.
func (g *Gate) rules() (all []Rule) {
	for _, file := range []RuleFile{g.Rules.Session, g.Rules.Project} {
		rules, err := file.Load()
		if err != nil {
			g.Box.Warn(fmt.Sprintf("%v, so its rules are not used", err))
		}
		all = append(all, rules...)
	}
	return all
}

// byRules returns an Ask that passes a question on only if rules are lacking, and
// then offers to make them.
func (g *Gate) byRules(ask Ask, lacking func([]Rule) []Rule) Ask {
	return func(ctx context.Context, question Question) (Answer, error) {
		question.Rules = lacking(g.rules())
		if question.Rules == nil {
			return Answer{Allow: true}, nil
		}
		answer, err := ask(ctx, question)
		if err != nil || !answer.Allow || !answer.Always {
			return answer, err
		}
		file := g.Rules.Session
		if answer.Project {
			file = g.Rules.Project
		}
		if err := g.Rules.Add(file, question.Rules...); err != nil {
			g.Box.Warn(fmt.Sprintf("allowed this once, as the rule could not be saved: %v", err))
		}
		return Answer{Allow: true}, nil
	}
}

func (g *Gate) byCommandRules(ask Ask, action *tools.Action) Ask {
	script := action.Command
	if dir := g.Box.Options.Dir; action.Workdir != "" && filepath.Clean(xdg.From(dir, action.Workdir)) != dir {
		script = "cd " + text.Quote(action.Workdir) + " && " + script
	}
	return g.byRules(ask, func(rules []Rule) []Rule { return lacking(rules, script) })
}

func (g *Gate) byRule(ask Ask, need Rule) Ask {
	return g.byRules(ask, func(rules []Rule) []Rule {
		if slices.ContainsFunc(rules, func(r Rule) bool { return r.covers(need, false) }) {
			return nil
		}
		return []Rule{need}
	})
}
