package tools

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"syscall"

	"termlings/lib/model/sessionlog"
	"termlings/lib/sys/disk"
	"termlings/lib/sys/sandbox"
	"termlings/lib/sys/text"
)

type writeInput struct {
	Path    string `json:"path" doc:"Absolute, or relative to the working folder."`
	Content string `json:"content" doc:"The whole content of the file."`
}

func (w *Workspace) writeTool() Tool {
	const description = `Create a file, or replace all of one. Missing folders are made.
To replace a file you must have read all of it as it is now. For a change to part of a file use edit, which is cheaper and cannot drop the rest.`
	return Define("write", Reads|Writes, description, func(ctx context.Context, in writeInput, files *sandbox.Policy) (*Action, error) {
		return w.prepareChange(ctx, files, in.Path, true, func(old string) (string, error) { return inStyleOf(old, in.Content), nil })
	})
}

type editInput struct {
	Path       string `json:"path" doc:"Absolute, or relative to the working folder."`
	Old        string `json:"old" doc:"The exact text to replace, with its indentation and without line numbers."`
	New        string `json:"new" doc:"The text to put in its place; empty to delete."`
	ReplaceAll bool   `json:"replace_all,omitempty" doc:"Replace every occurrence, as for a rename."`
}

func (w *Workspace) editTool() Tool {
	const description = `Replace exact text in a file that you have read.
Unless replace_all is set, old must occur exactly once: include just enough surrounding lines to make it so. Write line breaks as \n; the file keeps its own line endings. Several edits in one reply are applied in order. The call fails, changing nothing, if the file has changed since you last read or edited it. After a success there is no need to read the file again.`
	return Define("edit", Reads|Writes, description, func(ctx context.Context, in editInput, files *sandbox.Policy) (*Action, error) {
		return w.prepareChange(ctx, files, in.Path, false, func(old string) (string, error) { return replace(old, in) })
	})
}

// A change is new content for a file, and what it was made from.
type change struct {
	at       place
	old, new []byte
	exists   bool
	whole    bool // the model gave all of new
	gone     bool // the file is to be deleted
	// movedFrom is the file whose permissions it takes over.
	movedFrom string
}

func (w *Workspace) prepareChange(ctx context.Context, files *sandbox.Policy, path string, whole bool, derive func(old string) (string, error)) (*Action, error) {
	c, err := w.begin(ctx, files, path, whole)
	if err != nil {
		return nil, err
	}
	content, err := derive(string(c.old))
	if err != nil && !c.exists {
		return nil, c.errMissing()
	} else if err != nil {
		return nil, fmt.Errorf("%s: %w", c.at.short, err)
	}
	c.new = []byte(content)
	return &Action{View: c.view(), Target: c.at.physical, Writes: []string{c.at.physical}, Run: func(ctx context.Context, grant Grant) (Result, error) {
		return w.apply(ctx, grant.Files, c)
	}}, nil
}

// begin returns a change that changes nothing yet, if the model may change the file.
func (w *Workspace) begin(ctx context.Context, files *sandbox.Policy, path string, whole bool) (change, error) {
	at, err := w.locate(files, path)
	if err != nil {
		return change{}, err
	}
	// A new file outside has nothing to give away before the user is asked.
	if !disk.Exists(at.physical) && !files.Withholds(at.physical) {
		files = files.Showing(at.physical)
	}
	old, loadErr := w.load(ctx, files, at)
	if errors.Is(loadErr, sandbox.ErrDenied) && !files.Withholds(at.physical) {
		return change{}, fmt.Errorf("%w. Read it first, which asks the user", loadErr)
	}
	if loadErr != nil && !errors.Is(loadErr, fs.ErrNotExist) {
		return change{}, loadErr
	}
	if !text.Valid(old) {
		// The model writes UTF-8, and even an ASCII match may be half of another encoding's character.
		return change{}, fmt.Errorf("%s is not UTF-8 text, and this change could damage it: convert it first, with iconv -f ENCODING -t UTF-8", at.short)
	}
	if err := w.Ledger.check(at, old, whole); err != nil && !w.Unchecked {
		return change{}, err
	}
	return change{at: at, old: old, new: old, exists: loadErr == nil, whole: whole || len(old) == 0}, nil
}

func (c change) errMissing() error {
	return &fs.PathError{Op: "open", Path: c.at.short, Err: syscall.ENOENT}
}

