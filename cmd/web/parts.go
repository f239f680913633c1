package main

import (
	"cmp"
	"context"
	"slices"
	"time"

	"termlings/lib/app/overview"
	"termlings/lib/app/tasks"
	"termlings/lib/sys/text"
	"termlings/lib/team/activity"
	"termlings/lib/team/avatar"
	"termlings/lib/team/mail"
	"termlings/lib/team/roster"
	"termlings/lib/team/usage"
	"termlings/lib/team/workspace"
)

// How much the page shows. The commands show the rest.
const (
	mostTasks     = 40
	mostCompleted = 3
	mostPosts     = 60
	widestText    = 400
)

func followers(ws workspace.Dir, operator roster.Member) []follower {
	feed := &activity.Feed{WS: ws, Reader: operator}
	var never time.Time
	return []follower{
		func(ctx context.Context, b *board) error {
			return overview.Follow(ctx, ws, func(v overview.View) {
				b.post("avatars", avatarsOf(v.Agents), nil)
				b.post("team", v, nil)
			})
		},
		onChange("tasks", tasks.Paths(ws), func() (taskList, time.Time, error) {
			list, err := readTasks(ws)
			return list, never, err
		}),
		onChange("feed", slices.Concat(feed.Paths(), mail.HistoryPaths(ws)), func() ([]post, time.Time, error) {
			posts, err := readFeed(feed)
			return posts, never, err
		}),
		onChange("spend", usage.Paths(ws), func() (chart, time.Time, error) { return readChart(ws, time.Now()) }),
	}
}

// A picture is an agent's avatar, as two SVG documents.
type picture struct {
	Still   string `json:"still"`
	Talking string `json:"talking"`
}

func avatarsOf(agents []overview.Agent) map[string]picture {
	pictures := map[string]picture{}
	for _, a := range agents {
		traits := avatar.Decode(a.DNA)
		// Only a background can be refused.
		still, _ := traits.SVG(avatar.SVGOptions{Pixel: 1})
		talking, _ := traits.SVG(avatar.SVGOptions{Pixel: 1, Pose: avatar.Pose{Talk: true}})
		pictures[a.Agent] = picture{still, talking}
	}
	return pictures
}

type taskList struct {
	// Shown are the unfinished tasks, the liveliest first, and the last few completed.
	Shown []task `json:"shown"`
	// Unfinished and Completed count all of them.
	Unfinished int `json:"unfinished"`
	Completed  int `json:"completed"`
}

type task struct {
	Title    string `json:"title"`
	Status   string `json:"status"`
	Assignee string `json:"assignee,omitempty"`
	// Why says what keeps it from going on.
	Why string `json:"why,omitempty"`
}

func readTasks(ws workspace.Dir) (taskList, error) {
	list := taskList{Shown: []task{}}
	stored, err := tasks.Load(ws)
	if err != nil {
		return list, err
	}
	var unfinished, completed []*tasks.Task
	for _, t := range stored.Tasks {
		if t.Status == tasks.Completed {
			completed = append(completed, t)
		} else {
			unfinished = append(unfinished, t)
		}
	}
	list.Unfinished = len(unfinished)
	list.Completed = len(completed) + stored.Archive.Count
	weight := map[string]int{tasks.Blocked: 3, tasks.InProgress: 2, tasks.Claimed: 1}
	slices.SortStableFunc(unfinished, func(a, b *tasks.Task) int { return cmp.Compare(weight[b.Status], weight[a.Status]) })
	slices.SortStableFunc(completed, func(a, b *tasks.Task) int { return cmp.Compare(b.UpdatedAt, a.UpdatedAt) })
	for _, t := range slices.Concat(first(unfinished, mostTasks), first(completed, mostCompleted)) {
		shown := task{Title: short(t.Title), Status: t.Status, Assignee: t.AssignedTo}
		if waits := stored.Unresolved(t); t.Status == tasks.Blocked {
			shown.Why = short(t.BlockedOn)
		} else if len(waits) > 0 {
			shown.Why = "waits for " + text.Count(len(waits), "other task")
		}
		list.Shown = append(list.Shown, shown)
	}
	return list, nil
}

// A post is an entry of the activity feed or, if it has To, a message.
type post struct {
	At     int64  `json:"at"`
	Agent  string `json:"agent,omitempty"`
	Name   string `json:"name"`
	To     string `json:"to,omitempty"`
	Text   string `json:"text"`
	Failed bool   `json:"failed,omitempty"`
}

// readFeed returns the newest first. It leaves out the notices that apps mail to
// agents, since the feed tells of the same events.
func readFeed(feed *activity.Feed) ([]post, error) {
	posts := []post{}
	entries, _, feedErr := feed.Recent(mostPosts)
	for _, e := range slices.Backward(entries) {
		failed := e.Result == "error" || e.Result == "timeout"
		posts = append(posts, post{At: e.TS, Agent: e.ActorSlug, Name: cmp.Or(e.ActorName, e.ActorSlug), Text: short(activity.WithoutID(e.Text)), Failed: failed})
	}
	messages, mailErr := readMessages(feed.WS)
	posts = append(posts, messages...)
	slices.SortStableFunc(posts, func(a, b post) int { return cmp.Compare(b.At, a.At) })
	return first(posts, mostPosts), cmp.Or(feedErr, mailErr)
}

func readMessages(ws workspace.Dir) (posts []post, err error) {
	history, err := mail.Everything(ws)
	if err != nil {
		return nil, err
	}
	const mostRead = 10 * mostPosts // a history of notices alone is not read to its start
	read := 0
	for m, err := range history.Newest() {
		if err != nil || len(posts) == mostPosts || read == mostRead {
			return posts, err
		}
		read++
		if m.Kind == "system" || m.Automatic() && mail.IsNotice(m.Text) {
			continue
		}
		to := cmp.Or(m.TargetName, m.Target, "everyone")
		if m.Channel != "" {
			to = "#" + m.Channel
		} else if m.Target == roster.OperatorAddress {
			to = "you"
		}
		posts = append(posts, post{At: m.TS, Agent: m.FromSlug, Name: m.FromName, To: to, Text: short(mail.Readable(m.Text))})
	}
	return posts, nil
}

func short(s string) string { return text.Cut(text.Line(s), widestText) }

func first[T any](items []T, most int) []T { return items[:min(len(items), most)] }
