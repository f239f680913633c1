// Port gives the operator an address for a server that an agent has started.
package main

import (
	"errors"
	"fmt"
	"io/fs"
	"strconv"

	"termlings/lib/sys/cli"
	"termlings/lib/sys/diag"
	"termlings/lib/team/confine"
	"termlings/lib/team/gate"
	"termlings/lib/team/gateway"
	"termlings/lib/team/launcher"
)

type input struct {
	Agent string `cli:"agent,arg,required" names:"agent" help:"the agent"`
	Port  int    `cli:"port,arg,required" help:"the port on which its server listens"`
}

type result struct {
	Agent string `json:"agent"`
	Port  int    `json:"port"`
	// Address is HOST:PORT on this machine, and URL the same for a web server.
	Address string `json:"address"`
	URL     string `json:"url"`
}

func main() {
	gate.Main(cli.Tool{Name: "port", Summary: "reach a server that an agent has started", Related: []string{"allow", "proxy"}, Actions: []cli.Action{{
		Name: "open", Summary: "print an address that leads to a port of the agent's, for as long as the agent runs", Run: gate.Do(open),
	}}})
}

func open(c *gate.Call, in input) error {
	if in.Port < 1 || in.Port > 65535 {
		return fmt.Errorf("%d is not a port: give one from 1 to 65535", in.Port)
	}
	agent, err := c.Agent(in.Agent)
	if err != nil {
		return err
	}
	if _, running := launcher.Running(c.WS, agent.Slug); !running {
		return diag.Hint(fmt.Errorf("%s %w", agent.Slug, launcher.ErrNotRunning), "start it with 'termlings spawn %s'", agent.Slug)
	}
	record, _, err := launcher.Read(c.WS, agent.Slug)
	if err != nil {
		return err
	}
	port := in.Port
	if record.Sandbox != launcher.NoSandbox {
		port, err = gateway.Ask(confine.ControlSocket(launcher.CallsDir(c.WS, agent.Slug)), gateway.Request{Publish: in.Port})
	}
	if errors.Is(err, fs.ErrNotExist) {
		return diag.Hint(fmt.Errorf("the sandbox of %s has no proxy", agent.Slug), "remove noNetwork from sandbox.json, and start it again")
	} else if err != nil {
		return err
	}
	address := "127.0.0.1:" + strconv.Itoa(port)
	r := result{agent.Slug, in.Port, address, "http://" + address}
	return c.Print(r, func() { c.Printf("%s\n", r.URL) })
}
