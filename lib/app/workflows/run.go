package workflows

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"termlings/lib/sys/diag"
	"termlings/lib/sys/disk"
	"termlings/lib/sys/jsonx"
	"termlings/lib/sys/text"
	"termlings/lib/team/mail"
	"termlings/lib/team/roster"
	"termlings/lib/team/workspace"
)

// The statuses of a run. It is completed exactly while every step is done.
const (
	Active    = "active"
	Completed = "completed"
)

// A Run is one agent's progress through one workflow.
type Run struct {
	Ref             string       `json:"workflowRef"`
	ID              string       `json:"workflowId"`
	Title           string       `json:"workflowTitle"`
	Scope           string       `json:"workflowScope"`
	Owner           string       `json:"workflowOwner,omitempty"`
	Agent           string       `json:"agent"`
	Status          string       `json:"status"`
	StartedAt       int64        `json:"startedAt" jsonx:"truncate"`
	UpdatedAt       int64        `json:"updatedAt" jsonx:"truncate"`
	CompletedAt     int64        `json:"completedAt,omitempty" jsonx:"truncate"`
	CompletedBy     string       `json:"completedBy,omitempty"`
	CompletedByName string       `json:"completedByName,omitempty"`
	Version         int          `json:"version"`
	Steps           []RunStep    `json:"steps"`
	Unknown         jsonx.Object `json:",unknown"`
}

// A RunStep is a step as it was when the run began, and its tick.
type RunStep struct {
	ID         string       `json:"id"`
	Text       string       `json:"text"`
	Done       bool         `json:"done"`
	DoneAt     int64        `json:"doneAt,omitempty" jsonx:"truncate"`
	DoneBy     string       `json:"doneBy,omitempty"`
	DoneByName string       `json:"doneByName,omitempty"`
	Unknown    jsonx.Object `json:",unknown"`
}

// Done returns how many steps are ticked.
func (r Run) Done() (n int) {
	for _, step := range r.Steps {
		if step.Done {
			n++
		}
	}
	return n
}

func runsFolder(ws workspace.Dir) string { return ws.Path("store", "workflows") }

func (r Ref) runPath(ws workspace.Dir, agent string) (string, error) {
	dir, err := disk.Child(runsFolder(ws), agent, "")
	if err != nil {
		return "", err
	}
	if r.Owner == "" {
		return disk.Child(dir, "org__"+r.ID, ".json")
	}
	return disk.Child(dir, "agent__"+r.Owner+"__"+r.ID, ".json")
}

// ReadRun returns an agent's run of a workflow, or nil.
func ReadRun(ws workspace.Dir, ref Ref, agent string) (run *Run, err error) {
	path, err := ref.runPath(ws, agent)
	if err == nil {
		_, err = disk.ReadJSON(path, &run)
	}
	return run, err
}

// Runs returns an agent's runs, or everyone's for "", the latest change first. A
// damaged one costs a warning.
func Runs(ws workspace.Dir, agent string) (runs []Run, err error) {
	agents, err := disk.Folders(runsFolder(ws))
	for _, slug := range agents {
		if agent != "" && slug != agent {
			continue
		}
		dir := filepath.Join(runsFolder(ws), slug)
		names, listErr := disk.Files(dir, ".json")
		err = cmp.Or(err, listErr)
		for _, name := range names {
			var run Run
			if found, err := disk.ReadJSON(filepath.Join(dir, name+".json"), &run); err != nil {
				diag.Warnf("skipped a run: %v", err)
			} else if found {
				run.Agent = slug
				runs = append(runs, run)
			}
		}
	}
	slices.SortStableFunc(runs, func(a, b Run) int { return cmp.Compare(b.UpdatedAt, a.UpdatedAt) })
	return runs, err
}

// A Runner is somebody acting on one agent's run of one workflow.
type Runner struct {
	WS    workspace.Dir
	Actor roster.Caller
	Ref   Ref
	Agent string
}

// update lets edit change the run, and returns it with whether it was stored.
func (r Runner) update(edit func(run *Run, found bool, now int64) error) (result Run, changed bool, err error) {
	path, err := r.Ref.runPath(r.WS, r.Agent)
	if err != nil {
		return result, false, err
	}
	err = disk.UpdateJSON(path, disk.Durable, func(run *Run, found bool) error {
		now := time.Now().UnixMilli()
		err := edit(run, found, now)
		changed = err == nil
		if changed {
			run.Status = Active
			run.CompletedAt = 0
			run.CompletedBy = ""
			run.CompletedByName = ""
			if run.Done() == len(run.Steps) {
				run.Status = Completed
				run.CompletedAt = now
				run.CompletedBy = r.Actor.Address()
				run.CompletedByName = r.Actor.Name
			}
			run.UpdatedAt, run.Version = now, run.Version+1
		}
		result = *run
		return err
	})
	return result, changed && err == nil, err
}

