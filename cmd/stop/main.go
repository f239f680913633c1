// Stop ends agents and everything that they started.
package main

import (
	"errors"
	"slices"
	"sync"

	"termlings/lib/app/browser"
	"termlings/lib/sys/cli"
	"termlings/lib/sys/diag"
	"termlings/lib/team/due"
	"termlings/lib/team/gate"
	"termlings/lib/team/launcher"
)

type input struct {
	Slugs []string `cli:"slug,rest" alias:"agent" names:"agent" help:"the agents to stop"`
	All   bool     `cli:"all" help:"stop every running agent but the caller; for the operator, the scheduler and the browser too"`
}

type result struct {
	Agent      string `json:"agent"`
	WasRunning bool   `json:"wasRunning"`
}

func main() {
	gate.Main(cli.Tool{Name: "stop", Summary: "stop agents", Actions: []cli.Action{{
		Name: "run", Summary: "stop agents and everything that they started; their mail stays queued", Run: gate.Do(stop),
		Examples: []string{"termlings stop developer", "termlings stop --all"},
	}}})
}

func stop(c *gate.Call, in input) error {
	slugs, err := targets(c, in)
	if err != nil {
		return err
	}
	results, errs := make([]result, len(slugs)), make([]error, len(slugs))
	var stopping sync.WaitGroup
	for i, slug := range slugs {
		stopping.Go(func() {
			results[i].Agent = slug
			results[i].WasRunning, errs[i] = launcher.Stop(c.WS, slug)
		})
	}
	stopping.Wait()
	var hadScheduler, hadBrowser bool
	var browserErr error
	if in.All && !c.Caller.IsAgent() {
		hadScheduler, err = due.StopScheduler(c.WS)
		hadBrowser, browserErr = browser.Stop(c.WS)
	}
	return errors.Join(append(errs, err, browserErr, c.Print(results, func() {
		if len(results) == 0 {
			c.Printf("No agent is running.\n")
		}
		for i, r := range results {
			if !r.WasRunning {
				c.Printf("%s was not running\n", r.Agent)
			} else if errs[i] == nil {
				c.Printf("stopped %s\n", r.Agent)
			}
		}
		if hadScheduler && err == nil {
			c.Printf("stopped the scheduler\n")
		}
		if hadBrowser && browserErr == nil {
			c.Printf("stopped the browser\n")
		}
	}))...)
}

func targets(c *gate.Call, in input) (slugs []string, err error) {
	if in.All == (len(in.Slugs) > 0) {
		return nil, diag.Hint(errors.New("name the agents to stop, or give --all"), "'termlings presence' shows who is running")
	}
	running, err := launcher.AllRunning(c.WS)
	if in.All || err != nil {
		return slices.DeleteFunc(running, func(slug string) bool { return c.Caller.IsAgent() && slug == c.Caller.Slug }), err
	}
	for _, name := range in.Slugs {
		if !slices.Contains(running, name) { // a running agent stops whatever has become of its SOUL.md
			agent, err := c.Agent(name)
			if err != nil {
				return nil, err
			}
			name = agent.Slug
		}
		slugs = append(slugs, name)
	}
	return slugs, nil
}
