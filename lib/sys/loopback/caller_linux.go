package loopback

import (
	"os"
	"slices"
	"strconv"
)

// IsMadeBy reports whether one of the processes holds the calling end of the
// connection between two ports of the host's loopback.
func IsMadeBy(pids []int, from, to int) bool {
	var sockets []string
	for _, table := range []string{"/proc/net/tcp", "/proc/net/tcp6"} {
		for row := range rows(table) {
			if hasPort(row[localColumn], from) && hasPort(row[remoteColumn], to) {
				sockets = append(sockets, "socket:["+row[inodeColumn]+"]")
			}
		}
	}
	for _, pid := range pids {
		dir := "/proc/" + strconv.Itoa(pid) + "/fd/"
		descriptors, _ := os.ReadDir(dir)
		for _, descriptor := range descriptors {
			if target, _ := os.Readlink(dir + descriptor.Name()); slices.Contains(sockets, target) {
				return true
			}
		}
	}
	return false
}
