package tasks

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"testing"

	"termlings/lib/sys/diag"
	"termlings/lib/sys/disk"
	"termlings/lib/team/roster"
	"termlings/lib/team/workspace"
)

// Whatever is done to old tasks, and wherever a crash cuts an archiving short, each
// task is there once, and the sums are right.
func TestArchiveLosesNothing(t *testing.T) {
	diag.Divert(func(string) {})
	defer diag.Divert(nil)
	ws, random := workspace.Dir(t.TempDir()), rand.New(rand.NewPCG(3, 3))
	operator := roster.Caller{Member: roster.Operator(ws)}
	status := map[string]string{}
	var list []*Task
	for i := range 250 {
		task := &Task{ID: fmt.Sprint("t", i), Title: "old", Status: Completed, CreatedAt: int64(i), AssignedTo: operatorHandle}
		if i > 0 {
			task.BlockedBy = []string{fmt.Sprint("t", random.IntN(i))}
		}
		list = append(list, task)
		status[task.ID] = Completed
	}
	disk.WriteJSON(path(ws), list, disk.Disposable)
	for step := range 60 {
		id := fmt.Sprint("t", random.IntN(len(list)))
		if status[id] == "" {
			continue
		}
		before, _ := os.ReadFile(path(ws))
		want := []string{Completed, Completed, Completed, Open, ""}[random.IntN(5)]
		var err error
		switch want {
		case Completed:
			_, err = AddNote(ws, operator, id, "seen")
			want = status[id]
		case Open:
			_, err = SetStatus(ws, operator, id, Open, "")
		default:
			_, err = Delete(ws, operator, id)
		}
		if err != nil {
			t.Fatalf("step %d: %v", step, err)
		}
		if step%7 == 0 { // a crash just before tasks.json was replaced
			os.WriteFile(path(ws), before, 0o666)
		} else {
			status[id] = want
		}
		checkBoard(t, ws, status)
	}
	if config, err := ws.Config(); err != nil || config.Version != 2 || !disk.Exists(ws.ConfigPath()) {
		t.Errorf("the workspace's version is %d: %v", config.Version, err)
	}
}

func checkBoard(t *testing.T, ws workspace.Dir, status map[string]string) {
	t.Helper()
	b, err := Load(ws)
	if err != nil {
		t.Fatal(err)
	}
	all, err := b.All()
	got := map[string]string{}
	for _, task := range all {
		got[task.ID] += task.Status
		for _, id := range b.Unresolved(task) {
			if status[id] != Open {
				t.Fatalf("%s waits for %s, which is %q", task.ID, id, status[id])
			}
		}
	}
	want := maps.Clone(status)
	maps.DeleteFunc(want, func(_, status string) bool { return status == "" })
	if archived := len(all) - len(b.Tasks); err != nil || !maps.Equal(got, want) || archived < 50 || b.Archive.Count != archived || b.Archive.ByAssignee[operatorHandle] != archived {
		t.Fatalf("%d of %d tasks, %d on the board, %+v: %v", len(got), len(want), len(b.Tasks), b.Archive, err)
	}
}
