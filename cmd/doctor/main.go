// Doctor says what works on this machine and in this workspace, and how to mend
// what does not.
package main

import (
	"errors"
	"slices"
	"strings"

	"termlings/lib/sys/cli"
	"termlings/lib/sys/diag"
	"termlings/lib/sys/text"
	"termlings/lib/team/gate"
	"termlings/lib/team/workspace"
)

// The levels of a finding.
const (
	fine    = "ok"
	warning = "warning"
	problem = "problem"
)

type finding struct {
	Area    string `json:"area"`
	Subject string `json:"subject"`
	Level   string `json:"level"`
	Detail  string `json:"detail"`
	Hint    string `json:"hint,omitempty"`
}

type checkup struct {
	OK       bool      `json:"ok"`
	Findings []finding `json:"findings"`

	area string
}

func (c *checkup) add(level, subject, detail, hint string) {
	c.Findings = append(c.Findings, finding{c.area, subject, level, detail, hint})
}

// fail records err, if any, and reports whether there was one.
func (c *checkup) fail(level, subject string, err error) bool {
	if err != nil {
		c.add(level, subject, err.Error(), diag.HintOf(err))
	}
	return err != nil
}

func main() {
	gate.Main(cli.Tool{Name: "doctor", Summary: "check this machine and the workspace", Actions: []cli.Action{{
		Name: "check", Summary: "say which sandboxes and runtimes work here, and check the workspace's files", Run: cli.Do(run),
		Examples: []string{"termlings doctor"},
	}}})
}

func run(call *cli.Call, _ cli.None) error {
	var c checkup
	c.checkSandboxes()
	c.checkRuntimes()
	c.area = "workspace"
	if inWorkspace, err := gate.Open(call); errors.Is(err, workspace.ErrNotFound) {
		c.fail(warning, "folder", err)
	} else if !c.fail(problem, "folder", err) {
		c.checkWorkspace(inWorkspace.WS)
		c.checkLanding(inWorkspace.WS)
		c.checkMachines(inWorkspace.WS)
	}
	c.OK = !slices.ContainsFunc(c.Findings, func(f finding) bool { return f.Level == problem })
	if err := call.Print(c, func() { c.print(call) }); err != nil || c.OK {
		return err
	}
	return cli.Exit(1)
}

func (c *checkup) print(call *cli.Call) {
	for i, f := range c.Findings {
		if i == 0 || f.Area != c.Findings[i-1].Area {
			call.Printf("%s\n", cli.Bold(strings.ToUpper(f.Area[:1])+f.Area[1:]))
		}
		mark := map[string]func(string) cli.Styled{fine: cli.Good, warning: cli.Notice, problem: cli.Bad}[f.Level]
		call.Printf("  %s %s: %s\n", mark(text.Pad(f.Level, 7)), f.Subject, f.Detail)
		if f.Hint != "" {
			call.Printf("          %s\n", cli.Dim(f.Hint))
		}
	}
}
