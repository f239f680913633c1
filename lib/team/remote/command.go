package remote

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"termlings/lib/sys/disk"
	"termlings/lib/sys/ids"
	"termlings/lib/sys/libexec"
	"termlings/lib/sys/sandbox"
	"termlings/lib/sys/text"
	"termlings/lib/sys/xdg"
	"termlings/lib/team/launcher"
	"termlings/lib/team/roster"
)

// A Command is what to run in a checkout on another machine. Its paths are this machine's.
type Command struct {
	Options sandbox.Options
	Argv    []string
	// AgentDir holds the agent's home directory and its runtime's.
	AgentDir string
	// Carry is copied there first, and again whenever the file Watch changes.
	Carry []string
	Watch string
	// Transcripts is the runtime's directory, or "".
	Transcripts string
	Login       Login
	// Terminal gives it one, like that of our standard input.
	Terminal bool
	// Launched marks the agent's own program, which runs only once at a time.
	Launched bool
	Signals  <-chan os.Signal
	// Gateway is its way to the network, unless it is nil.
	Gateway sandbox.Gateway
}

// UnreadPath returns the file that exists while a launched program has input on the way,
// and LostPath the one that says why its link has dropped.
func UnreadPath(calls string) string { return calls + ".unread" }
func LostPath(calls string) string   { return calls + ".lost" }

// plan says the command in the other machine's paths.
func (m Machine) plan(c Command, facts Facts) (Job, *carrier) {
	o := c.Options
	place := facts.place(m.Place)
	job := Job{Action: Run, Place: m.Place, Agent: filepath.Base(m.here), Type: o.Type, Sole: c.Launched, Proxied: c.Gateway != nil}
	p := newPaths(m.Workspace, facts)
	p.add(m.here, place.Path("agents", job.Agent))
	p.add(c.AgentDir, place.Path("own"))
	p.add(string(m.Workspace), string(WorkspaceIn(place)))
	if o.Calls != "" {
		job.Calls = filepath.Join(facts.Sockets, ids.Hex(16))
		p.add(o.Calls, job.Calls)
	}
	carried := &carrier{paths: p}
	for _, path := range o.Hide {
		carried.hidden = append(carried.hidden, disk.Resolve(xdg.From(o.Dir, path)))
	}
	job.HomeLinks = map[string]string{}
	for _, path := range slices.Compact(slices.Sorted(slices.Values(c.Carry))) {
		there, isKnown := p.of(path)
		if _, inWorkspace := below(string(m.Workspace), path); !isKnown || inWorkspace {
			there = place.Path("carried", path)
			p.add(path, there)
		}
		one := cargo{path: path, adds: path == m.here}
		one.name, _ = below(string(place), there)
		_, isAgents := below(c.AgentDir, path)
		_, isLaunchers := below(launcher.RuntimeRoot(), path)
		one.isOurs = isAgents || isLaunchers
		if name, inHome := below(xdg.Home(), path); inHome && !isKnown && !one.isOurs {
			job.HomeLinks[name] = there
		}
		carried.cargoes = append(carried.cargoes, one)
		job.Carried = append(job.Carried, one.name)
	}
	if c.Transcripts != "" {
		there, _ := p.of(c.Transcripts)
		job.Transcripts, _ = below(string(place), there)
	}
	if given := o.Given.Get("PATH"); given != "" {
		p.add(given, p.searchPath(given))
	}
	job.Login = Login{c.Login.Runtime, p.inText(c.Login.Copy)}
	job.Dir, _ = p.of(o.Dir)
	job.Home, _ = p.of(o.Home)
	job.Grants = p.grants(o.Grants)
	job.Given = p.inTexts(o.Given)
	job.Argv = p.inArguments(c.Argv)
	return job, carried
}

// Script runs a shell script in the checkout's sandbox, for a path that its agent has
// named. There the script can reach no more than the agent.
func (m Machine) Script(o sandbox.Options, input []byte, script string, args ...string) (output []byte, err error) {
	program, err := libexec.Path("sandbox-exec")
	if err != nil {
		return nil, err
	}
	o.NoNetwork = true
	cmd := exec.Command(program, slices.Concat(o.Args(), []string{"--", "/bin/sh", "-ec", script, "sh"}, args)...)
	cmd.Env = roster.Caller{}.Environ(m.Workspace, os.Environ())
	cmd.Stdin = bytes.NewReader(input)
	output, said, err := disk.Document.Run(cmd)
	if len(said) > 0 && err != nil {
		err = fmt.Errorf("%s: %w", text.Line(text.Lossy(string(said))), err)
	}
	return output, err
}
