package proc

import (
	"os"
	"syscall"
)

// An identity names one process for good, which an id alone does not.
type identity struct {
	pid     int
	started int64
}

// A member is one row of the process table.
type member struct {
	identity
	parent, session int
	zombie          bool
}

// A family finds the supervisor's descendants.
type family struct {
	self, program int
	adoptsOrphans bool
	// Where orphans go elsewhere, they are known by having been seen before or by
	// a session that began in the family.
	seen     map[identity]bool
	sessions map[int]bool
}

func newFamily(program int, adoptsOrphans bool) family {
	return family{os.Getpid(), program, adoptsOrphans, map[identity]bool{}, map[int]bool{program: true}}
}

func (f *family) members() []member { return f.among(processTable()) }

// among returns the descendants in table, parents before their children, so
// that a shell is told to end before it sees its command die.
func (f *family) among(table []member) (members []member) {
	known := map[int]bool{}
	for _, m := range table {
		if !f.adoptsOrphans && (f.seen[m.identity] || f.sessions[m.session]) {
			known[m.pid] = true
		}
	}
	children := map[int][]member{}
	for _, m := range table {
		if m.parent == f.self || known[m.pid] && !known[m.parent] {
			members = append(members, m)
		} else if m.pid != f.self {
			children[m.parent] = append(children[m.parent], m)
		}
	}
	// The id of a session that has emptied may be reused, so it is forgotten.
	clear(f.seen)
	clear(f.sessions)
	for i := 0; i < len(members); i++ {
		m := members[i]
		f.seen[m.identity], f.sessions[m.session] = true, m.session > 0
		for _, child := range children[m.pid] {
			// The table is not read in one instant: an older process had another parent of that id.
			if child.started >= m.started {
				members = append(members, child)
			}
		}
		delete(children, m.pid)
	}
	return members
}

// signal reports whether the signals were sent. On Linux the handle is a pidfd,
// so the process that passes the check is the one that gets them.
func (id identity) signal(signals ...syscall.Signal) bool {
	process, err := os.FindProcess(id.pid)
	if err != nil {
		return false
	}
	defer process.Release()
	if now, found := lookUp(id.pid); !found || now.identity != id {
		return false
	}
	for _, signal := range signals {
		err = process.Signal(signal)
	}
	return err == nil
}
