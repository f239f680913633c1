package activity

import (
	"os"
	"slices"

	"termlings/lib/sys/disk"
	"termlings/lib/team/apps"
	"termlings/lib/team/roster"
	"termlings/lib/team/workspace"
)

func feedPath(ws workspace.Dir) string { return ws.Path("store", "activity", "all.jsonl") }

// A Feed reads the entries that one member may see: none of an app that they
// lack, and none of the browser while showBrowserActivity is off. Both are
// looked up at each read.
type Feed struct {
	WS     workspace.Dir
	Reader roster.Member
	// Agent, if set, selects that agent's thread in place of the shared feed.
	Agent string
	// App, if set, selects one app's entries.
	App string
	// Detail adds the entries of that level.
	Detail bool

	offset int64
}

// Paths returns what to watch for changes to what f shows.
func (f *Feed) Paths() []string {
	paths := []string{feedPath(f.WS), f.WS.ConfigPath()}
	if soul, err := roster.SoulPath(f.WS, f.Reader.Kind, f.Reader.Slug); err == nil {
		paths = append(paths, soul)
	}
	return paths
}

// Recent returns up to limit of the newest entries, oldest first, and whether
// there are older ones. It reads only the end of the file.
func (f *Feed) Recent(limit int) (entries []Entry, more bool, err error) {
	shows, err := f.filter()
	if err != nil {
		return nil, false, err
	}
	for e, err := range disk.ReadLogBackward[Entry](feedPath(f.WS)) {
		if err != nil {
			return nil, false, err
		}
		if !shows(e) {
			continue
		}
		more = len(entries) == limit
		if more {
			break
		}
		entries = append(entries, e)
	}
	slices.Reverse(entries)
	return entries, more, nil
}

// Follow is [Feed.Recent], after which [Feed.Added] misses and repeats nothing.
func (f *Feed) Follow(limit int) ([]Entry, bool, error) {
	lock, err := disk.Acquire(feedPath(f.WS))
	if err != nil {
		return nil, false, err
	}
	defer lock.Release()
	if info, err := os.Stat(feedPath(f.WS)); err == nil {
		f.offset = info.Size()
	}
	return f.Recent(limit)
}

// Added returns the entries since the last call, or since [Feed.Follow].
func (f *Feed) Added() (entries []Entry, err error) {
	shows, err := f.filter()
	if err != nil {
		return nil, err
	}
	log := disk.Follower[Entry]{Path: feedPath(f.WS), Offset: f.offset}
	for e, err := range log.Read() {
		if err != nil {
			return nil, err
		}
		if shows(e) {
			entries = append(entries, e)
		}
	}
	f.offset = log.Offset
	return entries, nil
}

func (f *Feed) filter() (func(Entry) bool, error) {
	reader := f.Reader
	if reader.Kind == roster.Agent {
		var err error
		if reader, err = roster.Read(f.WS, roster.Agent, reader.Slug); err != nil {
			return nil, err
		}
	}
	set, err := apps.Resolve(f.WS, reader)
	if err != nil {
		return nil, err
	}
	config, err := f.WS.Config()
	hidden := map[string]bool{}
	for _, decision := range set {
		hidden[decision.App] = !decision.Enabled
	}
	if show := config.Settings.ShowBrowserActivity; show != nil && !*show {
		hidden["browser"] = true
	}
	charge := roster.ChargeOf(f.WS, reader)
	return func(e Entry) bool {
		// These entries quote what passed between an agent and the operator.
		if e.App == "requests" && !charge.Everyone && (e.ActorSlug == "" || !charge.Has("agent:"+e.ActorSlug)) {
			return false
		}
		if hidden[e.App] || f.App != "" && e.App != f.App || e.Level == "detail" && !f.Detail {
			return false
		}
		if f.Agent != "" {
			return e.ThreadID == "agent:"+f.Agent && e.Surface != "feed"
		}
		return e.Surface != "thread"
	}, err
}
