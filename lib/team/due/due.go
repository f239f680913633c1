// Package due is the timed work of apps: the answers that they give the
// scheduler, the mail whose time has come, and starting and stopping the daemon.
package due

import (
	"errors"
	"fmt"
	"hash/fnv"
	"time"

	"termlings/lib/sys/diag"
	"termlings/lib/sys/disk"
	"termlings/lib/sys/when"
	"termlings/lib/team/mail"
	"termlings/lib/team/roster"
	"termlings/lib/team/workspace"
)

// A Message is mail whose time has come.
type Message struct {
	// ID is the record that is due, and At the time it was due by what is
	// stored. The two must stay the same until the firing is saved.
	ID    string `json:"id"`
	At    int64  `json:"dueAt"`
	Title string `json:"title"`
	// To is addresses. After Fire, it holds those that have the message.
	To   []string `json:"to"`
	Text string   `json:"-"`
	// App, if set, keeps the message from agents who lack that app.
	App string `json:"-"`
	// Author is the address of the agent who wrote Text, if one did.
	Author string `json:"-"`
}

// Fire sends d as the scheduler. Whoever has it from an earlier try is not sent
// it again, so a caller fires first and saves afterwards, under its file's lock.
// A recipient that is gone or lacks the app costs a warning; after an error, try again.
func (d *Message) Fire(ws workspace.Dir) error {
	sender := mail.Scheduler()
	if d.Author != "" {
		sender.FromName += ", for " + d.Author
	}
	var reached []string
	var errs []error
	for _, address := range d.To {
		hash := fnv.New64a()
		hash.Write([]byte(d.ID + "\x00" + address))
		id := fmt.Sprintf("msg_%d_%016x", d.At, hash.Sum64())
		err := mail.CheckReader(ws, address, d.App)
		if err == nil {
			_, err = mail.Send(ws, mail.Draft{From: sender, To: address, Text: d.Text, ID: id, NotBefore: time.UnixMilli(d.At)})
		}
		switch {
		case err == nil:
			reached = append(reached, address)
		case errors.Is(err, roster.ErrNoMember), errors.Is(err, mail.ErrLacksApp):
			diag.Warnf("%s is not sent to %s: %v", d.ID, address, err)
		default:
			errs = append(errs, fmt.Errorf("send %s to %s: %w", d.ID, address, err))
		}
	}
	d.To = reached
	return errors.Join(errs...)
}

// A Timed is a pointer to a record that fires at stored times.
type Timed[T any] interface {
	*T
	// Next returns when the record fires, or the zero time.
	Next() time.Time
	// Advance returns what to send now, and moves the record on to its next time.
	Advance(ws workspace.Dir, now time.Time) (Message, error)
}

// NextIn returns the earliest time of the records in the JSON array at path, or
// the zero time.
func NextIn[T any, P Timed[T]](path string) (next time.Time, err error) {
	var records []T
	_, err = disk.ReadJSON(path, &records)
	for i := range records {
		next = when.Earliest(next, P(&records[i]).Next())
	}
	return next, err
}

// FireIn fires each record that is due in the JSON array at path, once however
// many of its times have passed. One that fails stays due, and the rest go on.
func FireIn[T any, P Timed[T]](ws workspace.Dir, path string, now time.Time) (fired []Message, err error) {
	var failed error
	err = disk.UpdateJSON(path, disk.Durable, func(records *[]T, _ bool) error {
		for i, record := range *records {
			if next := P(&record).Next(); next.IsZero() || next.After(now) {
				continue
			}
			due, err := P(&record).Advance(ws, now)
			if err == nil {
				err = due.Fire(ws)
			}
			failed = errors.Join(failed, err)
			if err == nil {
				(*records)[i] = record
				fired = append(fired, due)
			}
		}
		if fired == nil {
			return disk.ErrUnchanged
		}
		return nil
	})
	return fired, errors.Join(failed, err)
}
