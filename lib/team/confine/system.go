package confine

import (
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"termlings/lib/sys/disk"
)

// system returns what the operating system and its package managers install. Most
// of /opt, /srv and /var is left out, since servers keep their data there.
func system() []string {
	const anywhere = "/usr /bin /sbin /etc /nix/store /nix/var/nix/profiles /run/current-system /opt/homebrew /opt/local "
	if runtime.GOOS == "darwin" {
		return strings.Fields(anywhere + "/System/Library /System/Cryptexes /System/Volumes/Preboot/Cryptexes /Applications /Library/Apple /Library/Developer /Library/Frameworks " +
			"/Library/Java /Library/Fonts /Library/Preferences/com.apple.dt.Xcode.plist /var/db/timezone /var/db/dyld /var/db/xcode_select_link /var/select")
	}
	// resolv.conf and the next two are often links that lead out of /etc.
	return strings.Fields(anywhere + "/lib /lib32 /lib64 /libx32 /sys /gnu/store /snap /home/linuxbrew/.linuxbrew /etc/resolv.conf /etc/hosts /etc/localtime " +
		"/opt/google /opt/microsoft /opt/rh /opt/cuda /opt/rocm /var/lib/ca-certificates /var/lib/dpkg /var/lib/rpm /var/cache/fontconfig /run/opengl-driver")
}

// unreadableSettings returns what must not be read in /etc. Without its
// capabilities root still owns the password file and the host's keys, so for root
// that is whatever other users cannot read.
func unreadableSettings() (paths []string) {
	if os.Geteuid() != 0 {
		// In a user namespace these seem to be a stranger's, and ssh then refuses to run.
		return []string{"/etc/ssh/ssh_config.d"}
	}
	var walk func(dir string)
	walk = func(dir string) {
		folder, err := os.Open(dir)
		if err != nil {
			return
		}
		defer folder.Close()
		entries, _ := folder.ReadDir(-1)
		for _, entry := range entries {
			if entry.Type() == fs.ModeSymlink {
				continue
			}
			path := filepath.Join(dir, entry.Name())
			if info, err := entry.Info(); err == nil && info.Mode().Perm()&0o004 == 0 && (info.IsDir() || info.Size() > 0) {
				paths = append(paths, path)
			} else if entry.IsDir() {
				walk(path)
			}
		}
	}
	walk(disk.Resolve("/etc"))
	return paths
}
