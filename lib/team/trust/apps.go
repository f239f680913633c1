package trust

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"termlings/lib/sys/diag"
	"termlings/lib/sys/ids"
	"termlings/lib/sys/text"
	"termlings/lib/team/apps"
	"termlings/lib/team/workspace"
)

// An own app is trusted apart from the rest of its workspace: one that waits for the
// operator's yes, or is damaged, stops nothing but itself. No edit by hand vouches for
// one, since that would vouch for the whole of a program that others may have changed.

func appFile(ws workspace.Dir, id string) file { return fileAt(ws, ws.Path(apps.OwnFolder, id)) }

func (f file) isApp() bool { return f.part() == apps.OwnFolder }

func (r record) isOfApp(c Capability) bool { return file{r.Workspace, c.File}.isApp() }

func appFiles(ws workspace.Dir) (files []file) {
	for _, m := range apps.Own(ws) {
		files = append(files, appFile(ws, m.ID))
	}
	return files
}

// readApp returns nothing for a damaged app, which cannot run.
func (f file) readApp() set {
	for _, m := range apps.Own(f.ws) {
		if m.Dir == f.path() && m.Damage == nil {
			return f.capabilitiesOf(m)
		}
	}
	return nil
}

// capabilitiesOf has a digest of each entry of the app's folder, so that the operator
// is told which have changed.
func (f file) capabilitiesOf(m apps.Manifest) (found set) {
	found.grant("", "runs", strings.Join(m.Program, " "))
	if m.MCP != nil {
		found.grant("", "runs the MCP server", compact(m.MCP.Server))
	}
	found.grant("", "gets the key", m.Env...)
	found.grant("", "reaches", m.Hosts...)
	entries, _ := os.ReadDir(m.Dir)
	var names []string
	for _, entry := range entries {
		names = append(names, text.Quote(entry.Name()))
		found.grant("", "content of "+text.Quote(entry.Name()), treeDigest(filepath.Join(m.Dir, entry.Name())))
	}
	found.grant("", "holds", cmp.Or(strings.Join(names, " "), "nothing that can be listed"))
	for i := range found {
		found[i].File = f.name
	}
	return found.distinct()
}

// treeDigest covers the names, kinds and content of all at or below top. It follows no link.
func treeDigest(top string) string {
	sum := sha256.New()
	filepath.WalkDir(top, func(path string, entry fs.DirEntry, err error) error {
		var content string
		if err == nil {
			content, err = contentOf(path, entry)
		}
		if err != nil { // it might be opened by a name that we cannot list, so it never matches
			content = ids.Hex(16)
		}
		fmt.Fprintf(sum, "%q %q\n", path[len(top):], content)
		return nil
	})
	return fmt.Sprintf("%x", sum.Sum(nil))
}

func contentOf(path string, entry fs.DirEntry) (string, error) {
	if entry.Type() == fs.ModeSymlink {
		target, err := os.Readlink(path)
		return "link to " + target, err
	}
	if !entry.Type().IsRegular() {
		return entry.Type().String(), nil
	}
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	sum := sha256.New()
	_, err = io.Copy(sum, file)
	return fmt.Sprintf("%x", sum.Sum(nil)), err
}

// RequireApp returns an error unless the operator has accepted an own app exactly as it
// is now. It asks nothing.
func RequireApp(ws workspace.Dir, m apps.Manifest) error {
	if Waived() || m.Damage != nil {
		return m.Damage
	}
	r, known, err := load(ws)
	if err != nil || !known {
		return cmp.Or(err, Status{Workspace: ws}.Err())
	}
	if len(widenings(r.Capabilities.only(r.isOfApp), appFile(ws, m.ID).capabilitiesOf(m))) > 0 {
		return diag.Hint(fmt.Errorf("the %s app is new or has changed, and is %w yet", m.ID, ErrUntrusted), nextStep)
	}
	return nil
}

// EnsureApp is [Ensure] for a workspace and one of its own apps.
func EnsureApp(ws workspace.Dir, m apps.Manifest) error {
	return askIfNeeded(ws, cmp.Or(Require(ws), RequireApp(ws, m)))
}
