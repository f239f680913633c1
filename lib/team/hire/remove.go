package hire

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"termlings/lib/sys/diag"
	"termlings/lib/sys/disk"
	"termlings/lib/sys/frontmatter"
	"termlings/lib/sys/ids"
	"termlings/lib/team/roster"
)

// Removable returns the agent with that slug, if the caller may remove it. The
// operator may also remove one whose SOUL.md cannot be read.
func (d *Desk) Removable(typed string) (roster.Member, error) {
	slug, found := d.taken(strings.TrimPrefix(typed, "agent:"))
	if !found {
		return roster.Member{}, diag.Unknown("agent", typed, d.folders, "give one of the slugs: "+strings.Join(d.folders, ", "))
	}
	m, err := roster.Read(d.ws, roster.Agent, slug)
	if !d.caller.IsAgent() {
		m.Kind = roster.Agent
		m.Slug = slug
		return m, nil
	}
	if err != nil {
		return m, err
	}
	if d.roster.Manager(m) != d.caller.Address() || slug == d.caller.Slug {
		return m, diag.Hint(fmt.Errorf("%s does not report to %s", slug, d.caller.Slug), "ask its manager or the operator")
	}
	reviews, err := Reviews(d.ws, m)
	if err == nil && reviews {
		err = diag.Hint(fmt.Errorf("%s reviews landings, and only the operator may remove the reviewer", slug), "ask the operator")
	}
	return m, err
}

// HandOverReports has those who report to m report to its manager, and returns
// their slugs.
func (d *Desk) HandOverReports(m roster.Member) (moved []string, err error) {
	for _, report := range d.roster.Agents {
		if report.Slug == m.Slug || d.roster.Manager(report) != m.Address() {
			continue
		}
		manager := d.roster.Manager(m)
		if !d.roster.Has(manager) || manager == m.Address() || manager == report.Address() {
			manager = roster.OperatorAddress
		}
		if err := d.setManager(report.Slug, manager); err != nil {
			return nil, err
		}
		moved = append(moved, report.Slug)
	}
	return moved, nil
}

func (d *Desk) setManager(slug, manager string) error {
	path, pathErr := roster.SoulPath(d.ws, roster.Agent, slug)
	soul, err := disk.Settings.Read(path)
	if err := cmp.Or(pathErr, err); err != nil {
		return err
	}
	soul, err = frontmatter.Set(path, soul, "reports_to", manager)
	if err != nil {
		return err
	}
	return disk.Write(path, soul, disk.Durable)
}

// Remove takes m off the roster. Its directory may hold the only copy of what
// somebody wrote, so it is moved into the store, to the path returned.
func (d *Desk) Remove(m roster.Member) (kept string, err error) {
	soul, err := roster.SoulPath(d.ws, roster.Agent, m.Slug)
	if err != nil {
		return "", err
	}
	kept = d.ws.Path("store", "removed-agents", ids.Stamped(m.Slug, time.Now(), 4))
	if err := os.MkdirAll(filepath.Dir(kept), 0o700); err != nil {
		return "", err
	}
	return kept, disk.Rename(filepath.Dir(soul), kept)
}
