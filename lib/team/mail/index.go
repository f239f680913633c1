package mail

import (
	"cmp"
	"slices"
	"strings"

	"termlings/lib/sys/disk"
	"termlings/lib/sys/jsonx"
	"termlings/lib/team/workspace"
)

// An index says, for each thread, who has written in it and where. It is a cache
// that readers bring up to date, so senders have nothing to update, and it does
// not grow with the history.
type index map[string]threadIndex // by folder and name

// A threadIndex covers a thread's file up to its mark.
type threadIndex struct {
	disk.Mark
	Groups []group `json:"groups"`
}

// A group is the messages of a thread that no selection can tell apart.
type group struct {
	likeness
	Count  int   `json:"count"`
	LastTS int64 `json:"lastTs" jsonx:"truncate"`
	// Spans are the start and end of each stretch of the file that has some.
	Spans []int64 `json:"spans"`
}

// A likeness is all that a selection asks of a message, but for its session.
type likeness struct {
	Kind string `json:"kind"`
	Sender
	Target     string `json:"target,omitempty"`
	TargetDNA  string `json:"targetDna,omitempty"`
	TargetSlug string `json:"targetSlug,omitempty"`
	Tag        string `json:"tag,omitempty"` // of a notice
}

func likenessOf(m Message) likeness {
	l := likeness{m.Kind, Sender{From: m.From, FromDNA: m.FromDNA, FromSlug: m.FromSlug}, m.Target, m.TargetDNA, m.TargetSlug, ""}
	if strings.HasPrefix(l.From, sessionPrefix) {
		l.From = ""
	}
	if appOf(m.Text) != "" {
		l.Tag, _, _ = strings.Cut(m.Text, " ")
	}
	return l
}

// sample returns a message that is selected if and only if the group's are.
func (l likeness) sample() Message {
	return Message{Kind: l.Kind, Sender: l.Sender, Target: l.Target, TargetDNA: l.TargetDNA, TargetSlug: l.TargetSlug, Text: l.Tag}
}

// add takes in the message between two offsets. The newest stretches stay exact,
// more of them than a screen of messages, and the older ones become one.
func (g *group) add(m Message, start, end int64) {
	const nearby, mostSpans = 4 << 10, 100
	g.Count++
	g.LastTS = max(g.LastTS, m.TS)
	if n := len(g.Spans); n > 0 && start-g.Spans[n-1] < nearby {
		g.Spans[n-1] = end
		return
	}
	g.Spans = append(g.Spans, start, end)
	if len(g.Spans) > 2*mostSpans {
		g.Spans = slices.Delete(g.Spans, 1, 3)
	}
}

// readIndex returns the index with at least those threads up to date.
func readIndex(ws workspace.Dir, threads []thread) (index, error) {
	path := ws.Path("store", "messages", "counts.json")
	x := index{}
	if _, err := disk.ReadJSON(path, &x); err != nil {
		x = index{} // count again from the start
	}
	changed := false
	for _, t := range threads {
		entry := x[t.key()]
		before := entry.Mark
		if err := entry.update(ws, t); err != nil {
			return nil, err
		}
		x[t.key()] = entry
		changed = changed || entry.Mark != before
	}
	if changed {
		data, _ := jsonx.Marshal(x)             // its types always encode
		disk.Write(path, data, disk.Disposable) // a failure only slows the next call
	}
	return x, nil
}

// update reads what t has gained, or all of it if somebody has edited its file.
func (x *threadIndex) update(ws workspace.Dir, t thread) error {
	path, err := t.path(ws)
	if err != nil {
		return err
	}
	if x.Offset == 0 || disk.MarkAt(path, x.Offset) != x.Mark {
		*x = threadIndex{}
	}
	places := map[likeness]int{}
	for i, g := range x.Groups {
		places[g.likeness] = i
	}
	log := disk.Follower[Message]{Path: path, Offset: x.Offset}
	start := x.Offset
	for m, err := range log.Read() {
		if err != nil {
			return err
		}
		l := likenessOf(m)
		if _, known := places[l]; !known {
			places[l] = len(x.Groups)
			x.Groups = append(x.Groups, group{likeness: l})
		}
		x.Groups[places[l]].add(m, start, log.Offset)
		start = log.Offset
	}
	if log.Offset != x.Offset {
		x.Mark = disk.MarkAt(path, log.Offset)
	}
	return nil
}

// where returns the groups whose messages are wanted.
func (x threadIndex) where(wanted func(Message) bool) []group {
	return slices.DeleteFunc(slices.Clone(x.Groups), func(g group) bool { return !wanted(g.sample()) })
}

// spansOf returns the stretches that hold the groups' messages, apart and in order.
func spansOf(groups []group) (merged []disk.Span) {
	var all []disk.Span
	for _, g := range groups {
		for i := 0; i+1 < len(g.Spans); i += 2 {
			all = append(all, disk.Span{Start: g.Spans[i], End: g.Spans[i+1]})
		}
	}
	slices.SortFunc(all, func(a, b disk.Span) int { return cmp.Compare(a.Start, b.Start) })
	for _, span := range all {
		if n := len(merged); n > 0 && span.Start <= merged[n-1].End {
			merged[n-1].End = max(merged[n-1].End, span.End)
		} else {
			merged = append(merged, span)
		}
	}
	return merged
}
