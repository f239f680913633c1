package checkout

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"termlings/lib/sys/diag"
	"termlings/lib/sys/disk"
	"termlings/lib/sys/jsonx"
	"termlings/lib/sys/text"
	"termlings/lib/team/launcher"
	"termlings/lib/team/remote"
	"termlings/lib/team/roster"
	"termlings/lib/team/spawnfile"
	"termlings/lib/team/workspace"
)

// A Checkout is one agent's clone, which may not have been made yet.
type Checkout struct {
	Record
	Project *Project
	// Tree is the top of the clone. If Machine is another, it is empty, and stands for the
	// real one in the arguments of sandbox-exec.
	Tree    string
	Machine remote.Machine
}

// A Record is kept beside a clone, out of its agent's reach.
type Record struct {
	Agent  string `json:"agent"`
	Branch string `json:"branch"`
	// Made is whether the clone is complete.
	Made bool `json:"made"`
	// Sandbox is the backend that the agent last ran under, or [launcher.NoSandbox].
	Sandbox string `json:"sandbox"`
	// Upstream is the operator's branch that the agent's was last based on.
	Upstream string `json:"upstream,omitempty"`
	// Setup is the set-up command that has succeeded in it.
	Setup string `json:"setup,omitempty"`
	// Reminded is the unlanded work that the agent has been told of.
	Reminded Work         `json:"reminded,omitempty"`
	Unknown  jsonx.Object `json:",unknown"`
}

// ErrNone is wrapped by the error for an agent that has no checkout.
var ErrNone = errors.New("has no checkout of its own")

// Dir returns the counterpart of the project's directory.
func (c *Checkout) Dir() string { return filepath.Join(c.Tree, c.Project.Prefix) }

// On returns the command that reaches the machine where the clone is or, if it has not
// been made, where spawn.json puts it. It is empty for this one.
func (c *Checkout) On() (string, error) {
	if c.Made {
		return c.Machine.On, nil
	}
	config, err := spawnfile.Load(c.Project.WS)
	if err != nil {
		return "", err
	}
	return spawnfile.Elsewhere(config.WorkplaceFor(c.Agent).On)
}

func (c *Checkout) recordPath() string { return c.Project.place.Path("records", c.Agent+".json") }

func (c *Checkout) update(change func(*Record)) error {
	return disk.UpdateJSON(c.recordPath(), disk.Durable, func(r *Record, found bool) error {
		if !found {
			*r = c.Record
		}
		change(r)
		c.Record = *r
		return nil
	})
}

// Of returns the checkout of an agent, whether or not it has been made.
func (p *Project) Of(slug string) (*Checkout, error) {
	tree, err := disk.Child(p.place.Path("agents"), slug, "")
	if err != nil {
		return nil, err
	}
	c := &Checkout{Record: Record{Agent: slug}, Project: p, Tree: tree}
	if c.Machine, err = remote.Of(tree); err != nil {
		return nil, err
	}
	if found, err := disk.ReadJSON(c.recordPath(), &c.Record); err != nil || found {
		return c, err
	}
	c.Branch = workspace.BranchPrefix + slug
	if _, err := p.Repo.Run("check-ref-format", "refs/heads/"+c.Branch); err != nil {
		agent, _ := roster.Read(p.WS, roster.Agent, slug)
		c.Branch = workspace.BranchPrefix + text.Slug(slug+"-"+agent.DNA, "")
	}
	return c, nil
}

// All returns the checkouts that have been made, also of agents that are gone.
func (p *Project) All() ([]*Checkout, error) {
	slugs, err := disk.Files(p.place.Path("records"), ".json")
	var all []*Checkout
	for _, slug := range slugs {
		c, err := p.Of(slug)
		if err != nil {
			return nil, err
		}
		if c.Made {
			all = append(all, c)
		}
	}
	return all, err
}

// Find returns the checkout that has been made for an agent. If there is none,
// the error wraps [ErrNone].
func Find(ws workspace.Dir, slug string) (*Checkout, error) {
	p, err := Open(ws)
	if errors.Is(err, ErrNoRepository) {
		return nil, diag.Hint(fmt.Errorf("%s %w: %v", slug, ErrNone, err), "%s", diag.HintOf(err))
	}
	if err != nil {
		return nil, err
	}
	c, err := p.Of(slug)
	if err == nil && !c.Made {
		return nil, diag.Hint(fmt.Errorf("%s %w", slug, ErrNone), "it gets one when it starts, unless spawn.json has it share the project's directory")
	}
	return c, err
}

// Choose returns the checkout for an agent to work in, or nil if it is to share
// the project's directory. Kind is a value of [spawnfile.Workplace.Checkout].
func Choose(ws workspace.Dir, slug, kind string) (*Checkout, error) {
	if kind == spawnfile.Shared {
		return nil, nil
	}
	p, err := Open(ws)
	if kind == "" && errors.Is(err, ErrNoRepository) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return p.Of(slug)
}

// InUse returns the checkout that an agent works in now or would on its next
// start, or nil if that is the project's directory.
func InUse(ws workspace.Dir, slug string) (*Checkout, error) {
	if _, running := launcher.Running(ws, slug); running {
		launch, _, _ := launcher.Read(ws, slug)
		return Choose(ws, slug, cmp.Or(launch.Checkout, spawnfile.Shared))
	}
	config, err := spawnfile.Load(ws)
	if err != nil {
		return nil, err
	}
	return Choose(ws, slug, config.WorkplaceFor(slug).Checkout)
}

// counterparts returns a list like PATH in which each directory of the
// operator's tree is replaced by that of the clone.
func (p *Project) counterparts(list, tree string) string {
	if strings.HasPrefix(tree, p.Repo.Dir+"/") { // the repository is the home directory
		return list
	}
	dirs := filepath.SplitList(list)
	for i, dir := range dirs {
		if below, isBelow := strings.CutPrefix(dir+"/", p.Repo.Dir+"/"); isBelow {
			dirs[i] = filepath.Join(tree, below)
		}
	}
	return strings.Join(dirs, ":")
}
