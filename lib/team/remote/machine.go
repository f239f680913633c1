// Package remote runs an agent's sandbox on another machine, through any command that
// gives a program's standard input and output there.
//
// One process, the link, holds that command for all of a workspace's agents. Each use of
// it is a [Job]. What comes from the other machine is believed no more than an agent is.
package remote

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"termlings/lib/sys/disk"
	"termlings/lib/sys/ids"
	"termlings/lib/sys/sandbox"
	"termlings/lib/sys/text"
	"termlings/lib/team/workspace"
)

// A Machine says where a checkout is that is not on this one. Here its tree is an empty
// directory, whose path stands for the real one.
type Machine struct {
	// On is the command that reaches the machine.
	On string `json:"on"`
	// Place names the directory there that holds all of the agent's. Each clone gets a new
	// one, so that none is ever written over.
	Place string `json:"place"`
	// Tree is the top of the clone there.
	Tree string `json:"tree"`

	Workspace workspace.Dir `json:"-"`
	// here is the directory that stands for Tree.
	here string
}

// IsElsewhere is false for the zero Machine.
func (m Machine) IsElsewhere() bool { return m.On != "" }

// Label names a command in a message.
func Label(on string) string {
	const longest = 60
	words := strings.Fields(text.Line(on))
	if len(on) > longest && len(words) > 2 { // the program and the host say most
		words = []string{words[0], "…", words[len(words)-1]}
	}
	return "'" + strings.Join(words, " ") + "'"
}

func machinePath(tree string) string {
	return filepath.Join(filepath.Dir(filepath.Dir(tree)), "machines", filepath.Base(tree)+".json")
}

// Of returns the machine of the checkout that holds dir. It is zero for this one.
func Of(dir string) (m Machine, err error) {
	tree, checkouts, found := workspace.CheckoutAt(dir)
	if !found || tree != checkouts.Path("agents", filepath.Base(tree)) {
		return m, nil
	}
	if found, err = disk.ReadJSON(machinePath(tree), &m); found {
		m.Workspace = checkouts.Owner()
		m.here = tree
	}
	return m, err
}

// Assign gives the checkout at tree a new place on the machine that on reaches or, if
// that is empty, on this one.
func Assign(ws workspace.Dir, tree, on string) (Machine, error) {
	if on == "" {
		return Machine{}, disk.Remove(machinePath(tree))
	}
	facts, err := Hold(ws, on)
	if err != nil {
		return Machine{}, err
	}
	agent := filepath.Base(tree)
	label := text.Slug(filepath.Base(ws.Project())+"-"+agent, "")
	m := Machine{On: on, Place: fmt.Sprintf("%.40s-%s", cmp.Or(label, "agent"), ids.Hex(8)), Workspace: ws, here: tree}
	m.Tree = facts.place(m.Place).Path("agents", agent)
	return m, m.save()
}

func (m Machine) save() error { return disk.WriteJSON(machinePath(m.here), m, disk.Durable) }

// IsAlsoOn reports whether another command reaches the same clone. If so, it takes that one.
func (m *Machine) IsAlsoOn(on string) (bool, error) {
	other := *m
	other.On = on
	if has, err := other.HasTree(); err != nil || !has {
		return false, err
	}
	*m = other
	return true, m.save()
}

// HasTree is false once the clone is gone, as it is with a container that was replaced.
func (m Machine) HasTree() (bool, error) {
	result, err := ask(m.Workspace, m.On, func(Facts) Job { return Job{Action: Find, Place: m.Place, Agent: filepath.Base(m.here)} })
	return result.Found, err
}

// Remove deletes all that the agent has there.
func (m Machine) Remove() error {
	_, err := ask(m.Workspace, m.On, func(Facts) Job { return Job{Action: Remove, Place: m.Place, Agent: filepath.Base(m.here)} })
	return err
}

// Leave deletes the clone and what was copied there. The agent's own home directory stays.
func (m Machine) Leave() error {
	_, err := ask(m.Workspace, m.On, func(Facts) Job { return Job{Action: Leave, Place: m.Place} })
	return err
}

// There returns the real path of one in the checkout.
func (m Machine) There(path string) string {
	if below, isBelow := strings.CutPrefix(path+"/", m.here+"/"); isBelow && m.IsElsewhere() {
		return filepath.Join(m.Tree, below)
	}
	return path
}

// ProbeOn is [sandbox.Policy.Probe] for a checkout on another machine. It also fails if the
// program, unless that is empty, is not installed there.
func ProbeOn(ws workspace.Dir, on string, o sandbox.Options, program string) (sandbox.Report, error) {
	result, err := ask(ws, on, func(facts Facts) Job {
		job := Job{Action: Probe, Type: o.Type, Grants: newPaths(ws, facts).grants(o.Grants)}
		if program != "" {
			job.Argv = []string{program}
		}
		return job
	})
	// "off" would mean no sandbox, and this machine.
	if backend := result.Report.Backend; err == nil && !slices.Contains(sandbox.Types, backend) {
		err = fmt.Errorf("%s names %q as its sandbox, which is none", Label(on), backend)
	}
	return result.Report, err
}
