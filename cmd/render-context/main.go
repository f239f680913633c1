// Render-context prints the system context that an agent starts with.
package main

import (
	"errors"
	"io"
	"os"
	"slices"

	"termlings/lib/sys/cli"
	"termlings/lib/sys/diag"
	"termlings/lib/sys/disk"
	"termlings/lib/team/apps"
	"termlings/lib/team/checkout"
	"termlings/lib/team/gate"
	"termlings/lib/team/prompt"
	"termlings/lib/team/workspace"
)

type input struct {
	Agent string `cli:"agent,arg" alias:"slug" value:"SLUG" names:"agent" help:"the agent; without one, the JSON of resolve-apps is read from standard input"`
}

// A selection is what resolve-apps prints.
type selection struct {
	Agent string   `json:"agent"`
	Apps  []string `json:"apps"`
}

type result struct {
	selection
	Sections []prompt.Section `json:"sections"`
}

func main() {
	gate.Main(cli.Tool{Name: "render-context", Summary: "print an agent's system context", Related: []string{"resolve-apps"}, Actions: []cli.Action{{
		Name: "show", Summary: "print the system context that an agent starts with", Run: gate.Do(show),
		Examples: []string{"termlings render-context growth", "termlings resolve-apps growth | termlings render-context"},
	}}})
}

func show(c *gate.Call, in input) error {
	wanted := selection{Agent: in.Agent}
	if in.Agent == "" {
		if err := wanted.readStdin(); err != nil {
			return diag.Hint(err, "run 'termlings render-context SLUG', or 'termlings resolve-apps SLUG | termlings render-context'")
		}
	}
	agent, set, err := c.Inspect(wanted.Agent)
	if err != nil {
		return err
	}
	enabled := set.Enabled()
	if wanted.Apps != nil {
		if enabled, err = narrow(c.WS, set, wanted.Apps); err != nil {
			return err
		}
	}
	own, err := checkout.InUse(c.WS, agent.Slug)
	if err != nil {
		return err
	}
	sections, err := prompt.Sections(c.WS, agent, enabled, own)
	if err != nil {
		return err
	}
	if c.JSON {
		return c.PrintJSON(result{selection{agent.Slug, enabled}, sections})
	}
	_, err = io.WriteString(c, prompt.Join(sections))
	return err
}

func (s *selection) readStdin() error {
	if cli.IsTerminal(os.Stdin) {
		return errors.New("no agent was named")
	}
	data, err := cli.ReadStdin()
	if err != nil {
		return err
	}
	if len(data) == 0 {
		return errors.New("no agent was named, and standard input is empty")
	}
	switch err := disk.DecodeJSON("standard input", data, s); {
	case err != nil:
		return err
	case s.Agent == "":
		return errors.New(`standard input names no "agent", and the operator has no context`)
	case s.Apps == nil:
		return errors.New(`standard input has no "apps" list`)
	}
	return nil
}

// narrow returns the apps of set that are listed or required.
func narrow(ws workspace.Dir, set apps.Set, listed []string) (enabled []string, err error) {
	ids, err := apps.Named(ws, listed, "standard input")
	for _, id := range ids {
		if err := set.Require(id); err != nil {
			diag.Warnf("leaving out %s: %v", id, err)
		}
	}
	for _, app := range set.Manifests() {
		if app.Required || slices.Contains(ids, app.ID) {
			enabled = append(enabled, app.ID)
		}
	}
	return enabled, err
}
