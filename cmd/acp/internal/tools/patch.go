package tools

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"termlings/cmd/acp/internal/patch"
	"termlings/lib/model/sessionlog"
	"termlings/lib/sys/sandbox"
	"termlings/lib/sys/xdg"
)

type patchInput struct {
	Input string `json:"input" doc:"The patch."`
}

func (w *Workspace) patchTool() Tool {
	const description = `Edit, move or delete files that you have read, or add new ones. If any hunk does not fit, nothing is changed. Use a call for each file.
*** Begin Patch
*** Update File: path
*** Move to: path (optional)
@@ a line above the hunk, such as its function (optional)
 context
-old
+new
*** Add File: path
+line
*** Delete File: path
*** End Patch`
	return Define("apply_patch", Reads|Writes, description, func(ctx context.Context, in patchInput, files *sandbox.Policy) (*Action, error) {
		parts, err := patch.Parse(in.Input)
		if err != nil {
			return nil, err
		}
		p := patching{Workspace: w, files: files}
		for _, part := range parts {
			if err := p.add(ctx, part); err != nil {
				return nil, err
			}
		}
		return p.action()
	})
}

// A patching gathers the changes of a patch, one for each file however often it is named.
type patching struct {
	*Workspace
	files   *sandbox.Policy
	changes []*change
}

func (p *patching) changeOf(ctx context.Context, path string, whole bool) (*change, error) {
	at, err := p.locate(p.files, path)
	if err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(p.changes, func(c *change) bool { return c.at.physical == at.physical }); i >= 0 {
		c := p.changes[i]
		if whole && !c.gone && !p.Unchecked { // an update before this needed only a part to be read
			err = p.Ledger.check(at, c.old, true)
		}
		return c, err
	}
	c, err := p.begin(ctx, p.files, path, whole)
	c.gone = !c.exists
	p.changes = append(p.changes, &c)
	return &c, err
}

func (p *patching) add(ctx context.Context, part patch.File) error {
	c, err := p.changeOf(ctx, part.Path, part.Kind != patch.Update)
	switch {
	case err != nil:
		return err
	case part.Kind == patch.Add:
		c.new = []byte(inStyleOf(string(c.old), part.Content))
		c.gone = false
		return nil
	case c.gone:
		return c.errMissing()
	case part.Kind == patch.Delete:
		return p.remove(c, part.Path)
	}
	content, err := part.Apply(string(c.new))
	var mismatch *patch.Mismatch
	if errors.As(err, &mismatch) {
		err = notFound(fmt.Sprint("hunk ", mismatch.Hunk), toLF(string(c.new)), mismatch.Lines)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", c.at.short, err)
	}
	c.new = []byte(content)
	if part.MoveTo == "" {
		return nil
	}
	moved, err := p.changeOf(ctx, part.MoveTo, true)
	switch {
	case err != nil || moved == c:
		return err
	case !moved.gone:
		return fmt.Errorf("%s exists already", moved.at.short)
	}
	moved.new = c.new
	moved.gone = false
	moved.whole = c.whole
	moved.movedFrom = c.movedFrom
	if c.exists && c.movedFrom == "" {
		moved.movedFrom = c.at.physical
	}
	return p.remove(c, part.Path)
}

func (p *patching) remove(c *change, path string) error {
	if _, err := os.Readlink(xdg.From(p.files.Dir(), path)); err == nil { // c is the file that it leads to
		return fmt.Errorf("%s is a symbolic link: move or delete it with a command", path)
	}
	c.new = nil
	c.gone = true
	return nil
}

// action deletes last, so that a failure loses nothing. Policy judges one target, so
// at most one of the files may need approval.
func (p *patching) action() (*Action, error) {
	var written, deleted, guarded []change
	for _, c := range p.changes {
		if c.gone && !c.exists {
			continue
		} else if c.gone {
			deleted = append(deleted, *c)
		} else {
			written = append(written, *c)
		}
		if _, access, _ := p.files.Resolve(c.at.physical); access != sandbox.Writable {
			guarded = append(guarded, *c)
		}
	}
	changes := append(written, deleted...)
	switch {
	case len(changes) == 0:
		return nil, errors.New("the patch changes nothing")
	case len(guarded) > 1:
		return nil, fmt.Errorf("%s and %s each need approval: give each a call of its own", guarded[0].at.short, guarded[1].at.short)
	}
	target := append(guarded, changes...)[0].at
	var paths []string
	for _, c := range changes {
		paths = append(paths, c.at.physical)
	}
	return &Action{View: viewOfAll(changes, target), Target: target.physical, Writes: paths, Run: func(ctx context.Context, grant Grant) (Result, error) {
		return p.apply(ctx, grant.Files, changes...)
	}}, nil
}

// viewOfAll joins the changed parts of several files into the one diff that a view has.
func viewOfAll(changes []change, target place) sessionlog.View {
	if len(changes) == 1 {
		return changes[0].view()
	}
	var titles []string
	var old, new strings.Builder
	for _, c := range changes {
		titles = append(titles, c.view().Title)
		_, oldPart, newPart := changedPart(string(c.old), string(c.new))
		for side, part := range map[*strings.Builder]string{&old: oldPart, &new: newPart} {
			fmt.Fprintf(side, "==> %s <==\n%s", c.at.short, part)
			if part != "" && !strings.HasSuffix(part, "\n") {
				side.WriteString("\n")
			}
		}
	}
	before := old.String()
	return sessionlog.View{Title: strings.Join(titles, ", "), Kind: "edit", Path: target.logical, Diff: &sessionlog.Diff{Old: &before, New: new.String()}}
}