// mayChange admits the run's agent and its managers. Anyone may start a run for it.
func (r Runner) mayChange() error { return r.Actor.May("change a run of "+r.Agent, "agent:"+r.Agent) }

func (r Runner) errNoRun() error {
	return diag.Hint(fmt.Errorf("%s has no run of %s", r.Agent, r.Ref), "begin one with 'termlings workflow start %s'", r.Ref)
}

// begin clears the run, and gives it the definition's present steps if there is one.
func (r Runner) begin(run *Run, now int64) error {
	d, found, err := Read(r.WS, r.Ref)
	if found {
		run.Title, run.Steps = d.Title, nil
		for _, step := range d.Steps {
			run.Steps = append(run.Steps, RunStep{ID: step.ID, Text: step.Text})
		}
	}
	for i, step := range run.Steps {
		run.Steps[i] = RunStep{ID: step.ID, Text: step.Text, Unknown: step.Unknown}
	}
	run.Ref = r.Ref.String()
	run.ID = d.ID
	run.Scope = d.Scope
	run.Owner = d.Owner
	run.Agent = r.Agent
	run.StartedAt = now
	if err == nil && len(run.Steps) == 0 {
		return fmt.Errorf("%s has no steps", r.Ref)
	}
	return err
}

// Start begins the run, and tells an agent for whom another did so. An existing
// run, even a completed one, is left as it is.
func (r Runner) Start() (run Run, started bool, err error) {
	run, started, err = r.update(func(run *Run, found bool, now int64) error {
		if found {
			return disk.ErrUnchanged
		}
		return r.begin(run, now)
	})
	if started {
		r.announce("started", run)
	}
	return run, started, err
}

// Reset clears every tick and restarts the clock, with the definition as it is now.
func (r Runner) Reset() (Run, error) {
	if err := r.mayChange(); err != nil {
		return Run{}, err
	}
	run, _, err := r.update(func(run *Run, found bool, now int64) error {
		if !found {
			return r.errNoRun()
		}
		return r.begin(run, now)
	})
	if err == nil {
		r.announce("reset", run)
	}
	return run, err
}

func (r Runner) announce(deed string, run Run) {
	log(r.WS, r.Actor, deed, r.Ref, run.Title)
	mail.Tell(r.WS, r.Actor, "agent:"+r.Agent, fmt.Sprintf("[WORKFLOW] %s was %s for you: %s\nSee: termlings workflow show %s",
		r.Ref, deed, text.Line(run.Title), text.Quote(r.Ref.String())))
}

// Tick marks a step, named by its id or its position, as done or not.
func (r Runner) Tick(step string, done bool) (Run, error) {
	if err := r.mayChange(); err != nil {
		return Run{}, err
	}
	run, changed, err := r.update(func(run *Run, found bool, now int64) error {
		if !found {
			return r.errNoRun()
		}
		s, err := run.step(step)
		if err != nil || s.Done == done {
			return cmp.Or(err, disk.ErrUnchanged)
		}
		s.Done = done
		s.DoneAt = 0
		s.DoneBy = ""
		s.DoneByName = ""
		if done {
			s.DoneAt = now
			s.DoneBy = r.Actor.Address()
			s.DoneByName = r.Actor.Name
		}
		return nil
	})
	if changed && run.Status == Completed {
		log(r.WS, r.Actor, "completed", r.Ref, run.Title)
	}
	return run, err
}

func (r *Run) step(name string) (*RunStep, error) {
	if i := slices.IndexFunc(r.Steps, func(s RunStep) bool { return s.ID == name }); i >= 0 {
		return &r.Steps[i], nil
	}
	for i := range r.Steps {
		if name == fmt.Sprint(i+1) {
			return &r.Steps[i], nil
		}
	}
	return nil, diag.Hint(fmt.Errorf("%s has no step %.80q", r.Ref, name), "'termlings workflow show %s' lists them", r.Ref)
}

// Stop deletes the run.
func (r Runner) Stop() (Run, error) {
	if err := r.mayChange(); err != nil {
		return Run{}, err
	}
	run, err := ReadRun(r.WS, r.Ref, r.Agent)
	if err != nil || run == nil {
		return Run{}, cmp.Or(err, r.errNoRun())
	}
	path, _ := r.Ref.runPath(r.WS, r.Agent) // ReadRun has checked it
	if err = disk.Remove(path); err == nil {
		log(r.WS, r.Actor, "stopped", r.Ref, run.Title)
	}
	return *run, err
}
