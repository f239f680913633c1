package loopback

import (
	"bufio"
	"fmt"
	"iter"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"

	"termlings/lib/sys/proc"
)

// Serves reports whether the sandbox may reach a port: under an Owner, whether
// something listens there, and only what the Owner's family holds.
func (l Loopback) Serves(port int) bool {
	if l.Owner == 0 {
		return true
	}
	sockets := slices.Concat(listening("/proc/net/tcp", port), listening("/proc/net/tcp6", port))
	return len(sockets) > 0 && !slices.ContainsFunc(sockets, func(socket string) bool { return !l.holds(socket) })
}

// The columns of /proc/net/tcp.
const (
	localColumn  = 1
	remoteColumn = 2
	stateColumn  = 3
	userColumn   = 7
	inodeColumn  = 9
)

// rows yields those of a table of sockets. The ones that listen come first.
func rows(table string) iter.Seq[[]string] {
	return func(yield func([]string) bool) {
		file, err := os.Open(table)
		if err != nil {
			return
		}
		defer file.Close()
		lines := bufio.NewScanner(file)
		lines.Scan() // the heading
		for lines.Scan() {
			if columns := strings.Fields(lines.Text()); len(columns) <= inodeColumn || !yield(columns) {
				return
			}
		}
	}
}

func hasPort(address string, port int) bool {
	return strings.HasSuffix(address, fmt.Sprintf(":%04X", port))
}

// listening returns the sockets that listen on a port, as links in /proc name them.
func listening(table string, port int) (sockets []string) {
	const listens = "0A"
	for row := range rows(table) {
		if row[stateColumn] != listens {
			break
		}
		if hasPort(row[localColumn], port) {
			sockets = append(sockets, "socket:["+row[inodeColumn]+"]")
		}
	}
	return sockets
}

// IsStranger reports whether the connection between two ports of the host's loopback
// was made by another user.
func IsStranger(from, to int) bool {
	const established = "01"
	for _, table := range []string{"/proc/net/tcp", "/proc/net/tcp6"} {
		for row := range rows(table) {
			if row[stateColumn] == established && hasPort(row[localColumn], from) && hasPort(row[remoteColumn], to) {
				return row[userColumn] != strconv.Itoa(os.Getuid())
			}
		}
	}
	return false
}

// A holding is a socket that has been found in an owner's family.
type holding struct {
	owner  int
	socket string
}

// places has the descriptor under /proc at which each holding was last seen.
var places sync.Map

func (l Loopback) holds(socket string) bool {
	isAt := func(place string) bool {
		target, _ := os.Readlink(place)
		return target == socket
	}
	if place, known := places.Load(holding{l.Owner, socket}); known && isAt(place.(string)) {
		return true
	}
	for _, pid := range append([]int{l.Owner}, proc.Descendants(l.Owner)...) {
		dir := "/proc/" + strconv.Itoa(pid) + "/fd/"
		descriptors, _ := os.ReadDir(dir)
		for _, descriptor := range descriptors {
			if isAt(dir + descriptor.Name()) {
				places.Store(holding{l.Owner, socket}, dir+descriptor.Name())
				return true
			}
		}
	}
	return false
}
