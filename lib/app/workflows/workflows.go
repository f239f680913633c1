// Package workflows owns reusable checklists, and each agent's runs of them.
package workflows

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"time"

	"termlings/lib/app/records"
	"termlings/lib/sys/diag"
	"termlings/lib/sys/disk"
	"termlings/lib/sys/jsonx"
	"termlings/lib/sys/text"
	"termlings/lib/team/activity"
	"termlings/lib/team/roster"
	"termlings/lib/team/workspace"
)

// A Ref names a definition: the organisation's, or if Owner is set that agent's.
type Ref struct{ Owner, ID string }

// String returns org/ID or agent:OWNER/ID.
func (r Ref) String() string {
	if r.Owner == "" {
		return "org/" + r.ID
	}
	return "agent:" + r.Owner + "/" + r.ID
}

func (r Ref) scope() string {
	if r.Owner == "" {
		return "org"
	}
	return "agent"
}

func folder(ws workspace.Dir, owner string) (string, error) {
	if owner == "" {
		return ws.Path("workflows", "org"), nil
	}
	return disk.Child(ws.Path("workflows", "agents"), owner, "")
}

func (r Ref) path(ws workspace.Dir) (string, error) {
	dir, err := folder(ws, r.Owner)
	if err != nil {
		return "", err
	}
	return disk.Child(dir, r.ID, ".json")
}

// Resolve returns the workflow that typed names. A bare id is agent's own before
// the organisation's. A run of agent's whose definition is gone still counts.
func Resolve(ws workspace.Dir, typed, agent string) (Ref, error) {
	candidates := []Ref{{agent, typed}, {"", typed}}
	if scope, id, qualified := strings.Cut(typed, "/"); qualified {
		candidates = nil
		if owner, owned := strings.CutPrefix(scope, "agent:"); owned {
			candidates = []Ref{{owner, id}}
		} else if scope == "org" {
			candidates = []Ref{{"", id}}
		}
	}
	for _, ref := range candidates {
		path, _ := ref.path(ws)
		if run, _ := ref.runPath(ws, agent); disk.Exists(path) || disk.Exists(run) {
			return ref, nil
		}
	}
	return Ref{}, errUnknown(typed)
}

func errUnknown(name string) error {
	return diag.Hint(fmt.Errorf("no workflow is named %.200q", name), "'termlings workflow list' shows them")
}

// A Definition is one checklist. Its file's place, not its content, decides its
// id, scope and owner.
type Definition struct {
	ID            string       `json:"id"`
	Title         string       `json:"title"`
	Scope         string       `json:"scope"`
	Owner         string       `json:"owner,omitempty"`
	CreatedAt     int64        `json:"createdAt" jsonx:"truncate"`
	CreatedBy     string       `json:"createdBy,omitempty"`
	CreatedByName string       `json:"createdByName,omitempty"`
	UpdatedAt     int64        `json:"updatedAt" jsonx:"truncate"`
	Version       int          `json:"version"`
	Steps         []Step       `json:"steps"`
	Unknown       jsonx.Object `json:",unknown"`
}

// Ref returns the name of d.
func (d Definition) Ref() Ref { return Ref{d.Owner, d.ID} }

// A Step is one item of a checklist.
type Step struct {
	ID      string       `json:"id"`
	Text    string       `json:"text"`
	Unknown jsonx.Object `json:",unknown"`
}

// UnmarshalJSON also takes a step's text alone.
func (s *Step) UnmarshalJSON(data []byte) error {
	type object Step
	if data[0] == '"' {
		return jsonx.Unmarshal(data, &s.Text)
	}
	if jsonx.Unmarshal(data, (*object)(s)) != nil {
		return errors.New(`a step must be text, or an object with "text"`)
	}
	return nil
}

// settle fills in what a hand-written file leaves out.
func (d *Definition) settle(ref Ref) {
	d.ID = ref.ID
	d.Scope = ref.scope()
	d.Owner = ref.Owner
	d.Title = cmp.Or(d.Title, ref.ID)
	d.Version = cmp.Or(d.Version, 1)
	for i := range d.Steps {
		d.Steps[i].ID = cmp.Or(d.Steps[i].ID, fmt.Sprint("step_", i+1))
	}
}

// Read returns a definition, and whether there is one.
func Read(ws workspace.Dir, ref Ref) (d Definition, found bool, err error) {
	path, err := ref.path(ws)
	if err == nil {
		found, err = disk.ReadJSON(path, &d)
	}
	d.settle(ref)
	return d, found, err
}

// List returns every definition: the organisation's, then by owner, and the
// newest first. A damaged one costs a warning.
func List(ws workspace.Dir) (list []Definition, err error) {
	owners, err := disk.Folders(ws.Path("workflows", "agents"))
	for _, owner := range append(owners, "") {
		dir, _ := folder(ws, owner)
		names, listErr := disk.Files(dir, ".json")
		err = cmp.Or(err, listErr)
		for _, id := range names {
			if d, found, err := Read(ws, Ref{owner, id}); err != nil {
				diag.Warnf("skipped a workflow: %v", err)
			} else if found {
				list = append(list, d)
			}
		}
	}
	slices.SortStableFunc(list, func(a, b Definition) int {
		return cmp.Or(text.Compare(a.Owner, b.Owner), cmp.Compare(b.UpdatedAt, a.UpdatedAt))
	})
	return list, err
}

