package widget

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"termlings/lib/sys/diag"
	"termlings/lib/sys/disk"
	"termlings/lib/sys/text"
	"termlings/lib/sys/xdg"
)

const (
	historyDepth = 1000
	longestEntry = 64 << 10
)

// A History is what was sent from an editor, in this run and earlier ones. A nil
// one keeps nothing.
type History struct {
	path    string
	entries []string // newest first
	loaded  bool
}

// NewHistory returns the user's history of that name. It is read on first use.
func NewHistory(name string) *History {
	return &History{path: filepath.Join(xdg.State(), "history", name+".jsonl")}
}

func (h *History) all() []string {
	if h == nil {
		return nil
	}
	if !h.loaded {
		h.loaded = true
		for entry, err := range disk.ReadLogBackward[string](h.path) {
			if err != nil || len(h.entries) == historyDepth {
				break
			}
			h.entries = append(h.entries, entry)
		}
	}
	return h.entries
}

// add leaves out text that starts with a space, as shells do.
func (h *History) add(entry string) {
	if earlier := h.all(); h == nil || strings.TrimSpace(entry) == "" || entry[0] == ' ' || len(entry) > longestEntry || len(earlier) > 0 && earlier[0] == entry {
		return
	}
	h.entries = append([]string{entry}, h.entries...)
	err := os.MkdirAll(filepath.Dir(h.path), 0o700)
	if err = cmp.Or(err, disk.Append(h.path, entry)); err != nil {
		diag.Warnf("history is not being saved: %v", err)
	}
}

// recall is a walk through history.
type recall struct {
	depth  int // 0 at the user's own draft
	own    string
	search string
}

// historyKey walks with Up and Down. Ctrl-R goes to the next older entry that
// holds what was typed.
func (e *Editor) historyKey(name string) bool {
	step := 0
	entries := []string(nil)
	r := &e.recall
	switch name {
	case "up", "ctrl+p", "ctrl+r":
		step = 1
	case "down", "ctrl+n":
		step = -1
	}
	if step == 0 || e.History == nil {
		return false
	}
	entries = e.History.all()
	if r.depth == 0 || e.text != entries[r.depth-1] {
		*r = recall{own: e.text}
	}
	if name == "ctrl+r" {
		r.search = strings.ToLower(r.own)
	}
	for depth := r.depth + step; depth >= 0 && depth <= len(entries); depth += step {
		if depth == 0 {
			r.depth = 0
			e.SetValue(r.own)
			break
		}
		if strings.Contains(strings.ToLower(entries[depth-1]), r.search) {
			r.depth = depth
			e.SetValue(entries[depth-1])
			break
		}
	}
	return true
}

// EditOutside opens the text in $VISUAL or $EDITOR. Call it through app.Lend.
func (e *Editor) EditOutside() error {
	file, err := os.CreateTemp("", "termlings-*.md")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	_, err = file.WriteString(e.Value())
	if err = errors.Join(err, file.Close()); err != nil {
		return err
	}
	// The variable is a command line, as it is for git.
	editor := cmp.Or(os.Getenv("VISUAL"), os.Getenv("EDITOR"), "vi")
	cmd := exec.Command("/bin/sh", "-c", editor+` "$1"`, "sh", file.Name())
	cmd.Stdin = os.Stdin
	cmd.Stdout = os.Stdout
	cmd.Stderr = os.Stderr
	if err := cmd.Run(); err != nil {
		return diag.Hint(fmt.Errorf("%s: %w", editor, err), "the draft is as it was; EDITOR chooses the program")
	}
	data, err := disk.Read(file.Name())
	if err == nil {
		e.undo = append(e.undo, e.draft)
		// A refusal would lose the draft with its file, and here the user sees what was replaced.
		e.SetValue(strings.TrimRight(text.Lossy(string(data)), "\n"))
	}
	return err
}
