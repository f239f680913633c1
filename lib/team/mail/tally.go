package mail

import "termlings/lib/team/workspace"

// A Tally counts the messages of a channel (Name) or to a recipient (Target).
type Tally struct {
	Name   string `json:"name,omitempty"`
	Target string `json:"target,omitempty"`
	Count  int    `json:"count"`
	LastTS int64  `json:"lastTs" jsonx:"truncate"`
}

// Tallies counts the messages of every thread that r may read.
func Tallies(ws workspace.Dir, r Reader) (ofChannels, ofRecipients []Tally, err error) {
	threads, err := listThreads(ws, channels, dms)
	if err != nil {
		return nil, nil, err
	}
	x, err := readIndex(ws, threads)
	for _, t := range threads {
		var sum Tally
		for _, g := range x[t.key()].where(r.mayRead) {
			sum.Count += g.Count
			sum.LastTS = max(sum.LastTS, g.LastTS)
		}
		switch {
		case sum.Count == 0:
		case t.folder == channels:
			sum.Name = t.name
			ofChannels = append(ofChannels, sum)
		default:
			sum.Target = t.name
			ofRecipients = append(ofRecipients, sum)
		}
	}
	return ofChannels, ofRecipients, err
}
