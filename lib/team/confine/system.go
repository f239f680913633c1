package confine

import (
	"io/fs"
	"os"
	"runtime"
	"strings"

	"golang.org/x/sys/unix"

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
	return unreadableByOthers(disk.Resolve("/etc"))
}

// unreadableByOthers asks by directory and name, since /etc has a thousand files.
func unreadableByOthers(dir string) (paths []string) {
	fd, err := unix.Open(dir, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil
	}
	folder := os.NewFile(uintptr(fd), dir)
	defer folder.Close()
	entries, _ := folder.ReadDir(-1)
	for _, entry := range entries {
		var info unix.Stat_t
		if entry.Type() == fs.ModeSymlink || unix.Fstatat(fd, entry.Name(), &info, unix.AT_SYMLINK_NOFOLLOW) != nil {
			continue
		}
		if info.Mode&unix.S_IROTH == 0 && (entry.IsDir() || info.Size > 0) {
			paths = append(paths, dir+"/"+entry.Name())
		} else if entry.IsDir() {
			paths = append(paths, unreadableByOthers(dir+"/"+entry.Name())...)
		}
	}
	return paths
}
