package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"termlings/lib/proto/mcp"
	"termlings/lib/sys/cli"
	"termlings/lib/sys/diag"
	"termlings/lib/sys/disk"
	"termlings/lib/sys/gitdir"
	"termlings/lib/sys/jsonx"
	"termlings/lib/team/trust"
)

// A target is the list that an action changes.
type target struct {
	source
	Project bool `cli:"project" help:"change the project's .mcp.json"`
}

type addInput struct {
	Name      string            `cli:"name,arg,required" help:"what to call it"`
	URL       string            `cli:"url,arg" help:"its address, for a server on the web"`
	Command   []string          `cli:"command,tail" help:"the program and its arguments, for any other"`
	Env       map[string]string `cli:"env" help:"a variable for the program"`
	Header    []string          `cli:"header" value:"'NAME: VALUE'" help:"a header for each request"`
	Transport string            `cli:"transport" choices:"stdio,http,sse" help:"by default the address or program decides"`
	Allow     []string          `cli:"allow,commas" value:"TOOL" help:"a tool that needs no approval"`
	target
}

type removeInput struct {
	Name string `cli:"name,arg,required" help:"the server"`
	target
}

type trustInput struct {
	Server string `cli:"server,arg" help:"one of the project's servers; all by default"`
	Yes    bool   `cli:"yes" help:"do not ask"`
	Revoke bool   `cli:"revoke" help:"take back what this command accepted"`
}

// A setting is one server's place in a list.
type setting struct {
	Server string `json:"server"`
	File   string `json:"file"`
}

func (t target) path() (string, error) {
	switch {
	case t.Project && t.Config != "":
		return "", errors.New("give --project or --config, not both")
	case !t.Project:
		return cmp.Or(t.Config, mcp.DefaultConfig()), nil
	}
	here, err := disk.Physical(".")
	if err != nil {
		return "", err
	}
	var path string
	for _, dir := range gitdir.Upward(here) { // the nearest that exists, or else at the top
		path = filepath.Join(dir, mcp.ProjectFile)
		if disk.Exists(path) {
			break
		}
	}
	return path, nil
}

func (in addInput) entry() (json.RawMessage, error) {
	entry := struct {
		Type    string            `json:"type,omitempty"`
		Command string            `json:"command,omitempty"`
		Args    []string          `json:"args,omitempty"`
		Env     map[string]string `json:"env,omitempty"`
		URL     string            `json:"url,omitempty"`
		Headers map[string]string `json:"headers,omitempty"`
		Allow   []string          `json:"allow_tools,omitempty"`
	}{Type: in.Transport, Env: in.Env, URL: in.URL, Headers: map[string]string{}, Allow: in.Allow}
	switch isCommand := len(in.Command) > 0; {
	case isCommand == (in.URL != ""), !isCommand && !strings.Contains(in.URL, "://") && !strings.Contains(in.URL, "${"):
		return nil, diag.Hint(errors.New("a server has either an address or a program"), "write 'termlings mcp add NAME URL' or 'termlings mcp add NAME -- PROGRAM ARGUMENT...'")
	case isCommand && len(in.Header) > 0, !isCommand && len(in.Env) > 0:
		return nil, errors.New("--env is for a program, and --header for an address")
	case isCommand:
		entry.Command = in.Command[0]
		entry.Args = in.Command[1:]
	case in.Project: // Claude Code reads that file too, and needs the type
		entry.Type = cmp.Or(entry.Type, "http")
	}
	for _, header := range in.Header {
		name, value, found := strings.Cut(header, ":")
		if !found {
			return nil, diag.Hint(errors.New("a header has no colon"), "write --header 'NAME: VALUE'")
		}
		entry.Headers[strings.TrimSpace(name)] = strings.TrimSpace(value)
	}
	return jsonx.Marshal(entry)
}

func add(c *cli.Call, in addInput) error {
	path, err := in.path()
	entry, entryErr := in.entry()
	if err = cmp.Or(err, entryErr); err != nil {
		return err
	}
	server, err := mcp.Add(path, in.Name, entry)
	if err == nil && in.Project { // the user has just written it
		err = server.Trust()
	}
	if err != nil {
		return err
	}
	return c.Done(setting{in.Name, path}, "Added %s to %s.", in.Name, path)
}

func remove(c *cli.Call, in removeInput) error {
	path, err := in.path()
	if err != nil {
		return err
	}
	if err := mcp.Remove(path, in.Name); err != nil {
		return err
	}
	return c.Done(setting{in.Name, path}, "Removed %s from %s.", in.Name, path)
}

func accept(c *cli.Call, in trustInput) error {
	servers, err := source{}.servers(in.Server)
	if err != nil {
		return err
	}
	var changed []setting
	for _, server := range servers {
		switch {
		case filepath.Base(server.File) != mcp.ProjectFile || server.Untrusted == in.Revoke:
			continue
		case in.Revoke && trust.Vouches(server.File):
			err = diag.Hint(fmt.Errorf("%s is trusted with its workspace", server.File), "see 'termlings trust --help'")
		case in.Revoke:
			err = server.Distrust()
		default:
			var yes bool
			if yes, err = in.confirm(server); yes {
				err = server.Trust()
			} else if err == nil {
				continue
			}
		}
		if err != nil {
			return err
		}
		changed = append(changed, setting{server.Name, server.File})
	}
	return c.Print(changed, func() {
		if changed == nil {
			diag.Notef("nothing was changed")
		}
		state := "trusted"
		if in.Revoke {
			state = "no longer trusted"
		}
		for _, s := range changed {
			c.Printf("%s is %s.\n", s.Server, state)
		}
	})
}

func (in trustInput) confirm(server mcp.Server) (bool, error) {
	diag.Notef("%s has the server %q: %s", server.File, server.Name, server.Entry)
	switch {
	case in.Yes:
		return true, nil
	case !cli.Interactive():
		return false, diag.Hint(errors.New("nobody is here to accept it"), "run this on a terminal, or add --yes")
	}
	return cli.Confirm("It would run outside the sandbox, with your files and variables. Trust it?", false)
}
