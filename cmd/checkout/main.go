// Checkout lists, compares, enters and removes the clones that agents work in.
package main

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"syscall"

	"termlings/lib/app/landings"
	"termlings/lib/sys/cli"
	"termlings/lib/sys/diag"
	"termlings/lib/sys/git"
	"termlings/lib/team/checkout"
	"termlings/lib/team/gate"
)

func main() {
	gate.Main(cli.Tool{Name: "checkout", Summary: "look at the clones that agents work in", Default: "list", Related: []string{"land", "spawn"}, Actions: []cli.Action{
		{Name: "list", Summary: "show each checkout, and how far it is from the operator's branch", Run: gate.Do(list)},
		{Name: "diff", Summary: "print an agent's unlanded work as a patch, uncommitted files too", Run: gate.Do(diff),
			Examples: []string{"termlings checkout diff developer --stat"}},
		{Name: "shell", Summary: "open a shell, or run a command, in an agent's checkout and sandbox", Run: gate.Do(shell),
			Examples: []string{"termlings checkout shell developer -- git log -3"}},
		{Name: "remove", Summary: "delete a checkout and its branch", Run: gate.Do(remove)},
		{Name: "serve", Summary: "answer git fetch; a checkout's origin runs this", Run: gate.Do(serve)},
	}})
}

type agentInput struct {
	Agent string `cli:"slug,arg,required" alias:"agent" names:"agent" help:"the agent"`
}

// find also takes the slug of an agent that no longer has a SOUL.md.
func find(c *gate.Call, name string) (*checkout.Checkout, error) {
	own, err := checkout.Find(c.WS, name)
	if err == nil {
		return own, nil
	}
	agent, err := c.Agent(name)
	if err != nil {
		return nil, err
	}
	return checkout.Find(c.WS, agent.Slug)
}

type diffInput struct {
	agentInput
	Stat bool `cli:"stat" help:"only count the changed lines of each file"`
}

type patch struct {
	Agent string `json:"agent"`
	Patch string `json:"patch"`
}

func diff(c *gate.Call, in diffInput) error {
	own, err := find(c, in.Agent)
	if err != nil {
		return err
	}
	var options []string
	if in.Stat {
		options = append(options, "--stat")
	}
	changes, err := own.Diff(options...)
	if err != nil {
		return err
	}
	if !c.JSON && !cli.IsTerminal(os.Stdout) { // as it is, for git apply
		_, err := io.WriteString(c, changes)
		return err
	}
	return c.Print(patch{own.Agent, changes}, func() { c.Printf("%s", changes) })
}

type shellInput struct {
	agentInput
	Command []string `cli:"command,tail" help:"what to run in place of $SHELL"`
}

func shell(c *gate.Call, in shellInput) error {
	own, err := find(c, in.Agent)
	if err != nil {
		return err
	}
	if len(in.Command) == 0 {
		in.Command = []string{cmp.Or(os.Getenv("SHELL"), "/bin/sh")}
	}
	spec, err := own.AgentCommand(in.Command...)
	if err != nil {
		return err
	}
	if err := os.Chdir(spec.Dir); err != nil {
		return err
	}
	return syscall.Exec("/bin/sh", append([]string{"sh", "-c", `exec "$@"`, "sh"}, spec.Argv...), spec.Env)
}

type removeInput struct {
	agentInput
	Force bool `cli:"force" alias:"f" help:"even if unlanded work is lost"`
}

type removal struct {
	Agent string `json:"agent"`
	Path  string `json:"path"`
	// Commit is where the branch was.
	Commit string `json:"commit"`
}

func remove(c *gate.Call, in removeInput) error {
	own, err := find(c, in.Agent)
	if err != nil {
		return err
	}
	open, err := landings.Open(c.WS)
	if err != nil {
		return err
	}
	for _, l := range open {
		if l.Agent == own.Agent && !l.State.Final() {
			return diag.Hint(fmt.Errorf("the landing %s of %s is not over", l.ID, l.Agent), "wait for it, or end it with 'termlings land reject %s REASON'", l.ID)
		}
	}
	tip, err := own.Remove(in.Force)
	if err != nil {
		return err
	}
	return c.Done(removal{own.Agent, own.Machine.There(own.Tree), tip}, "removed the checkout of %s; %s was at %s", own.Agent, own.Branch, git.Short(tip))
}

type serveInput struct {
	Address   string `cli:"address,arg" help:"what git adds; it is not used"`
	Protocol  string `cli:"protocol" help:"the value of GIT_PROTOCOL"`
	Submodule string `cli:"submodule" value:"PATH" help:"serve that submodule"`
}

func serve(c *gate.Call, in serveInput) error {
	project, err := checkout.Open(c.WS)
	if err != nil {
		return err
	}
	cli.OpenStdin()
	return project.Serve(c.Caller.Slug, in.Submodule, in.Protocol)
}
