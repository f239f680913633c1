// Package browser says whether a workspace's shared browser runs, and ends it.
// Driving it is the business of the browser tool.
package browser

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"termlings/lib/sys/disk"
	"termlings/lib/sys/proc"
	"termlings/lib/sys/xdg"
	"termlings/lib/team/launcher"
	"termlings/lib/team/workspace"
)

// patience is how long a holder has to close its browser.
const patience = 20 * time.Second

// LockPath returns the file that the process which holds the browser owns.
func LockPath(ws workspace.Dir) string { return ws.Path("browser", "holder.pid") }

// RuntimeDir returns the folder of the holder's socket. No agent's slug, and so
// no launcher's folder, can have its name.
func RuntimeDir(ws workspace.Dir) string { return launcher.RuntimeDir(ws, "browser/holder") }

// KeyPath returns the file with the key to that socket. It lies with the logins,
// since Landlock lets a folder of sockets be read.
func KeyPath(ws workspace.Dir) string {
	return filepath.Join(xdg.BrowserProfiles(), filepath.Base(RuntimeDir(ws))+".key")
}

// UploadsDir returns the folder of the copies that pages were given. Like the key,
// it is out of every agent's sight.
func UploadsDir(ws workspace.Dir) string { return strings.TrimSuffix(KeyPath(ws), ".key") + ".uploads" }

// Running reports whether the workspace has a holder.
func Running(ws workspace.Dir) bool {
	_, running := disk.Owner(LockPath(ws))
	return running
}

// Stop ends the holder, which first lets the browser save its logins. It also
// removes the socket and key of one that was killed.
func Stop(ws workspace.Dir) (wasRunning bool, err error) {
	pid, wasRunning := disk.Owner(LockPath(ws))
	if wasRunning {
		err = proc.End(pid, patience, func() bool { now, running := disk.Owner(LockPath(ws)); return !running || now != pid })
	}
	if err != nil {
		return true, fmt.Errorf("stop the browser: %w", err)
	}
	if disk.Exists(KeyPath(ws)) {
		if ownership, err := disk.Own(LockPath(ws)); err == nil { // or a new one is starting
			defer ownership.Release()
			Vacate(ws)
		}
	}
	return wasRunning, nil
}

// Vacate removes a holder's socket, key and uploads. The caller must own [LockPath].
func Vacate(ws workspace.Dir) {
	os.RemoveAll(RuntimeDir(ws))
	os.RemoveAll(UploadsDir(ws))
	os.Remove(KeyPath(ws))
}
