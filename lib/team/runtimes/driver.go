package runtimes

import "termlings/lib/sys/environ"

// A driver is the code that starts a runtime and reads what it writes. Any part may be
// missing. It is kept out of the row, so that the many tools which only ask about
// runtimes do not link it.
type driver struct {
	login       Login
	variables   func(user environ.Env) []string
	bypass      func(args []string) string
	check       func(args []string, env environ.Env) error
	defuse      func(text string) string
	arguments   func(l Launch, own []string) (Start, error)
	home        func(user environ.Env, at Place) (Home, error)
	transcripts transcriptFormat
	connect     func(own []string, user environ.Env) (Connection, error)
	redact      func(path string, content []byte, c Connection) ([]byte, error)
	locate      func(l Launch, own []string, conversation string, since int64) (id string, err error)
}

func (r Runtime) driver() (d driver) {
	switch {
	case r.Definition != nil:
		d = driver{home: r.Definition.home, variables: func(environ.Env) []string { return r.Definition.Variables }}
	case r.Name == "claude":
		d = claudeDriver()
	case r.Name == "codex":
		d = codexDriver()
	case r.Name == "gemini":
		d = geminiDriver()
	case r.Name == "opencode":
		d = opencodeDriver()
	case r.Name == "pi":
		d = piDriver()
	case r.Name == Builtin:
		d = builtinDriver()
	}
	if r.acp != nil { // our console keeps the transcript
		d.transcripts = journals()
		d.locate = locateHostedSession
	}
	return d
}

// Variables returns the patterns of those that it is given: its keys and settings.
func (r Runtime) Variables(user environ.Env) []string {
	if variables := r.driver().variables; variables != nil {
		return variables(user)
	}
	return nil
}
