package runtimes

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"termlings/lib/sys/diag"
	"termlings/lib/sys/environ"
	"termlings/lib/sys/libexec"
)

// A Command is what starts an agent's program, taken apart. In
// "env X=1 mise exec -- claude --model opus", X=1 is Env, "mise exec --" is Wrapper,
// and the rest is Words.
type Command struct {
	// Runtime is zero for any other terminal program, which has only Words.
	Runtime Runtime
	Env     environ.Env
	Wrapper []string
	// Words are the program and its own arguments. Ours go between the two.
	Words []string
}

// Parse takes words for the runtime that their program is named after, or else for a
// wrapper of the routed one, which may be zero.
func Parse(words []string, routed Runtime) (Command, error) {
	env, rest := cutEnv(words)
	if len(rest) > 1 && rest[0] == "termlings" && For(rest[1]).Known() {
		rest = rest[1:]
	}
	c := Command{Runtime: routed, Env: env, Words: rest}
	if routed.Definition != nil {
		return c, nil
	}
	if named := For(rest[0]); named.Known() {
		c.Runtime = named
		return c, nil
	}
	if !routed.Known() {
		return Command{Words: words}, nil
	}
	return c, c.findProgram()
}

// cutEnv takes the assignments from a leading env that has no flags. The row has to see
// them, since they may choose the key, the model or the settings.
func cutEnv(words []string) (env environ.Env, rest []string) {
	if filepath.Base(words[0]) != "env" {
		return nil, words
	}
	for i, word := range words[1:] {
		key, value, isAssignment := strings.Cut(word, "=")
		if strings.HasPrefix(word, "-") {
			break
		}
		if !isAssignment {
			return env, words[1+i:]
		}
		env = env.With(key, value)
	}
	return nil, words
}

// findProgram moves to Wrapper what is in front of the word that takes the runtime's arguments.
func (c *Command) findProgram() error {
	words := c.Words
	at := slices.IndexFunc(words, c.Runtime.isNamedBy)
	script := shellScript(words)
	switch {
	case script > 0 && !strings.Contains(words[script], "$@"):
		return diag.Hint(errors.New("the shell's script would drop the arguments that give "+c.Runtime.Name+" its context"), `end the script with "$@"`)
	case script > 0:
		at = script + 1
		if at == len(words) { // the shell takes that word for $0
			words = append(slices.Clone(words), c.Runtime.Name)
		}
	case at < 0: // a script that stands for the program
		at = len(words) - 1
		if flag := slices.IndexFunc(words[1:], func(word string) bool { return strings.HasPrefix(word, "-") }); flag >= 0 {
			at = flag
		}
	case at+2 < len(words) && words[at+1] == "--" && c.Runtime.isNamedBy(words[at+2]): // mise exec claude@2 -- claude
		at += 2
	}
	c.Wrapper, c.Words = words[:at], words[at:]
	if at > 0 && words[at-1] == "termlings" {
		c.Wrapper = words[:at-1]
	}
	return nil
}

// isNamedBy reports whether a word is the program or its package, in any version.
func (r Runtime) isNamedBy(word string) bool {
	if at := strings.LastIndex(word, "@"); at > 0 && !strings.Contains(word[at:], "/") {
		word = word[:at]
	}
	return filepath.Base(word) == r.Name || r.Package != "" && word == r.Package
}

// shellScript returns the index of SCRIPT in "sh -c SCRIPT" or "bash -lc SCRIPT", or 0.
func shellScript(words []string) int {
	shell := slices.IndexFunc(words, func(word string) bool {
		return slices.Contains([]string{"sh", "bash", "dash", "ksh", "zsh"}, filepath.Base(word))
	})
	for i := shell + 1; shell >= 0 && i+1 < len(words) && strings.HasPrefix(words[i], "-"); i++ {
		if !strings.HasPrefix(words[i], "--") && strings.HasSuffix(words[i], "c") {
			return i + 1
		}
	}
	return 0
}

// Name returns the runtime's, or else the program's.
func (c Command) Name() string {
	if c.Runtime.Known() {
		return c.Runtime.Name
	}
	return filepath.Base(c.Words[0])
}

// HostedAgent returns the ACP agent that the builtin runtime hosts in place of ours, or "".
func (c Command) HostedAgent() string { return c.Runtime.hostedAgent(c.Words) }

// Start adds what gives the agent its context and conversation.
func (c Command) Start(l Launch) (Start, error) {
	r := c.Runtime
	if !r.Known() {
		return Start{Argv: c.Words}, nil
	}
	if r.acp != nil {
		return c.startHosted(l)
	}
	start, err := r.driver().arguments(l, c.Words[1:])
	if err != nil {
		return start, err
	}
	program := c.Words[0]
	if r.tool != "" {
		program, err = libexec.Path(r.tool)
	}
	start.Wrapped = len(c.Wrapper) > 0
	start.Argv = slices.Concat(c.Wrapper, []string{program}, start.Argv)
	start.NeverAsks = HasFlag(start.Argv, r.NeverAsk)
	return start, err
}

// BypassFlag returns the argument that switches off the runtime's permission prompts
// or its own sandbox, or "".
func (c Command) BypassFlag() string {
	args := slices.Concat(strings.Fields(strings.Join(c.Wrapper, " ")), c.Words) // a shell's script has words too
	for _, flag := range []string{"--dangerously-skip-permissions", "--dangerously-bypass-approvals-and-sandbox", "--yolo", approveAll} {
		if HasFlag(args, flag) && !slices.Contains(args, flag+"=false") {
			return flag
		}
	}
	if bypass := c.Runtime.driver().bypass; bypass != nil {
		return bypass(args[1:])
	}
	return ""
}
