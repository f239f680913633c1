package roster

import (
	"cmp"
	"os"
	"slices"
	"strings"

	"termlings/lib/sys/environ"
	"termlings/lib/team/workspace"
)

// A Caller is whoever runs a tool: the operator or an agent.
type Caller struct {
	Member
	// Session is the id of the agent's session, or "".
	Session string

	ws workspace.Dir // where to look up who reports to it
}

// IsAgent reports whether the caller is an agent.
func (c Caller) IsAgent() bool { return c.Kind == Agent }

// OnlyAppsVariable lists apps, with commas, to which an agent's own are narrowed.
const OnlyAppsVariable = "TERMLINGS_ONLY_APPS"

// CallerIsAgent reports whether the environment names an agent as the caller.
func CallerIsAgent() bool {
	return os.Getenv("TERMLINGS_AGENT_SLUG")+os.Getenv("TERMLINGS_SESSION_ID") != ""
}

// Identify returns the caller that the environment names. A launcher sets that
// environment afresh for each call that it serves, so a sandboxed agent cannot
// choose it.
//
// If the agent's SOUL.md cannot be read, Identify returns the error together
// with a caller that manages nobody and lists no apps.
func Identify(ws workspace.Dir) (Caller, error) {
	slug, session := os.Getenv("TERMLINGS_AGENT_SLUG"), os.Getenv("TERMLINGS_SESSION_ID")
	dna := os.Getenv("TERMLINGS_AGENT_DNA")
	if slug == "" && session == "" {
		return Caller{Member: Operator(ws)}, nil
	}
	name := cmp.Or(slug, dna, session)
	m, err := Read(ws, Agent, name)
	if slug == "" {
		m, err = FindAgent(ws, name)
	}
	if err != nil {
		m = Member{Kind: Agent, Slug: name, Name: cmp.Or(os.Getenv("TERMLINGS_AGENT_NAME"), name), DNA: cmp.Or(dna, DNAFor(name)), Apps: []string{}}
	}
	if only, narrowed := os.LookupEnv(OnlyAppsVariable); narrowed {
		m.Apps = slices.DeleteFunc(strings.Split(only, ","), func(app string) bool {
			return m.Apps != nil && !slices.ContainsFunc(m.Apps, func(own string) bool { return strings.EqualFold(own, app) })
		})
	}
	return Caller{m, session, ws}, err
}

// Environ returns env with the identity of c, and none of any other agent.
func (c Caller) Environ(ws workspace.Dir, env environ.Env) environ.Env {
	env = env.Without(func(key string) bool {
		return strings.HasPrefix(key, "TERMLINGS_AGENT_") || key == "TERMLINGS_CONTEXT_FILE" || key == "TERMLINGS_SESSION_ID"
	}).With("TERMLINGS_IPC_DIR", string(ws))
	if !c.IsAgent() {
		return env
	}
	return append(env, "TERMLINGS_SESSION_ID="+c.Session, "TERMLINGS_AGENT_SLUG="+c.Slug,
		"TERMLINGS_AGENT_NAME="+c.Name, "TERMLINGS_AGENT_DNA="+c.DNA)
}
