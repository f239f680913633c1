package trust

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"syscall"

	"termlings/lib/sys/diag"
	"termlings/lib/sys/disk"
	"termlings/lib/sys/ids"
	"termlings/lib/sys/jsonx"
	"termlings/lib/sys/xdg"
	"termlings/lib/team/workspace"
)

// A record is what the operator has trusted at one path.
type record struct {
	Workspace workspace.Dir `json:"workspace"`
	// Identity is empty once trust has been revoked.
	Identity     string       `json:"identity,omitempty"`
	Capabilities set          `json:"capabilities"`
	Unknown      jsonx.Object `json:",unknown"`
}

func recordsDir() string { return filepath.Join(xdg.State(), "trust") }

// RecordPath returns the file that changes when trust in ws does.
func RecordPath(ws workspace.Dir) string {
	sum := sha256.Sum256([]byte(ws))
	return filepath.Join(recordsDir(), fmt.Sprintf("%x.json", sum[:16]))
}

func markPath(ws workspace.Dir) string { return ws.Path(workspace.Store, "trust-id") }

// identity tells ws from another directory at its path, and from a copy. A file
// system reuses inode numbers and a copy has the mark too, so it takes both.
func identity(ws workspace.Dir) string {
	mark, err := disk.Settings.Read(markPath(ws))
	info, statErr := os.Stat(string(ws))
	if err != nil || statErr != nil {
		return ""
	}
	return fmt.Sprintf("%x-%d", sha256.Sum256(mark), info.Sys().(*syscall.Stat_t).Ino)
}

func readRecord(path string) (r record, found bool, err error) {
	found, err = disk.ReadJSON(path, &r)
	return r, found, diag.Hint(err, "delete that file, and run 'termlings trust'")
}

// load returns the record of ws, if it is trusted at all.
func load(ws workspace.Dir) (r record, known bool, err error) {
	r, found, err := readRecord(RecordPath(ws))
	own := identity(ws)
	switch {
	case err != nil:
		return r, false, err
	case own != "" && r.Identity == own:
		return r, true, nil
	case own != "":
		return followMove(ws, own)
	case !found && ranBeforeTrust(ws):
		r, err = acceptAsItIs(ws)
		return r, err == nil, err
	}
	return record{}, false, nil
}

// Known reports whether the operator has trusted ws, whatever it has gained since.
func Known(ws workspace.Dir) bool {
	_, known, _ := load(ws)
	return known
}

// followMove takes over the record of a workspace that has been renamed to ws.
func followMove(ws workspace.Dir, own string) (record, bool, error) {
	names, _ := disk.Files(recordsDir(), ".json")
	for _, name := range names {
		path := filepath.Join(recordsDir(), name+".json")
		r, _, _ := readRecord(path)
		if r.Identity != own {
			continue
		}
		isLeft := identity(r.Workspace) != own // not a second way to the same directory
		r.Workspace = ws
		if err := write(r); err != nil || !isLeft {
			return r, err == nil, err
		}
		return r, true, disk.Remove(path)
	}
	return record{}, false, nil
}

func write(r record) error {
	if err := os.MkdirAll(recordsDir(), 0o700); err != nil {
		return diag.Hint(err, "trust is recorded there; set HOME or XDG_STATE_HOME to a directory that you can write")
	}
	return disk.WriteJSON(RecordPath(r.Workspace), r, disk.Secret)
}

// store makes capabilities all that is trusted of ws.
func store(ws workspace.Dir, capabilities set) (record, error) {
	turn, err := disk.Acquire(markPath(ws) + "-turn")
	if err != nil {
		return record{}, err
	}
	defer turn.Release()
	r, _, _ := readRecord(RecordPath(ws))
	if r.Identity == "" || r.Identity != identity(ws) { // never a mark that came with the files
		if err := disk.Write(markPath(ws), []byte(ids.Hex(32)+"\n"), disk.Secret); err != nil {
			return record{}, err
		}
	}
	r = record{Workspace: ws, Identity: identity(ws), Capabilities: capabilities}
	return r, write(r)
}

// amend changes the trusted capabilities, unless trust has been revoked meanwhile.
func amend(r record, change func(set) set) error {
	return disk.UpdateJSON(RecordPath(r.Workspace), disk.Secret, func(stored *record, _ bool) error {
		if stored.Identity != r.Identity {
			return disk.ErrUnchanged
		}
		stored.Capabilities = change(stored.Capabilities)
		return nil
	})
}

// Revoke makes ws untrusted. The record stays, empty, so that the traces of an
// earlier release do not make it trusted again.
func Revoke(ws workspace.Dir) error {
	load(ws) // brings the record of a moved project here
	return write(record{Workspace: ws})
}
