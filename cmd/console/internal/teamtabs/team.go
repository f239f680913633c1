// Package teamtabs is the console's view of a workspace: the team, chat, requests,
// tasks and calendar. Each follows its files from a goroutine, and is drawn from
// what that last read.
package teamtabs

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"termlings/cmd/console/internal/app"
	"termlings/cmd/console/internal/ui"
	"termlings/lib/app/overview"
	"termlings/lib/sys/watch"
	"termlings/lib/team/apps"
	"termlings/lib/team/avatar"
	"termlings/lib/team/mail"
	"termlings/lib/team/presence"
	"termlings/lib/team/roster"
	"termlings/lib/team/trust"
	"termlings/lib/team/workspace"
)

// A busy team's files are read no more often than this.
const readInterval = 50 * time.Millisecond

// A Team is what its tabs share.
type Team struct {
	app      *app.App
	ws       workspace.Dir
	operator roster.Caller
	// ctx ends when the console closes.
	ctx   context.Context
	close func()
	first *overviewView
	chat  *chatView
	view  overview.View
	// unanswered has the ids of the pending requests.
	unanswered map[string]bool
	// stopListening has alerts go to settings.notify again.
	stopListening func()
	snapshot
}

// A snapshot is the members and settings at one moment.
type snapshot struct {
	project    string
	avatarSize avatar.Size
	apps       apps.Set
	agents     []member
	troubles   []presence.Trouble
	pending    map[string]bool // the ids of mail that is still in a queue
}

type member struct {
	roster.Member
	status presence.Status
	traits avatar.Traits
}

// Add adds the tabs of a workspace to a. Close them after a has run.
func Add(a *app.App, ws workspace.Dir) *Team {
	t := &Team{app: a, ws: ws, operator: roster.Caller{Member: roster.Operator(ws)}}
	t.ctx, t.close = context.WithCancel(context.Background())
	t.first = newOverview(t)
	a.Add(t.first)
	t.chat = newChat(t)
	views := map[string]app.View{"chat": t.chat, "requests": newRequests(t), "tasks": newTasks(t), "calendar": newCalendar(t)}
	withTabs := slices.DeleteFunc(slices.Clone(apps.All()), func(m apps.Manifest) bool { return m.Tab == nil })
	slices.SortStableFunc(withTabs, func(a, b apps.Manifest) int { return cmp.Compare(a.Tab.Order, b.Tab.Order) })
	for _, m := range withTabs {
		a.Add(views[m.Tab.View])
	}
	a.Status = t.status
	first, _, _ := t.read() // the first frame must know which tabs there are
	t.snapshot = first
	t.follow(append(presence.Paths(ws), ws.ConfigPath(), ws.Path(apps.OwnFolder), trust.RecordPath(ws), mail.QueueFolder(ws)), func() (func(), <-chan time.Time, error) {
		s, expired, err := t.read()
		return func() { t.snapshot = s }, expired, err
	})
	t.stopListening = t.hearAlerts()
	return t
}

// Show makes the Team tab the current one.
func (t *Team) Show() { t.app.Show(t.first) }

// Close stops following the workspace.
func (t *Team) Close() {
	t.stopListening()
	t.close()
}

func (t *Team) read() (s snapshot, expired <-chan time.Time, err error) {
	config, _ := t.ws.Config() // Resolve reports its error
	s = snapshot{project: config.ProjectName, avatarSize: avatar.Size(config.Settings.AvatarSize), pending: map[string]bool{}}
	s.apps, err = apps.Resolve(t.ws, t.operator.Member)
	agents, listErr := roster.List(t.ws, roster.Agent)
	statuses, readErr := presence.Read(t.ws, agents)
	for i, status := range statuses.Statuses {
		s.agents = append(s.agents, member{agents[i], status, avatar.Decode(agents[i].DNA)})
		items, _ := mail.Pending(t.ws, status.Agent) // only a mark depends on it
		for _, item := range items {
			s.pending[item.ID] = true
		}
	}
	s.troubles = presence.Troubles(t.ws, statuses.Statuses)
	return s, statuses.Expired(), cmp.Or(err, listErr, readErr)
}

// follow calls load off the loop, now and after each change to paths, and what
// it returns on the loop. Calling again asks for one more load.
func (t *Team) follow(paths []string, load func() (apply func(), expired <-chan time.Time, err error)) (again func()) {
	wanted := make(chan struct{}, 1)
	t.app.Go(func() {
		watcher, err := watch.New(paths...)
		if err != nil {
			t.app.Post(func() { t.app.Fail(err) })
			return
		}
		defer watcher.Close()
		for reported := ""; ; {
			apply, expired, err := load()
			isNew := err != nil && err.Error() != reported
			reported = fmt.Sprint(err)
			t.app.Post(func() {
				apply()
				if isNew {
					t.app.Fail(err)
				}
			})
			rested := time.After(readInterval)
			select {
			case <-watcher.Changed():
				<-rested
			case <-expired:
			case <-wanted:
			case <-t.ctx.Done():
				return
			}
		}
	})
	return func() {
		select {
		case wanted <- struct{}{}:
		default:
		}
	}
}

// tab returns the tab that an app's manifest gives a view.
func (t *Team) tab(view string, badge int) (tab app.Tab) {
	for _, m := range apps.All() {
		if m.Tab != nil && m.Tab.View == view {
			tab = app.Tab{Label: m.Tab.Label, Hidden: !t.apps.Has(m.ID)}
		}
	}
	if badge > 0 {
		tab.Badge = fmt.Sprint(badge)
	}
	return tab
}

func (t *Team) status(width int) ui.Line {
	online := muted(fmt.Sprintf("%d/%d online ", len(t.where(member.online)), len(t.agents)))
	if whole := ui.Join(muted(t.project+" · "), online); whole.Width() <= width {
		return whole
	}
	return online
}

func (t *Team) where(keep func(member) bool) []member {
	return slices.DeleteFunc(slices.Clone(t.agents), func(m member) bool { return !keep(m) })
}

func (t *Team) agent(slug string) (member, bool) {
	if i := slices.IndexFunc(t.agents, func(m member) bool { return m.Slug == slug }); i >= 0 {
		return t.agents[i], true
	}
	return member{}, false
}

// nameOf returns the name behind a slug, or the slug.
func (t *Team) nameOf(slug string) string {
	m, _ := t.agent(slug)
	return cmp.Or(m.Name, slug)
}

func (m member) online() bool { return m.status.Online }

func (m member) blocked() bool { return m.status.State == presence.Blocked }

// busy trusts the typing flag only where the program reports no state.
func (m member) busy() bool {
	return m.status.State == presence.Working || m.status.State == presence.Unknown && m.status.Typing
}

func (m member) color() ui.Color { return rgb(m.traits.FaceColor()) }

func rgb(c avatar.Color) ui.Color { return ui.RGB(c.R, c.G, c.B) }

func muted(s string) ui.Line { return ui.Text(s, ui.Fg(ui.Muted)) }

func rule(width int) ui.Line { return ui.Repeat("─", width, ui.Fg(ui.Rule)) }

// A shared value is set on the loop and read by a follower.
type shared[T any] struct {
	mu    sync.Mutex
	value T
}

func (s *shared[T]) get() T {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.value
}

func (s *shared[T]) set(value T) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.value = value
}
