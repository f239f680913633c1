package mail

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"termlings/lib/sys/disk"
	"termlings/lib/sys/text"
	"termlings/lib/team/roster"
	"termlings/lib/team/workspace"
)

// Mail on which every turn has failed waits in a file beside the queue.
const failedSuffix = ".failed"

// Fail sets mail aside, and tells whoever sent it. Repeating it after a crash tells nobody twice.
func Fail(ws workspace.Dir, slug string, items []Item, why string) error {
	queue, err := QueuePath(ws, slug)
	if err != nil {
		return err
	}
	if err := disk.Append(queue+failedSuffix, items...); err != nil {
		return err
	}
	for _, item := range items {
		notice := Draft{From: Workspace(), To: cmp.Or(item.ReplyAddress(ws), roster.OperatorAddress), ID: item.ID + "_failed", NotBefore: time.UnixMilli(item.TS)}
		notice.Text = fmt.Sprintf("agent:%s could not act on the mail %s (%q), so it is set aside: %s. The operator can queue it again with 'termlings inbox %[1]s --retry'.",
			slug, item.ID, text.Cut(text.Line(item.Text), 80), why)
		if _, err := Send(ws, notice); err != nil || notice.To == "agent:"+slug {
			notice.To = roster.OperatorAddress
			Send(ws, notice)
		}
	}
	return Remove(ws, slug, items)
}

// Failed returns the mail that has been set aside for an agent.
func Failed(ws workspace.Dir, slug string) (items []Item, err error) {
	queue, err := QueuePath(ws, slug)
	if err != nil {
		return nil, err
	}
	for item, err := range disk.ReadLog[Item](queue + failedSuffix) {
		if err != nil {
			return nil, err
		}
		if !slices.ContainsFunc(items, func(earlier Item) bool { return earlier.ID == item.ID }) {
			items = append(items, item)
		}
	}
	return items, nil
}

// Retry puts that mail back in the queue, and returns it.
func Retry(ws workspace.Dir, slug string) ([]Item, error) {
	queue, err := QueuePath(ws, slug)
	if err != nil || !disk.Exists(queue+failedSuffix) {
		return nil, err
	}
	lock, err := disk.Acquire(queue + failedSuffix)
	if err != nil {
		return nil, err
	}
	defer lock.Release()
	items, err := Failed(ws, slug)
	if err == nil {
		err = enqueue(ws, slug, items...)
	}
	if err != nil {
		return nil, err
	}
	return items, lock.Remove()
}
