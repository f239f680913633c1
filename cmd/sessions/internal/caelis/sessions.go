package caelis

import (
	"cmp"
	"errors"
	"path/filepath"
	"slices"

	"termlings/lib/model/sessionlog"
	"termlings/lib/sys/diag"
	"termlings/lib/sys/disk"
	"termlings/lib/sys/text"
)

// A session is one of caelis's, in our events.
type session struct {
	id, parent string
	events     []sessionlog.Event
	mode       string
	err        error
}

type state struct {
	Plan struct {
		Entries []sessionlog.Step `json:"entries"`
	} `json:"plan"`
	Mode string `json:"session_mode"`
}

type task struct {
	TaskID, Title, State string
	Running              bool
	Session              struct{ SessionID string }
	Spec                 struct {
		Child string `json:"child_session_id"`
	}
}

func (s shelf) read(id string) session {
	folder := filepath.Join(string(s), id)
	read := session{id: id}
	for stored, err := range disk.ReadLog[event](filepath.Join(folder, "events.jsonl")) {
		read.err = err
		if err != nil {
			return read
		}
		read.parent = cmp.Or(read.parent, stored.Meta.Parent)
		if converted, ok := stored.convert(); ok {
			read.events = append(read.events, converted)
		}
	}
	addViews(read.events)
	var last state
	if _, err := disk.ReadJSON(filepath.Join(folder, "state.json"), &last); err != nil {
		diag.Warnf("going on without the plan and mode: %v", err)
	}
	if last.Mode == "plan" { // full access is never inherited
		read.mode = last.Mode
	}
	if plan := last.Plan.Entries; len(plan) > 0 && read.events != nil {
		read.add(sessionlog.Event{Kind: sessionlog.KindPlan, Plan: plan})
	}
	return read
}

// add appends an event that has no time of its own.
func (s *session) add(event sessionlog.Event) {
	event.Time = s.events[len(s.events)-1].Time
	s.events = append(s.events, event)
}

func (s session) log(dir string) []sessionlog.Event {
	header := &sessionlog.Header{Version: sessionlog.Version, ID: s.id, Dir: dir, ImportedFrom: "caelis"}
	first := sessionlog.Event{Kind: sessionlog.KindSession, Time: s.events[0].Time, Session: header, Settings: &sessionlog.Settings{Mode: s.mode}}
	return append([]sessionlog.Event{first}, s.events...)
}

func (s shelf) tasks() (tasks []task) {
	names, _ := disk.Files(filepath.Join(string(s), ".tasks"), ".json")
	for _, name := range names {
		var t task
		if _, err := disk.ReadJSON(filepath.Join(string(s), ".tasks", name+".json"), &t); err != nil {
			diag.Warnf("skipped a task: %v", err)
		} else {
			tasks = append(tasks, t)
		}
	}
	return tasks
}

func (s shelf) importAll(store sessionlog.Store, fallback string) (items []Item) {
	ids, err := disk.Folders(string(s))
	if err != nil {
		return []Item{itemOf("session", filepath.Base(string(s)), "", err)}
	}
	var sessions []session
	for _, id := range ids {
		if read := s.read(id); read.err != nil {
			items = append(items, itemOf("session", id, "", read.err))
		} else if read.events != nil {
			sessions = append(sessions, read)
		}
	}
	if sessions == nil {
		return items
	}
	dir, tasks := s.workingFolder(fallback), s.tasks()
	if fallback != "" && !disk.Exists(dir) {
		dir = fallback
	}
	detail := "in " + dir
	if !disk.Exists(dir) {
		detail += ", which is not on this machine; --cwd DIR imports it into another folder"
	}
	for _, one := range sessions {
		if slices.ContainsFunc(sessions, func(other session) bool { return other.id == one.parent && other.parent == "" }) {
			continue // it goes with its parent
		}
		err := diag.Hint(errors.New("its working folder is unknown"), "import from that folder, or name it with --cwd")
		if dir != "" {
			children := one.adopt(sessions, tasks, dir)
			err = store.Import(one.log(dir), children)
		}
		items = append(items, itemOf("session", one.id, detail, err))
	}
	return items
}

// adopt logs the session's children and unfinished commands as its tasks, and
// returns the children's logs by task.
func (s *session) adopt(sessions []session, tasks []task, dir string) map[string][]sessionlog.Event {
	children := map[string][]sessionlog.Event{}
	record := func(t task, child bool) {
		logged := sessionlog.Task{ID: t.TaskID, Child: child, Title: text.Cut(text.Line(t.Title), 120), State: sessionlog.Completed, Told: !t.Running}
		if t.State != "completed" {
			logged.State, logged.Detail = sessionlog.Interrupted, "caelis did not finish it"
		}
		s.add(sessionlog.Event{Kind: sessionlog.KindTask, Task: &logged})
	}
	for _, child := range sessions {
		if child.parent != s.id || s.parent != "" {
			continue
		}
		t := task{TaskID: child.id, State: "completed"}
		if i := slices.IndexFunc(tasks, func(t task) bool { return t.Spec.Child == child.id }); i >= 0 {
			t = tasks[i]
		}
		record(t, true)
		children[t.TaskID] = child.log(dir)
	}
	for _, t := range tasks {
		if t.Running && t.Spec.Child == "" && t.Session.SessionID == s.id {
			record(t, false)
		}
	}
	return children
}