func check(title string, steps []Step) error {
	const most = 1000
	switch {
	case strings.TrimSpace(title) == "":
		return errors.New("a workflow needs a title")
	case len(steps) == 0 || len(steps) > most:
		return fmt.Errorf("a workflow needs 1 to %d steps", most)
	}
	var all strings.Builder
	for i, step := range steps {
		all.WriteString(step.Text)
		if strings.TrimSpace(step.Text) == "" {
			return fmt.Errorf("step %d is empty", i+1)
		}
	}
	return cmp.Or(text.Limit("title", title, text.MaxTitle), text.Limit("text of the steps", all.String(), text.MaxBody))
}

// numbered returns steps with the ids of their positions.
func numbered(steps []Step) []Step {
	steps = slices.Clone(steps)
	for i := range steps {
		steps[i].ID, steps[i].Text = fmt.Sprint("step_", i+1), strings.TrimSpace(steps[i].Text)
	}
	return steps
}

// Create adds a definition, the organisation's if owner is "". Its id comes from
// the title.
func Create(ws workspace.Dir, actor roster.Caller, owner, title string, steps []Step) (Definition, error) {
	const longestID = 80
	now := time.Now().UnixMilli()
	d := Definition{Title: strings.TrimSpace(title), Steps: numbered(steps), CreatedAt: now, CreatedBy: actor.Address(), CreatedByName: actor.Name, UpdatedAt: now}
	if err := check(title, steps); err != nil {
		return d, err
	}
	stem := cmp.Or(text.Slug(title, ""), "workflow")
	stem = strings.TrimRight(stem[:min(len(stem), longestID)], "-")
	for ref, n := (Ref{owner, stem}), 2; ; ref.ID, n = fmt.Sprint(stem, "-", n), n+1 {
		d.settle(ref)
		path, pathErr := ref.path(ws)
		data, err := jsonx.Indent(d)
		if err = cmp.Or(pathErr, err); err == nil {
			err = disk.Create(path, data, disk.Durable)
		}
		if err == nil {
			log(ws, actor, "created", ref, d.Title)
		}
		if !errors.Is(err, fs.ErrExist) {
			return d, err
		}
	}
}

func (d Definition) allow(actor roster.Caller, verb string) error {
	owners := []string{d.CreatedBy}
	if d.Owner != "" {
		owners = append(owners, "agent:"+d.Owner)
	}
	return actor.May(verb+" a workflow that is another's", owners...)
}

// An Edit is a change to a definition. A zero part changes nothing.
type Edit struct {
	Title string
	// Steps replaces the steps, and Add then appends to them.
	Steps, Add []Step
}

// Apply changes a definition. Its id stays, and runs keep their steps until
// they are reset. Of agents, only its owner, its creator and their managers may.
func (e Edit) Apply(ws workspace.Dir, actor roster.Caller, ref Ref) (d Definition, err error) {
	path, err := ref.path(ws)
	if err != nil {
		return d, err
	}
	err = disk.UpdateJSON(path, disk.Durable, func(stored *Definition, found bool) error {
		if !found {
			return errUnknown(ref.String())
		}
		stored.settle(ref)
		was := *stored
		if e.Steps != nil {
			stored.Steps = numbered(e.Steps)
		}
		for _, step := range e.Add {
			for n := len(stored.Steps) + 1; step.ID == "" || slices.ContainsFunc(stored.Steps, func(s Step) bool { return s.ID == step.ID }); n++ {
				step.ID = fmt.Sprint("step_", n)
			}
			stored.Steps = append(stored.Steps, step)
		}
		stored.Title = cmp.Or(e.Title, stored.Title)
		stored.UpdatedAt = time.Now().UnixMilli()
		stored.Version = stored.Version + 1
		d = *stored
		if err := cmp.Or(d.allow(actor, "edit"), check(d.Title, d.Steps)); err != nil {
			return err
		}
		return records.Keep(ws, actor, "workflows", was)
	})
	if err == nil {
		log(ws, actor, "edited", ref, d.Title)
	}
	return d, err
}

// Delete removes a definition and its runs. Unless forced, it refuses while one
// of those is unfinished.
func Delete(ws workspace.Dir, actor roster.Caller, ref Ref, force bool) (Definition, error) {
	d, found, err := Read(ws, ref)
	if err != nil || !found {
		return d, cmp.Or(err, errUnknown(ref.String()))
	}
	runs, err := Runs(ws, "")
	if err = cmp.Or(err, d.allow(actor, "delete")); err != nil {
		return d, err
	}
	path, _ := ref.path(ws) // Read has checked it
	var paths []string
	for _, run := range runs {
		if run.Ref != ref.String() {
			continue
		}
		if run.Status == Active && !force {
			return d, diag.Hint(fmt.Errorf("%s is part of the way through %s", run.Agent, ref), "--force deletes unfinished runs too")
		}
		runPath, _ := ref.runPath(ws, run.Agent)
		paths = append(paths, runPath)
	}
	if err := records.Keep(ws, actor, "workflows", d); err != nil {
		return d, err
	}
	for _, path := range append(paths, path) {
		if err := disk.Remove(path); err != nil {
			return d, err
		}
	}
	log(ws, actor, "deleted", ref, d.Title)
	return d, nil
}

func log(ws workspace.Dir, actor roster.Caller, deed string, ref Ref, title string) {
	activity.Log(ws, actor, activity.Entry{App: "workflows", Kind: deed, Text: fmt.Sprintf("%s workflow %s: %s", deed, ref, title), Meta: struct {
		WorkflowRef string `json:"workflowRef"`
	}{ref.String()}})
}
