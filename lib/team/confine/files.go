package confine

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"termlings/lib/sys/diag"
	"termlings/lib/sys/disk"
	"termlings/lib/sys/hosts"
	"termlings/lib/sys/sandbox"
	"termlings/lib/team/gate"
	"termlings/lib/team/launcher"
	"termlings/lib/team/remote"
	"termlings/lib/team/roster"
	"termlings/lib/team/workspace"
)

// Files opens the paths that somebody supplied, in a flag, a JSON body or a
// stored record, with no more reach than they have themselves. For a sandboxed
// agent that is its work tree and its apps' open folders, less what is hidden
// or protected there. Every such path must go through it.
type Files struct {
	dir     string
	policy  *sandbox.Policy // nil for the unconfined
	roots   []string
	offline bool
	reach   Reach
	// machine is that of their checkout, if it is another.
	machine remote.Machine
}

// CallerFiles returns the files of whoever called this tool. Relative paths
// start at their current folder.
func CallerFiles(ws workspace.Dir, caller roster.Caller) (Files, error) {
	origin := gate.Served()
	if origin == nil {
		dir, err := disk.Physical(".")
		return Files{dir: dir}, err
	}
	if origin.Tree == "" {
		return Files{dir: origin.Dir}, nil
	}
	return confined(ws, caller.Member, origin.Confinement, origin.Dir)
}

// AuthorFiles returns the files of the member at address, for a path that they
// stored earlier. Relative paths start at their work tree.
func AuthorFiles(ws workspace.Dir, address string) (Files, error) {
	slug, isAgent := strings.CutPrefix(address, "agent:")
	if !isAgent {
		return Files{dir: ws.Project()}, nil
	}
	agent, err := roster.Read(ws, roster.Agent, slug)
	if err != nil {
		agent = roster.Member{Kind: roster.Agent, Slug: slug, Apps: []string{}}
	}
	tree := ws.Project()
	if record, _, _ := launcher.Read(ws, slug); record.Dir != "" && disk.Exists(record.Dir) {
		tree = record.Dir
	}
	return confined(ws, agent, gate.Confinement{Tree: tree}, tree)
}

// Shared returns the files for a path that any agent may have written, as in an
// open folder. They are f if that is confined, and otherwise those of an agent
// that has every app and works in the project.
func (f Files) Shared(ws workspace.Dir) (Files, error) {
	if f.policy != nil {
		return f, nil
	}
	return confined(ws, roster.Member{Kind: roster.Agent}, gate.Confinement{Tree: ws.Project()}, f.dir)
}

// Offline reports whether their sandbox has no network, so that no address of
// theirs may be fetched either.
func (f Files) Offline() bool { return f.offline }

// A Reach says which addresses may be fetched for somebody.
type Reach struct {
	// Open is set if all may.
	Open bool
	// Proxy is the control socket of the proxy that decides. If none runs for them, List does.
	Proxy string
	List  hosts.List
}

// Reach returns theirs.
func (f Files) Reach() Reach {
	if f.policy == nil {
		return Reach{Open: true}
	}
	return f.reach
}

func confined(ws workspace.Dir, agent roster.Member, launch gate.Confinement, dir string) (Files, error) {
	o, err := Options(ws, agent, launch.Tree)
	if err != nil {
		return Files{}, err
	}
	o = o.Plus(sandbox.Options{Grants: sandbox.Grants{Hide: launch.Hide, Protect: launch.Protect, ReadOnly: launch.ReadOnly, NoNetwork: launch.NoNetwork}})
	f := Files{dir: dir, offline: o.NoNetwork}
	f.reach = Reach{Open: launch.Proxy == "" && o.HasHostNetwork(), Proxy: launch.Proxy, List: o.Connect}
	bounds, _, _ := boundsFor(o)
	if f.policy, err = sandbox.NewPolicy(bounds, o); err != nil {
		return f, err
	}
	if f.machine, err = remote.Of(launch.Tree); err != nil {
		return f, err
	}
	f.dir = f.machine.There(f.dir)
	f.roots = []string{f.policy.Top()}
	for _, folder := range slices.Concat(o.Write, o.Read) {
		if strings.HasPrefix(folder, string(ws)+"/") {
			f.roots = append(f.roots, folder)
		}
	}
	return f, nil
}

// Tree returns the folder that holds their copy of the project.
func (f Files) Tree(ws workspace.Dir) string {
	if f.policy == nil {
		return ws.Project()
	}
	return f.machine.There(f.policy.Dir())
}

// Abs returns path as an absolute path, to show or to store. It checks nothing.
func (f Files) Abs(path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(f.dir, path)
}

// Open opens a regular file for reading.
func (f Files) Open(path string) (*os.File, error) {
	if f.policy == nil {
		return os.Open(f.Abs(path))
	}
	if f.isElsewhere(path) {
		return f.openElsewhere(path)
	}
	file, err := f.policy.Within(f.roots...).OpenFile(f.Abs(path), os.O_RDONLY)
	return file, f.explain(err)
}

// Read returns the content of a file.
func (f Files) Read(path string) ([]byte, error) {
	if f.policy == nil {
		return disk.Document.Read(f.Abs(path))
	}
	file, err := f.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return disk.Document.ReadOpen(file)
}

// Write replaces a file, making its folders if need be.
func (f Files) Write(path string, data []byte) error {
	if f.isElsewhere(path) {
		return f.doElsewhere(path, data, replaceFile)
	}
	if f.policy != nil {
		return f.explain(f.policy.Within(f.roots...).WriteFile(f.Abs(path), data))
	}
	path = f.Abs(path)
	if info, err := os.Lstat(path); err == nil && !info.Mode().IsRegular() { // a link, or /dev/stdout
		return os.WriteFile(path, data, 0o666)
	}
	return disk.Write(path, data, disk.Durable)
}

// Create writes a new file in a folder that exists. If there is one already,
// the error wraps [os.ErrExist].
func (f Files) Create(path string, data []byte) (err error) {
	const flags = os.O_WRONLY | os.O_CREATE | os.O_EXCL
	if f.isElsewhere(path) {
		return f.doElsewhere(path, data, `test ! -e "$1" || exit `+statusExists+`; set -C; cat >"$1"`)
	}
	var file *os.File
	if f.policy == nil {
		file, err = os.OpenFile(f.Abs(path), flags, 0o666)
	} else {
		file, err = f.policy.Within(f.roots...).OpenFile(f.Abs(path), flags)
	}
	if err != nil {
		return f.explain(err)
	}
	_, err = file.Write(data)
	return cmp.Or(err, file.Sync(), file.Close())
}

// Remove deletes a file.
func (f Files) Remove(path string) error {
	if f.policy == nil {
		return os.Remove(f.Abs(path))
	}
	if f.isElsewhere(path) {
		return f.doElsewhere(path, nil, mustExist+`rm -f "$1"`)
	}
	return f.explain(f.policy.Within(f.roots...).RemoveFile(f.Abs(path)))
}

func (f Files) explain(err error) error {
	if errors.Is(err, sandbox.ErrDenied) {
		return diag.Hint(err, "use a path in the work tree, %s", f.machine.There(f.policy.Dir()))
	}
	return err
}
