package prompt

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"termlings/lib/sys/diag"
	"termlings/lib/sys/disk"
	"termlings/lib/sys/gitdir"
	"termlings/lib/sys/sandbox"
	"termlings/lib/sys/xdg"
)

// The files of standing instructions in each of the project's folders, in order.
const (
	agentsFile  = "AGENTS.md"
	claudeFiles = "CLAUDE.md .claude/CLAUDE.md CLAUDE.local.md"
)

// standing returns the sections for the user's own file, then for those from the
// top of the repository down to Dir.
func (s Session) standing() []string {
	r := reader{readable: s.Readable, seen: map[string]bool{}, room: 256 << 10}
	r.read(filepath.Join(xdg.Home(), ".agents", agentsFile), 0)
	for _, dir := range slices.Backward(gitdir.Upward(s.Dir)) {
		r.read(filepath.Join(dir, agentsFile), 0)
		for _, name := range strings.Fields(claudeFiles) {
			// In the home folder this one is Claude Code's own, and not a project's.
			if path := filepath.Join(dir, name); path != filepath.Join(xdg.Home(), ".claude", "CLAUDE.md") {
				const deepestImport = 5
				r.read(path, deepestImport)
			}
		}
	}
	if r.sections == nil {
		return nil
	}
	const heading = "# Standing instructions\n\nFollow these. A later file outranks an earlier one, and the user's request outranks them all. " +
		"Subfolders may have an AGENTS.md or CLAUDE.md of their own: read it before you change files there."
	return slices.Insert(r.sections, 0, heading)
}

type reader struct {
	readable func(path string) bool
	seen     map[string]bool // by content, as one file is often a link to another or a copy
	room     int
	sections []string
}

// read adds a file, and to the given depth the files that it imports.
func (r *reader) read(path string, depth int) {
	content, err := disk.Settings.ReadText(path)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return
	}
	if !r.readable(path) {
		err = fmt.Errorf("%s is hidden: %w", path, sandbox.ErrDenied)
	}
	if err != nil {
		diag.Warnf("skipped instructions: %v", err)
		return
	}
	content = strings.TrimSpace(content)
	if content == "" || r.seen[content] {
		return
	}
	r.seen[content] = true
	if longest := min(64<<10, r.room); len(content) > longest {
		content = strings.ToValidUTF8(content[:longest], "") + "\n[cut here; read the file for the rest]"
	}
	r.room = max(r.room-len(content), 0)
	r.sections = append(r.sections, fmt.Sprintf("<instructions from=%q>\n%s\n</instructions>", path, content))
	if depth == 0 {
		return
	}
	for _, name := range imports(content) {
		imported := xdg.From(filepath.Dir(path), name)
		if info, err := os.Stat(imported); err == nil && info.Mode().IsRegular() {
			r.read(imported, depth-1)
		}
	}
}

// imports returns the paths that Markdown names as @PATH, outside code.
func imports(markdown string) (paths []string) {
	fenced := false
	for line := range strings.Lines(markdown) {
		if start := strings.TrimSpace(line); strings.HasPrefix(start, "```") || strings.HasPrefix(start, "~~~") {
			fenced = !fenced
		}
		for i, part := range strings.Split(line, "`") {
			if fenced || i%2 == 1 {
				continue
			}
			for _, word := range strings.Fields(part) {
				if path, found := strings.CutPrefix(word, "@"); found {
					paths = append(paths, strings.TrimRight(path, ".,;:)"))
				}
			}
		}
	}
	return paths
}