// apply makes the changes in order, unless a file is no longer as it was.
func (w *Workspace) apply(ctx context.Context, files *sandbox.Policy, changes ...change) (result Result, err error) {
	for _, c := range changes { // an approval can take minutes
		now, err := w.load(ctx, files, c.at)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return Result{}, err
		}
		if !bytes.Equal(now, c.old) {
			return Result{}, errChanged(c.at)
		}
	}
	var done []string
	for _, c := range changes {
		if err := w.store(ctx, files, c); err != nil && done != nil {
			return Result{}, fmt.Errorf("%w. Only this much was done: %s", err, strings.Join(done, " "))
		} else if err != nil {
			return Result{}, err
		}
		done = append(done, c.summary())
		if !c.gone {
			result.Seen = w.Ledger.wrote(c.at.physical, c.new, c.whole)
			result.Changed = append(result.Changed, c.at.physical)
		}
	}
	result.Text = strings.Join(done, "\n")
	return result, nil
}

func (w *Workspace) store(ctx context.Context, files *sandbox.Policy, c change) error {
	target, access, _ := files.Resolve(c.at.physical)
	switch {
	case target != c.at.physical && c.gone:
		return errChanged(c.at)
	case c.gone:
		return files.RemoveFile(c.at.physical)
	case c.movedFrom != "":
		return move(files, c)
	case w.Client.WriteFile != nil && c.at.inside && target == c.at.physical && access == sandbox.Writable && text.Valid(c.new):
		return w.Client.WriteFile(ctx, c.at.logical, string(c.new))
	}
	return files.WriteFile(c.at.physical, c.new)
}

// move writes a file that has the permissions of another from its first byte on.
func move(files *sandbox.Policy, c change) error {
	info, err := os.Stat(c.movedFrom)
	if err != nil {
		return err
	}
	file, err := files.OpenFile(c.at.physical, os.O_WRONLY|os.O_CREATE)
	if err != nil {
		return err
	}
	defer file.Close()
	if err := file.Chmod(info.Mode().Perm()); err != nil {
		return err
	}
	return files.WriteFile(c.at.physical, c.new)
}

func (c change) summary() string {
	lines := text.Count(countLines(string(c.new)), "line")
	switch {
	case c.gone:
		return fmt.Sprintf("Deleted %s.", c.at.short)
	case !c.exists:
		return fmt.Sprintf("Created %s (%s).", c.at.short, lines)
	case c.whole:
		return fmt.Sprintf("Replaced %s (%s).", c.at.short, lines)
	}
	line, _, _ := changedPart(string(c.old), string(c.new))
	return fmt.Sprintf("Edited %s at line %d; it now has %s.", c.at.short, line, lines)
}

func (c change) view() sessionlog.View {
	view := sessionlog.View{Title: "Create " + c.at.short, Kind: "edit", Path: c.at.logical}
	old := strings.TrimPrefix(string(c.old), "\ufeff")
	new := strings.TrimPrefix(string(c.new), "\ufeff")
	view.Diff = &sessionlog.Diff{New: new}
	if !c.exists {
		return view
	}
	const small = 16 << 10
	line, oldPart, newPart := changedPart(old, new)
	view.Title = "Edit " + c.at.short
	if c.gone {
		view.Title = "Delete " + c.at.short
	}
	view.Line = line
	view.Diff.Old = &old
	if len(old) > small {
		view.Diff = &sessionlog.Diff{Old: &oldPart, New: newPart}
	}
	return view
}

// changedPart returns the first line that differs, and both texts less what
// they share beyond three lines around the differences.
func changedPart(old, new string) (line int, oldPart, newPart string) {
	const around = 3
	shortest := min(len(old), len(new))
	head := 0
	tail := 0
	for head < shortest && old[head] == new[head] {
		head++
	}
	head = strings.LastIndexByte(old[:head], '\n') + 1
	for tail < shortest-head && old[len(old)-1-tail] == new[len(new)-1-tail] {
		tail++
	}
	startsLine := func(s string) bool { return len(s)-tail == head || s[len(s)-tail-1] == '\n' }
	spare := old[len(old)-tail:]
	if !startsLine(old) || !startsLine(new) {
		_, spare, _ = strings.Cut(spare, "\n")
	}
	from := head
	for range around {
		from = strings.LastIndexByte(old[:max(from-1, 0)], '\n') + 1
		_, spare, _ = strings.Cut(spare, "\n")
	}
	return strings.Count(old[:head], "\n") + 1, old[from : len(old)-len(spare)], new[from : len(new)-len(spare)]
}
