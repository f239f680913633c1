package mcp

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"termlings/lib/sys/disk"
	"termlings/lib/sys/gitdir"
	"termlings/lib/sys/xdg"
)

// ProjectFile is the name of a project's list of servers, which other agents read too.
const ProjectFile = ".mcp.json"

// Sources say where servers are configured.
type Sources struct {
	// Config is the only file to read. Without it, the user's default is read, and
	// the project files from Dir up to the top of its repository.
	Config, Dir string
	// Vouched reports whether the user has trusted a project's file in another way.
	Vouched func(path string) bool
}

// Read returns the servers. Of two with one name the user's own counts, and then the
// nearer. With an error it returns those of the other files.
func (s Sources) Read() ([]Server, error) {
	servers, failure := ReadConfig(s.Config)
	if s.Config != "" {
		return servers, failure
	}
	for _, dir := range gitdir.Upward(disk.Resolve(s.Dir)) {
		path := filepath.Join(dir, ProjectFile)
		if !disk.Exists(path) {
			continue
		}
		found, err := ReadConfig(path)
		failure = cmp.Or(failure, err)
		vouched := len(found) > 0 && s.Vouched(path)
		for _, server := range found {
			if slices.ContainsFunc(servers, func(other Server) bool { return other.Name == server.Name }) {
				continue
			}
			server.Untrusted = !vouched && !disk.Exists(server.trustPath())
			server.Workdir = filepath.Clean(xdg.From(dir, server.Workdir))
			servers = append(servers, server)
		}
	}
	return servers, failure
}

// trustPath is the file whose existence says that exactly this entry, in this
// folder, is trusted. The inode tells the folder from a later clone at its path.
func (s Server) trustPath() string {
	var inode uint64
	if info, err := os.Stat(filepath.Dir(s.File)); err == nil {
		inode = info.Sys().(*syscall.Stat_t).Ino
	}
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %d %q %q", s.File, inode, s.Name, s.Entry))
	return filepath.Join(xdg.State(), "mcp-trust", fmt.Sprintf("%x", sum))
}

// Trust accepts a project's server as it was read. Any change to its entry asks again.
func (s Server) Trust() error {
	return disk.Write(s.trustPath(), fmt.Appendf(nil, "%q in %q\n", s.Name, s.File), disk.Secret)
}

// Distrust undoes [Server.Trust].
func (s Server) Distrust() error { return disk.Remove(s.trustPath()) }
