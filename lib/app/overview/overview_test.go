package overview

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"termlings/lib/app/landings"
	"termlings/lib/app/requests"
	"termlings/lib/app/tasks"
	"termlings/lib/sys/disk"
	"termlings/lib/sys/git"
	"termlings/lib/team/checkout"
	"termlings/lib/team/presence"
	"termlings/lib/team/roster"
	"termlings/lib/team/usage"
	"termlings/lib/team/workspace"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newTeam(t *testing.T, slugs ...string) workspace.Dir {
	t.Setenv("HOME", t.TempDir())
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	t.Setenv("XDG_CONFIG_HOME", t.TempDir())
	ws := workspace.Dir(filepath.Join(disk.Resolve(t.TempDir()), workspace.Name))
	check(t, os.Mkdir(string(ws), 0o700))
	for _, slug := range slugs {
		check(t, roster.Add(ws, roster.Member{Kind: roster.Agent, Slug: slug, Name: slug, DNA: roster.DNAFor(slug), Title: "Developer"}))
	}
	return ws
}

func publish(t *testing.T, ws workspace.Dir, slug string, s presence.Session) {
	s.ID = "session-" + slug
	s.DNA = roster.DNAFor(slug)
	check(t, presence.Publish(ws, s))
}

func caller(ws workspace.Dir, slug string) roster.Caller {
	return roster.Caller{Member: must(roster.Read(ws, roster.Agent, slug))}
}

// following returns a function that waits for a view of some kind.
func following(t *testing.T, ws workspace.Dir) func(what string, wanted func(View) bool) {
	views := make(chan View, 1000)
	var follower sync.WaitGroup
	follower.Go(func() { Follow(t.Context(), ws, func(v View) { views <- v }) })
	t.Cleanup(follower.Wait)
	var last View
	return func(what string, wanted func(View) bool) {
		t.Helper()
		for last.Agents == nil || !wanted(last) {
			select {
			case last = <-views:
			case <-time.After(time.Minute):
				t.Fatalf("no view shows %s: %+v", what, last)
			}
		}
	}
}

func TestThoseThatNeedAPersonComeFirstAndOfflineOnesLast(t *testing.T) {
	ws := newTeam(t, "a-off", "b-idle", "c-throttled", "d-blocked", "e-asks", "f-review", "g-answered", "h-failed", "i-capped")
	soon := time.Now().Add(time.Hour).UnixMilli()
	publish(t, ws, "b-idle", presence.Session{State: presence.Idle})
	publish(t, ws, "c-throttled", presence.Session{State: presence.Limited, Until: soon})
	publish(t, ws, "d-blocked", presence.Session{State: presence.Blocked})
	publish(t, ws, "h-failed", presence.Session{State: presence.Failed})
	publish(t, ws, "i-capped", presence.Session{State: presence.Limited, Until: soon})
	check(t, disk.Write(ws.ConfigPath(), []byte(`{"settings":{"budget":{"agents":{"i-capped":{"usdPerDay":0}}}}}`), disk.Disposable))
	must(requests.Ask(ws, caller(ws, "e-asks"), "Pears?", nil))
	answered := must(requests.Ask(ws, caller(ws, "g-answered"), "Plums?", nil))
	check(t, requests.Withdraw(ws, answered.ID, ""))
	l := landings.Landing{ID: landings.NewID(), Agent: "f-review"}
	check(t, landings.Add(ws, &l))
	must(landings.Update(ws, l.ID, func(l *landings.Landing) error {
		l.State = landings.InReview
		l.Reviewer = roster.OperatorAddress
		return nil
	}))
	must(requests.AskToLand(ws, caller(ws, "f-review"), l.ID, "May it land?"))

	v := Read(ws)
	var got []string
	for _, a := range v.Agents {
		got = append(got, a.Agent)
		for _, need := range a.Needs {
			got = append(got, "("+need.Kind+")")
		}
	}
	const want = "d-blocked (blocked) e-asks (question) f-review (review) h-failed (failed) i-capped (budget) b-idle c-throttled a-off g-answered"
	if strings.Join(got, " ") != want || len(v.Problems) > 0 || len(v.Landings) != 1 {
		t.Fatalf("got %v with problems %v and landings %v", got, v.Problems, v.Landings)
	}
}

func TestFollowSeesTasksSpendAndLandings(t *testing.T) {
	ws := newTeam(t, "ada")
	await := following(t, ws)
	await("ada", func(v View) bool { return len(v.Agents) == 1 })

	title := "Greet"
	must(tasks.Create(ws, caller(ws, "ada"), tasks.Draft{Fields: tasks.Fields{Title: &title}, Assignee: "ada"}))
	await("the task", func(v View) bool { return v.Agents[0].Task != nil && v.Agents[0].Task.Title == title })

	cost := 0.25
	for i, slug := range []string{"ada", "ada", "gone"} {
		must(usage.Append(ws, usage.Record{ID: fmt.Sprint(i), TS: time.Now().UnixMilli(), Agent: slug, CostUSD: &cost}))()
	}
	await("the spend", func(v View) bool { return v.Agents[0].Today.PricedUSD == 0.5 && v.Spend.Today.PricedUSD == 0.75 })

	for i := range mostRecent + 2 {
		l := landings.Landing{ID: fmt.Sprint("land_", i), Agent: "ada"}
		check(t, landings.Add(ws, &l))
		l.State = landings.Landed
		check(t, landings.Close(ws, l))
	}
	await("the last landings", func(v View) bool {
		return len(v.Landings) == 0 && len(v.Recent) == mostRecent && v.Recent[0].ID == fmt.Sprint("land_", mostRecent+1)
	})
}

func TestFollowSeesBranchesMoveWithNoClone(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil && os.Getenv("CI") == "" {
		t.Skip("needs git")
	}
	ws := newTeam(t, "ada")
	repo := git.Repo{Dir: ws.Project()}.With("GIT_AUTHOR_NAME=a", "GIT_AUTHOR_EMAIL=a@example.invalid", "GIT_COMMITTER_NAME=a", "GIT_COMMITTER_EMAIL=a@example.invalid")
	must(repo.Run("init", "-b", "main"))
	must(repo.Run("commit", "--allow-empty", "-m", "first"))
	await := following(t, ws)
	await("no branch", func(v View) bool { return v.Agents[0].Branch == nil })

	project := must(checkout.Open(ws))
	place := filepath.Dir(filepath.Dir(must(project.Of("ada")).Tree))
	check(t, disk.WriteJSON(ws.Path("store", "checkouts.json"), map[string]string{"name": filepath.Base(place)}, disk.Disposable))
	record := filepath.Join(place, "records", "ada.json")
	tip := must(repo.Run("commit-tree", "-p", "HEAD", "-m", "hers", "HEAD^{tree}"))
	must(repo.Run("update-ref", project.Ref("agents/ada"), tip))
	check(t, disk.WriteJSON(record, checkout.Record{Agent: "ada", Branch: "termlings/ada", Made: true}, disk.Disposable))
	is := func(ahead, behind int) func(View) bool {
		return func(v View) bool {
			return v.Agents[0].Branch != nil && *v.Agents[0].Branch == Branch{"termlings/ada", "main", ahead, behind}
		}
	}
	await("one ahead", is(1, 0))
	must(repo.Run("pack-refs", "--all"))
	must(repo.Run("commit", "--allow-empty", "-m", "second"))
	await("one behind", is(1, 1))
	check(t, project.MarkLanded(tip))
	await("that it has landed, rebased", is(0, 1))
	must(repo.Run("update-ref", project.Ref("agents/ada"), "HEAD"))
	await("level", is(0, 0))
}
