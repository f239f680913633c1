package workspace

import (
	"path/filepath"
	"strings"

	"termlings/lib/sys/disk"
	"termlings/lib/sys/xdg"
)

// A Checkouts is the directory, outside the project, that holds the clones of one
// workspace. Each clone is two levels below it. termlings-checkout(1) has the layout.
type Checkouts string

// The branches of agents, and the other refs that hold their commits, begin with these.
const (
	BranchPrefix = "termlings/"
	RefPrefix    = "refs/termlings/"
)

// CheckoutsNamed returns the directory of that name. It need not exist.
func CheckoutsNamed(name string) (Checkouts, error) {
	path, err := disk.Child(checkoutsRoot(), name, "")
	return Checkouts(path), err
}

func checkoutsRoot() string { return disk.Resolve(filepath.Join(xdg.State(), "checkouts")) }

// CheckoutAt returns the top of the clone that holds path, by its name alone.
func CheckoutAt(path string) (tree string, in Checkouts, found bool) {
	root := checkoutsRoot()
	below, isBelow := strings.CutPrefix(filepath.Clean(path), root+"/")
	names := strings.Split(below, "/")
	if !isBelow || len(names) < 3 {
		return "", "", false
	}
	in = Checkouts(filepath.Join(root, names[0]))
	return in.Path(names[1], names[2]), in, true
}

// Path joins names to the directory's path.
func (c Checkouts) Path(names ...string) string {
	return filepath.Join(append([]string{string(c)}, names...)...)
}

// Borrowed returns the directory of the git objects that the clones share.
func (c Checkouts) Borrowed() string { return c.Path("borrowed") }

// OwnerPath returns the file that names the workspace.
func (c Checkouts) OwnerPath() string { return c.Path("workspace") }

// Owner returns the workspace that last used the directory, or "".
func (c Checkouts) Owner() Dir {
	path, _ := disk.Settings.Read(c.OwnerPath())
	return Dir(path)
}

// ownerAbove returns the workspace of the clone that holds path. Unlike
// [CheckoutAt] it also works in a sandbox, whose home directory is another.
func ownerAbove(path string) (owner Dir, inClone bool) {
	if _, checkouts, found := CheckoutAt(path); found {
		return checkouts.Owner(), true
	}
	state, below, _ := strings.Cut(path, "/termlings/checkouts/")
	name, rest, _ := strings.Cut(below, "/")
	if rest != "" {
		owner = Checkouts(filepath.Join(state, "termlings", "checkouts", name)).Owner()
	}
	return owner, disk.Exists(owner.Path(CallsFolder)) && owner != ""
}
