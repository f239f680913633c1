// Complete tells a shell what may come next on a termlings command line.
//
// It learns everything by running the other tools, so an agent is offered only
// what its allowlist lets it see.
package main

import (
	"embed"
	"strings"
	"unicode"

	"termlings/lib/sys/cli"
	"termlings/lib/sys/text"
	"termlings/lib/team/gate"
)

//go:embed scripts
var scripts embed.FS

type input struct {
	Script string   `cli:"script" value:"SHELL" choices:"bash,zsh,fish" help:"print the script that sets up a shell"`
	Words  []string `cli:"words,tail" value:"WORD" help:"what follows termlings; the last is the one to complete, and may be empty"`
}

type candidate struct {
	Word        string `json:"word"`
	Description string `json:"description"`
}

func main() {
	gate.Main(cli.Tool{Name: "complete", Summary: "complete a command line", Actions: []cli.Action{{
		Name: "list", Summary: "list the words that may come next, for a shell's completion", Run: cli.Do(list),
		Examples: []string{"termlings complete --script zsh", "termlings complete -- task cl"},
	}}})
}

func list(c *cli.Call, in input) error {
	if in.Script != "" {
		script, err := scripts.ReadFile("scripts/termlings." + in.Script)
		c.Printf("%s", string(script))
		return err
	}
	if len(in.Words) == 0 {
		in.Words = []string{""}
	}
	before, typed := in.Words[:len(in.Words)-1], in.Words[len(in.Words)-1]
	var fitting []candidate
	for _, next := range candidates(before, typed) {
		if strings.HasPrefix(next.Word, typed) && !strings.ContainsFunc(next.Word, needsQuoting) {
			fitting = append(fitting, candidate{next.Word, text.Cut(text.Line(next.Description), 60)})
		}
	}
	return c.Print(fitting, func() {
		for _, next := range fitting {
			c.Printf("%s\t%s\n", next.Word, next.Description)
		}
	})
}

// needsQuoting keeps a name that an agent chose from becoming shell syntax.
func needsQuoting(r rune) bool {
	return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("-_.:,=@+/", r)
}
