// Package hire adds and removes agents. It keeps slugs and DNA unique, and
// never lets an agent give another more than it has itself.
package hire

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"termlings/lib/sys/diag"
	"termlings/lib/sys/disk"
	"termlings/lib/sys/frontmatter"
	"termlings/lib/team/apps"
	"termlings/lib/team/roster"
	"termlings/lib/team/workspace"
)

// A Desk adds agents on behalf of one caller. While it is open, no other can.
type Desk struct {
	ws     workspace.Dir
	caller roster.Caller
	lock   *disk.Lock
	roster roster.Roster
	// folders are those with a SOUL.md, readable or not.
	folders []string
}

// Open waits until nobody else is adding agents. The zero caller is the operator.
func Open(ws workspace.Dir, caller roster.Caller) (*Desk, error) {
	lock, err := disk.Acquire(ws.Path("agents"))
	if err != nil {
		return nil, err
	}
	d := &Desk{ws: ws, caller: caller, lock: lock}
	if d.roster, err = roster.Load(ws); err == nil {
		d.folders, err = roster.Slugs(ws, roster.Agent)
	}
	if err != nil {
		lock.Release()
		return nil, err
	}
	return d, nil
}

// Close lets others add agents.
func (d *Desk) Close() { d.lock.Release() }

// taken ignores letter case, as lookups and some file systems do.
func (d *Desk) taken(slug string) (folder string, ok bool) {
	if i := slices.IndexFunc(d.folders, func(s string) bool { return strings.EqualFold(s, slug) }); i >= 0 {
		return d.folders[i], true
	}
	return "", false
}

type exists struct{ slug string }

func (e exists) Error() string      { return fmt.Sprintf("agent %q already exists", e.slug) }
func (exists) Is(target error) bool { return target == fs.ErrExist }

// Add writes a new agent and returns it as written, with a name, a DNA and a
// manager if it had none. If its slug is taken, the error wraps [fs.ErrExist].
func (d *Desk) Add(m roster.Member) (roster.Member, error) {
	if folder, taken := d.taken(m.Slug); taken {
		return m, exists{folder}
	}
	return d.write(m, disk.Create)
}

// Replace is [Desk.Add] that overwrites the SOUL.md of an existing agent. The
// agent keeps its DNA, which ties it to its history, and by default its name.
func (d *Desk) Replace(m roster.Member) (roster.Member, error) {
	folder, taken := d.taken(m.Slug)
	if !taken {
		return d.Add(m)
	}
	if d.caller.IsAgent() {
		return m, diag.Hint(fmt.Errorf("only the operator may replace the agent %s", folder), "leave out --force")
	}
	m.Slug = folder
	if i := slices.IndexFunc(d.roster.Agents, func(old roster.Member) bool { return old.Slug == folder }); i >= 0 {
		old := d.roster.Agents[i]
		d.roster.Agents = slices.Delete(d.roster.Agents, i, i+1)
		m.Name = cmp.Or(m.Name, old.Name)
		if d.checkDNA(old.DNA) == nil {
			m.DNA = old.DNA
		}
	}
	return d.write(m, disk.Write)
}

// Copy adds an agent from the content of a SOUL.md, changing only a DNA that is
// missing or taken. It is for the operator.
func (d *Desk) Copy(slug string, soul []byte) (roster.Member, error) {
	if folder, taken := d.taken(slug); taken {
		return roster.Member{}, exists{folder}
	}
	if d.caller.IsAgent() {
		return roster.Member{}, errors.New("only the operator may copy a SOUL.md")
	}
	path, err := roster.SoulPath(d.ws, roster.Agent, slug)
	if err != nil {
		return roster.Member{}, err
	}
	m, err := roster.Parse(path, soul, roster.Agent, slug)
	if err != nil {
		return m, err
	}
	if m.DNA == roster.DNAFor(slug) || d.checkDNA(m.DNA) != nil {
		m.DNA = d.freeDNA()
		if soul, err = frontmatter.Set(path, soul, "dna", m.DNA); err != nil {
			return m, err
		}
	}
	if err := disk.Settings.Fits(path, int64(len(soul))); err != nil {
		return m, err
	}
	return m, d.record(m, disk.Create(path, soul, disk.Durable))
}

func (d *Desk) write(m roster.Member, store func(string, []byte, disk.Mode) error) (roster.Member, error) {
	m.Kind = roster.Agent
	m.Name = cmp.Or(m.Name, d.freeName())
	m.DNA = cmp.Or(m.DNA, d.freeDNA())
	path, err := roster.SoulPath(d.ws, roster.Agent, m.Slug)
	if err = cmp.Or(err, d.checkDNA(m.DNA), d.checkNotReviewer(m)); err != nil {
		return m, err
	}
	if m.Apps, err = d.allowed(m.Apps); err != nil {
		return m, err
	}
	if m.ReportsTo == "" {
		m.ReportsTo = d.defaultManager()
	}
	soul := m.Markdown()
	if err := disk.Settings.Fits(path, int64(len(soul))); err != nil {
		return m, err
	}
	return m, d.record(m, store(path, soul, disk.Durable))
}

func (d *Desk) record(m roster.Member, err error) error {
	if err == nil {
		d.roster.Agents = append(d.roster.Agents, m)
		d.folders = append(d.folders, m.Slug)
	}
	return err
}

// allowed gives an agent's hire a list even when the caller has every app,
// since no list would also grant whatever is switched on later.
func (d *Desk) allowed(wanted []string) ([]string, error) {
	if !d.caller.IsAgent() {
		return wanted, nil
	}
	own, err := apps.Resolve(d.ws, d.caller.Member)
	if err != nil || wanted == nil {
		return own.Enabled(), err
	}
	return slices.DeleteFunc(slices.Clone(wanted), func(id string) bool {
		if !own.Has(id) {
			diag.Warnf("leaving out the %s app, which %s does not have to give", id, d.caller.Slug)
		}
		return !own.Has(id)
	}), nil
}

func (d *Desk) defaultManager() string {
	if d.caller.IsAgent() {
		return d.caller.Address()
	}
	if d.roster.Has("agent:pm") {
		return "agent:pm"
	}
	if slices.ContainsFunc(d.roster.Agents, func(m roster.Member) bool { return m.Slug == "lead" && m.Manages }) {
		return "agent:lead"
	}
	return roster.OperatorAddress
}
