package sandbox

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"termlings/lib/sys/diag"
	"termlings/lib/sys/disk"
	"termlings/lib/sys/xdg"
)

// protect keeps path from being changed, if it could be.
func (p *Policy) protect(path string) {
	p.watchOver(path)
	if target := p.links.Resolve(path); p.accessOf(target) == Writable && target != p.dir {
		p.put(target, rule{access: ReadOnly})
	}
}

// protectAround is for a directory that [Policy.protect] passes over if the work tree is in it.
func (p *Policy) protectAround(dir string) {
	if p.defaults.Own == "" && within(p.links.Resolve(dir), p.dir) && p.accessOf(p.dir) == Writable {
		p.executed = append(p.executed, p.dir)
		if !slices.Contains(p.granted, p.dir) {
			p.put(p.dir, rule{access: ReadOnly})
		}
	}
}

// protectLinksIn protects where those in a directory lead, as to a repository of dotfiles.
func (p *Policy) protectLinksIn(dir string, depth int) {
	const deepest = 2 // as in systemd/user/a.service.d
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		if entry.Name() == ".git" || slices.Contains(p.defaults.Anywhere.Packages, entry.Name()) {
			continue
		}
		if entry.IsDir() && depth < deepest {
			p.protectLinksIn(path, depth+1)
		}
		if entry.Type() != os.ModeSymlink {
			continue
		}
		// It may lead to a plug-in that the user develops, or from a project's hooks to its sources.
		info, err := os.Stat(path)
		isSources := err == nil && info.IsDir() && (within(p.dir, path) || disk.Exists(path+"/.git") || p.isCommonDir(path))
		if !isSources {
			p.protectManaged(path)
			p.protectAround(path)
		}
	}
}

// isCommonDir reports whether a directory holds the user's work of all kinds.
func (p *Policy) isCommonDir(dir string) bool {
	dir = p.links.Resolve(dir)
	return dir == p.links.Resolve(hostTemp) || within(dir, p.links.Resolve(xdg.Home()))
}

// protectMissing is protect and loosen for a physical path that is known not to be there.
func (p *Policy) protectMissing(path string) {
	if i, found := p.find(path); !found && p.accessOf(path) == Writable {
		p.executed = append(p.executed, path)
		p.loose = append(p.loose, path)
		p.rules = slices.Insert(p.rules, i, rule{path: path, access: ReadOnly})
	}
}

// watchOver has the guard undo changes to path, and to the links that lead to it.
func (p *Policy) watchOver(path string) {
	links, target := p.links.Trail(path)
	for _, path := range append(links, target) {
		if p.accessOf(path) == Writable && path != p.dir && !slices.Contains(p.executed, path) {
			p.executed = append(p.executed, path)
		}
	}
}

// openGranted lifts the protection from each path that the caller has asked for itself.
func (p *Policy) openGranted() error {
	for _, target := range p.granted {
		found, _ := p.roleOf(target, time.Now())
		isProtected := found == aSetting || found == aGitFile || slices.ContainsFunc(p.executed, func(path string) bool { return within(path, target) })
		if isProtected && filepath.Base(target) != ".git" {
			p.opened = append(p.opened, target)
		}
	}
	p.rules = slices.DeleteFunc(p.rules, func(r rule) bool {
		return slices.Contains(p.executed, r.path) && p.isOpened(r.path) && r.access == ReadOnly
	})
	p.executed = slices.DeleteFunc(p.executed, p.isOpened)
	p.loose = slices.DeleteFunc(p.loose, p.isOpened)
	for _, target := range p.opened {
		// A missing grant is made as a directory, and one named .bash_profile breaks every login.
		p.rules = slices.DeleteFunc(p.rules, func(r rule) bool { return r.path == target })
		if disk.Exists(target) || p.isStartupDir(target) {
			p.put(target, rule{access: Writable})
		} else if p.accessOf(target) != Writable {
			return diag.Hint(fmt.Errorf("cannot grant %s: it does not exist, and programs outside would read it", target), "make it first")
		}
	}
	return nil
}

// isOpened is false of the repositories and settings that an opened directory holds.
func (p *Policy) isOpened(path string) bool {
	return slices.ContainsFunc(p.opened, func(dir string) bool {
		return dir == path || within(dir, path) && !isInGitDir(path[len(dir):]) && !p.defaults.Anywhere.occurIn(path[len(dir)+1:])
	})
}

// staysOpen also heeds what has been protected within an opened directory since.
func (p *Policy) staysOpen(path string) bool {
	return p.isOpened(path) && !slices.ContainsFunc(p.executed, func(inner string) bool { return within(inner, path) && p.isOpened(inner) })
}
