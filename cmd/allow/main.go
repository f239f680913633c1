// Allow grants agents' sandboxes a path, a variable or a host.
package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"termlings/lib/sys/cli"
	"termlings/lib/sys/diag"
	"termlings/lib/sys/hosts"
	"termlings/lib/sys/xdg"
	"termlings/lib/team/confine"
	"termlings/lib/team/gate"
	"termlings/lib/team/gateway"
	"termlings/lib/team/launcher"
)

func main() {
	gate.Main(cli.Tool{Name: "allow", Summary: "grant agents' sandboxes a path, a variable or a host", Default: "list", Related: []string{"request", "sandbox-exec"}, Actions: []cli.Action{
		{Name: "read", Summary: "let agents read a path", Run: granting(confine.Read), Examples: []string{"termlings allow read ~/datasets"}},
		{Name: "write", Summary: "let agents write a path, which is made if need be", Run: granting(confine.Write)},
		{Name: "keep", Summary: "pass agents a variable of yours, or of .termlings/.env", Run: granting(confine.Keep),
			Examples: []string{"termlings allow keep DATABASE_URL --agent developer"}},
		{Name: "connect", Summary: "let agents reach a host: NAME, *.NAME, NAME:PORT, or * for all", Run: granting(confine.Connect),
			Examples: []string{"termlings allow connect '*.example.com'", "termlings allow connect localhost:5432 --agent developer"}},
		{Name: "list", Summary: "show what has been granted", Run: gate.Do(list)},
	}})
}

type input struct {
	Value  string `cli:"value,arg,required" help:"the path, the variable's name or the host"`
	Agent  string `cli:"agent" value:"SLUG" names:"agent" help:"only that agent, and not the whole team"`
	Remove bool   `cli:"remove" help:"take the grant back"`
}

type result struct {
	confine.Grant
	Changed bool `json:"changed"`
}

func granting(kind string) cli.Handler {
	return gate.Do(func(c *gate.Call, in input) error {
		if in.Agent != "" {
			agent, err := c.Agent(in.Agent)
			if err != nil {
				return err
			}
			in.Agent = agent.Slug
		}
		grant := confine.Grant{Kind: kind, Value: in.Value, Agent: in.Agent}
		file, err := confine.ReadPolicyFile(c.WS)
		if err != nil {
			return err
		}
		// What was written by hand is taken back as it was written.
		if !in.Remove || !slices.Contains(file.All(), grant) {
			if kind == confine.Read || kind == confine.Write {
				in.Value = xdg.Absolute(in.Value)
			}
			grant, err = confine.NewGrant(c.WS, kind, in.Value, in.Agent)
			// What would be refused now can still be taken back.
			if err != nil && !(in.Remove && slices.Contains(file.All(), grant)) {
				return err
			}
		}
		changed, err := grant.Apply(c.WS, in.Remove)
		if err != nil {
			return err
		}
		if in.Remove && !changed {
			return diag.Hint(fmt.Errorf("%s has no grant to %s %s", whom(grant), kind, grant.Value), "'termlings allow list' shows the grants")
		}
		if kind == confine.Connect && grant.Value != hosts.Everything {
			gateway.Refresh(c.WS, grant.Value)
		} else {
			noteRunning(c, grant, changed)
		}
		verb := "may"
		if in.Remove {
			verb = "may no longer"
		}
		return c.Done(result{grant, changed}, "%s %s %s %s", whom(grant), verb, kind, grant.Value)
	})
}

func whom(grant confine.Grant) string { return cmp.Or(grant.Agent, "the team") }

func noteRunning(c *gate.Call, grant confine.Grant, changed bool) {
	running, _ := launcher.AllRunning(c.WS)
	running = slices.DeleteFunc(running, func(slug string) bool { return grant.Agent != "" && slug != grant.Agent })
	if changed && len(running) > 0 {
		diag.Notef("this holds from an agent's next start: termlings spawn --respawn %s", strings.Join(running, " "))
	}
}

func list(c *gate.Call, _ cli.None) error {
	file, err := confine.ReadPolicyFile(c.WS)
	if err != nil {
		return err
	}
	grants := file.All()
	return c.Print(grants, func() {
		var rows [][]any
		for _, grant := range grants {
			rows = append(rows, []any{whom(grant), grant.Kind, grant.Value})
		}
		c.Table([]string{"WHO", "MAY", "WHAT"}, rows)
		for _, grant := range grants {
			if err := grant.CheckEffect(c.WS); err != nil {
				diag.Notef("a grant to write has no effect: %v", err)
			}
		}
		if rows == nil {
			diag.Notef("nothing is granted beyond the defaults")
		}
	})
}
