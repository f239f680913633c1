package remote

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"termlings/lib/sys/disk"
	"termlings/lib/sys/frame"
)

// A cargo is one file or directory that is copied to the other machine.
type cargo struct {
	path string
	// name is that of the copy within the place.
	name string
	// isOurs marks what termlings has written for this start, with our paths in it.
	isOurs bool
	// adds leaves what else is in the copy.
	adds bool
}

// A carrier keeps the copies up to date.
type carrier struct {
	paths   *paths
	cargoes []cargo
	// hidden are physical paths that no sandbox of the agent's may show.
	hidden []string

	mu     sync.Mutex
	theirs Listing
}

func (c *carrier) send(conn *frame.Conn) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	wanted := map[string]bool{}
	for _, one := range c.cargoes {
		if err := c.sendCargo(conn, one, wanted); err != nil {
			return err
		}
	}
	for name := range c.theirs {
		isStale := func(one cargo) bool {
			_, isBelow := below(one.name, name)
			return isBelow && !one.adds && !wanted[name]
		}
		if !slices.ContainsFunc(c.cargoes, isStale) {
			continue
		}
		delete(c.theirs, name)
		isFolderNow := slices.ContainsFunc(slices.Collect(maps.Keys(wanted)), func(other string) bool { return strings.HasPrefix(other, name+"/") })
		if isFolderNow {
			continue
		}
		if err := (change{Name: name, Gone: true}).send(conn, nil); err != nil {
			return err
		}
	}
	return nil
}

func (c *carrier) sendCargo(conn *frame.Conn, one cargo, wanted map[string]bool) error {
	source := one.path
	if !one.isOurs { // a skill is often a link into a repository of the user's
		source = disk.Resolve(source)
	}
	found := Listing{}
	found.Add(source, one.name, func(within string) bool {
		isOther := func(other cargo) bool { return other.path == filepath.Join(one.path, within) }
		isHidden := func(hidden string) bool {
			_, isBelow := below(hidden, filepath.Join(source, within))
			return isBelow && !one.isOurs && !one.adds
		}
		if slices.ContainsFunc(c.hidden, isHidden) {
			return false
		}
		return within == "." || !slices.ContainsFunc(c.cargoes, isOther)
	})
	for name, entry := range found {
		wanted[name] = true
		entry.Link = c.paths.inText(entry.Link)
		if entry == c.theirs[name] && !one.isOurs {
			continue
		}
		c.theirs[name] = entry
		within, _ := below(one.name, name)
		if err := c.sendFile(conn, change{Name: name, Entry: entry}, filepath.Join(source, within), one.isOurs); err != nil {
			return err
		}
	}
	return nil
}

func (c *carrier) sendFile(conn *frame.Conn, to change, path string, isOurs bool) error {
	if to.Entry.Link != "" {
		return to.send(conn, nil)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil // a sandbox here could not read it either
	}
	defer file.Close()
	if !isOurs {
		return to.send(conn, file)
	}
	content, err := disk.ReadOpen(file)
	if err != nil {
		return err
	}
	return to.send(conn, strings.NewReader(c.paths.inFile(content)))
}
