package checkpoint

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"termlings/lib/model/sessionlog"
)

// A Change is a path that a session changed, and that is not as it was.
type Change struct {
	Path     string // relative
	Was, Now State
	// Edited means that somebody else may have changed it too, since the session first did.
	Edited bool
	// Unclaimed means that it changed while a command ran. The system does not say who
	// wrote a file, so that may have been the user's editor.
	Unclaimed bool
}

// Restorable reports whether checkpoints hold both of its states.
func (c Change) Restorable() bool { return c.Was.Kind != Skipped && c.Now.Kind != Skipped }

// Doubtful reports whether undoing it might discard somebody else's work.
func (c Change) Doubtful() bool { return c.Edited || c.Unclaimed && !c.OnlyFolder() }

// OnlyFolder reports whether neither state has any content.
func (c Change) OnlyFolder() bool {
	return (c.Was.Kind == Folder || c.Was.Kind == Absent) && (c.Now.Kind == Folder || c.Now.Kind == Absent)
}

// Changes takes a checkpoint, and returns how the paths that changed within the
// spans differ from what they were before, in order. What changed only between
// spans is somebody else's, and is left out.
func (t *Tree) Changes(ctx context.Context, spans []sessionlog.Checkpoint) (changes []Change, now string, err error) {
	byPath := map[string]*Change{} // with Now as the session left it
	for i, span := range spans {
		after := span.After
		if after == "" && i+1 < len(spans) { // a crash left it open
			after = spans[i+1].Before
		} else if after == "" {
			if after, err = t.Take(ctx); err != nil {
				return nil, "", err
			}
		}
		err := t.compare(span.Before, after, func(path string, old, new State) {
			c := byPath[path]
			if c == nil && old.Kind == Skipped && new.Kind != Absent {
				return // it has only come into view
			} else if c == nil {
				c = &Change{Path: path, Was: old, Now: old}
				byPath[path] = c
			}
			c.Edited = c.Edited || c.Now != old || span.After == "" || span.Shared
			c.Unclaimed = c.Unclaimed || !span.Rewind && !slices.Contains(span.Wrote, path)
			c.Now = new
		})
		if err != nil {
			return nil, "", err
		}
	}
	for path, c := range byPath {
		if c.Was.held() || c.Now.held() {
			t.include(path)
		}
	}
	if now, err = t.Take(ctx); err != nil {
		return nil, "", err
	}
	for _, path := range slices.Sorted(maps.Keys(byPath)) {
		c, state := *byPath[path], t.last.find(path).state()
		c.Edited = c.Edited || c.Now != state
		c.Now = state
		if c.Now != c.Was {
			changes = append(changes, c)
		}
	}
	return changes, now, nil
}

func (t *Tree) compare(before, after string, differs func(path string, old, new State)) error {
	old, err := root(before)
	if err != nil {
		return err
	}
	new, err := root(after)
	if err != nil {
		return err
	}
	return t.compareBelow("", old, new, differs)
}

func (t *Tree) compareBelow(prefix string, old, new *node, differs func(path string, old, new State)) error {
	if old.State == new.State || old.Kind != Folder && new.Kind != Folder {
		return nil
	}
	if err := cmp.Or(t.store.load(old), t.store.load(new)); err != nil {
		return err
	}
	var names []string
	for _, child := range slices.Concat(old.children, new.children) {
		names = append(names, child.name)
	}
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		a, b := old.child(name), new.child(name)
		if a.state() != b.state() {
			differs(prefix+name, a.state(), b.state())
		}
		if err := t.compareBelow(prefix+name+"/", a, b, differs); err != nil {
			return err
		}
	}
	return nil
}

// Content returns what a file held or where a link led, and nothing for other states.
func (t *Tree) Content(state State) ([]byte, error) {
	if state.Kind != File && state.Kind != Link {
		return nil, nil
	}
	return t.store.get(state.sum)
}
