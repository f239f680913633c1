package mail

import (
	"errors"
	"path/filepath"
	"slices"

	"termlings/lib/sys/diag"
	"termlings/lib/sys/disk"
	"termlings/lib/team/roster"
	"termlings/lib/team/workspace"
)

// Adopt moves mail that Termlings 0.3.19 left elsewhere into the queues: the
// inboxes of ended sessions, and queues named after an agent's DNA, name or
// title. What it cannot place stays, with a warning.
func Adopt(ws workspace.Dir) {
	inboxes, _ := disk.Files(QueueFolder(ws), ".msg.json")
	for _, session := range inboxes {
		if err := adoptInbox(ws, session); err != nil {
			diag.Warnf("mail for the session %s stays undelivered: %v", session, err)
		}
	}
	queues, _ := disk.Files(QueueFolder(ws), queueSuffix)
	for _, stem := range queues {
		if agent, err := roster.FindAgent(ws, stem); err == nil && agent.Slug != stem {
			if err := adoptQueue(ws, stem, agent.Slug); err != nil {
				diag.Warnf("mail for %s stays undelivered: %v", stem, err)
			}
		}
	}
}

func adoptQueue(ws workspace.Dir, stem, slug string) error {
	items, err := Pending(ws, stem)
	if err == nil {
		err = enqueue(ws, slug, items...)
	}
	if err != nil {
		return err
	}
	if err := Remove(ws, stem, items); err != nil { // which sets damaged lines aside
		return err
	}
	path, _ := QueuePath(ws, stem)
	return disk.Remove(path)
}

func adoptInbox(ws workspace.Dir, session string) error {
	path := filepath.Join(QueueFolder(ws), session+".msg.json")
	lock, err := disk.Acquire(path)
	if err != nil {
		return err
	}
	defer lock.Release()
	var items []Item
	if _, err := disk.ReadJSON(path, &items); err != nil {
		return err
	}
	if len(items) > 0 {
		agent, err := inboxOwner(ws, session, items)
		if err == nil {
			err = enqueue(ws, agent.Slug, items...)
		}
		if err != nil {
			return err
		}
	}
	return lock.Remove()
}

// inboxOwner asks history, because the session's own file is usually gone.
func inboxOwner(ws workspace.Dir, session string, items []Item) (roster.Member, error) {
	const clockSkew = 2000 // ms between an item and its record
	all, err := Select(ws, "all")
	if err != nil {
		return roster.Member{}, err
	}
	var recipients []string
	for m, err := range all.Newest() {
		switch {
		case err != nil:
			return roster.Member{}, err
		case m.From == session:
			return roster.FindAgent(ws, m.FromDNA)
		case m.TargetDNA != "" && !slices.Contains(recipients, m.TargetDNA) && slices.ContainsFunc(items, func(item Item) bool {
			return item.Text == m.Text && max(item.TS-m.TS, m.TS-item.TS) < clockSkew
		}):
			recipients = append(recipients, m.TargetDNA)
		}
	}
	if len(recipients) != 1 {
		return roster.Member{}, errors.New("history does not say whose it was")
	}
	return roster.FindAgent(ws, recipients[0])
}
