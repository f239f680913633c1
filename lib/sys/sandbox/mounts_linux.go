package sandbox

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// In a user namespace of its own, a command can mount a part of the tree elsewhere, or
// make it the root. Nested sandboxes do that, so it is followed and not refused.

// meansTheSame reports whether the caller's path names the file that it does here.
func (c *call) meansTheSame(path string, p *Policy) bool {
	existing, theirs := nearestAt(c.proc("root"), path)
	if theirs == nil { // the call will fail, unless its working directory was named from above its root
		root, _ := os.Readlink(c.proc("root"))
		return root == "/"
	}
	isAt := func(path string) bool {
		ours, _ := os.Lstat(path)
		return os.SameFile(theirs, ours)
	}
	return isAt(existing) || p.options.Temp != "" && within(hostTemp, existing) && isAt(p.options.Temp+existing[len(hostTemp):])
}

// nearestAt returns path or else its directory, whichever exists below root.
func nearestAt(root, path string) (existing string, info os.FileInfo) {
	for _, existing := range []string{path, filepath.Dir(path)} {
		if info, err := os.Lstat(root + existing); err == nil {
			return existing, info
		}
	}
	return "", nil
}

var errUntraceable = errors.New("the file's place on the host is unknown")

// inTree returns where the caller's physical path lies in a followed tree, or "".
func (c *call) inTree(path string, p *Policy) (string, error) {
	root, _ := os.Readlink(c.proc("root"))
	existing, info := nearestAt(c.proc("root"), path)
	if info == nil && root != "/" && within(root, path) {
		path = path[len(root):]
		existing, info = nearestAt(c.proc("root"), path)
	}
	fd, err := unix.Open(c.proc("root")+existing, unix.O_PATH|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
	if info == nil || err != nil {
		return "", nil
	}
	defer unix.Close(fd)
	if !slices.ContainsFunc(p.followed, func(tree string) bool { return sameDevice(fd, tree) }) {
		return "", nil
	}
	if ours, _ := os.Lstat(filepath.Join(root, existing)); os.SameFile(info, ours) { // only the root has changed
		return filepath.Join(root, path), nil
	}
	theirs, found := mountsIn(c.proc("mountinfo"))[procField("/proc/self/fdinfo/"+strconv.Itoa(fd), "mnt_id")]
	if !found || !within(theirs.point, path) {
		return "", errUntraceable
	}
	onDevice := filepath.Join(theirs.source, path[len(theirs.point):])
	for _, ours := range mountsIn("/proc/self/mountinfo") {
		if ours.device != theirs.device || !within(ours.source, onDevice) {
			continue
		}
		if here := filepath.Join(ours.point, onDevice[len(ours.source):]); p.treeOf(here) != "" {
			return here, nil
		}
	}
	return "", nil
}

func sameDevice(fd int, path string) bool {
	var a, b unix.Stat_t
	return unix.Fstat(fd, &a) == nil && unix.Stat(path, &b) == nil && a.Dev == b.Dev
}

// A mount shows the directory source of a device at point.
type mount struct{ device, source, point string }

// mountsIn reads a mountinfo file of /proc. The keys are the mounts' ids.
func mountsIn(file string) map[int]mount {
	unescape := strings.NewReplacer(`\040`, " ", `\011`, "\t", `\012`, "\n", `\134`, `\`).Replace
	mounts := map[int]mount{}
	content, _ := os.ReadFile(file)
	for line := range strings.Lines(string(content)) {
		if columns := strings.Split(line, " "); len(columns) > 4 {
			id, _ := strconv.Atoi(columns[0])
			mounts[id] = mount{columns[2], unescape(columns[3]), unescape(columns[4])}
		}
	}
	return mounts
}
