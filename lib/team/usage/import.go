package usage

import (
	"cmp"
	"maps"
	"os"
	"time"

	"termlings/lib/model/prices"
	"termlings/lib/sys/disk"
	"termlings/lib/sys/text"
	"termlings/lib/team/runtimes"
	"termlings/lib/team/workspace"
)

// A Source says what a transcript does not.
type Source struct {
	// Since is the start of the launch. What lies before it is passed over, unless this
	// has read the same file before: the proxy may have logged it.
	Since time.Time
	// Model is for a transcript that names none, and Task the agent's present one.
	Model, Task string
}

// A bookmark is how far an agent's transcripts have been read.
type bookmark struct {
	Offsets map[string]int64 `json:"offsets"`
	// Last is the request that was logged last, which later lines may repeat.
	Last Record `json:"last"`
}

func bookmarkPath(ws workspace.Dir, agent string) (string, error) {
	return disk.Child(ws.Path("store", "progress"), agent, ".transcripts")
}

// ForgetTranscripts is for a start through the proxy, whose requests a later one
// without it must not log again.
func ForgetTranscripts(ws workspace.Dir, agent string) {
	if path, err := bookmarkPath(ws, agent); err == nil {
		os.Remove(path)
	}
}

// Import logs the requests that an agent's transcript has gained.
func Import(ws workspace.Dir, agent string, transcript runtimes.Transcript, from Source) error {
	path, err := bookmarkPath(ws, agent)
	if err != nil {
		return err
	}
	mark := bookmark{Offsets: map[string]int64{}}
	disk.ReadJSON(path, &mark) // without it, only this launch's requests count
	before := maps.Clone(mark.Offsets)
	table, _ := prices.Load() // a request without a price gets one when it is read
	var records []Record
	for request := range transcript.Requests(mark.Offsets) {
		if _, readBefore := before[request.File]; !readBefore && request.At.Before(from.Since) || request.Tokens.Total() == 0 {
			continue
		}
		r := Record{ID: request.ID, TS: min(request.At.UnixMilli(), time.Now().UnixMilli()), Agent: agent, Model: text.Cut(text.Line(cmp.Or(request.Model, from.Model)), 200),
			Task: from.Task, Tokens: request.Tokens.Sane(), Extras: request.Extras, Estimated: Transcript}
		// One answer has a line for each of its parts, and the last has the whole count.
		switch {
		case len(records) > 0 && records[len(records)-1].ID == r.ID:
			records[len(records)-1] = r
		case len(records) == 0 && mark.Last.ID == r.ID && r.Output <= mark.Last.Output:
		default:
			records = append(records, r)
		}
	}
	for _, r := range records {
		logged := mark.Last
		mark.Last = r
		if r.ID == logged.ID {
			r.Tokens = prices.Tokens{Output: r.Output - logged.Output}
			r.Tools = maps.Clone(r.Tools)
			maps.DeleteFunc(r.Tools, func(tool string, calls int64) bool { return logged.Tools[tool] >= calls })
		}
		r.CostUSD = table.Cost(r.Model, r.Tokens, r.Extras)
		sync, err := Append(ws, r)
		if err != nil {
			return err
		}
		defer sync()
	}
	if maps.Equal(before, mark.Offsets) {
		return nil
	}
	maps.DeleteFunc(mark.Offsets, func(file string, _ int64) bool { return !disk.Exists(file) })
	return disk.WriteJSON(path, mark, disk.Disposable)
}
