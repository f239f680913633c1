package tasks

import (
	"fmt"
	"hash/fnv"
	"os"
	"slices"
	"time"

	"termlings/lib/sys/diag"
	"termlings/lib/sys/disk"
	"termlings/lib/sys/ids"
	"termlings/lib/team/mail"
	"termlings/lib/team/workspace"
)

// An outbox is the mail of one change. It is stored before the change and removed once it
// is sent, so that anybody can finish the work of a writer that was killed.
type outbox struct {
	// Before is the fingerprint of the tasks without the change. While they still have it,
	// the change was not stored, and its mail is untrue.
	Before  string   `json:"before"`
	At      int64    `json:"at"`
	Notices []notice `json:"notices"`
}

type notice struct {
	ID string `json:"id"`
	mail.Sender
	To   string `json:"to"`
	Text string `json:"text"`
}

func outboxPath(ws workspace.Dir, name string) string {
	return ws.Path("store", "tasks", "outbox", name+".json")
}

func outboxes(ws workspace.Dir) (paths []string) {
	names, _ := disk.Files(ws.Path("store", "tasks", "outbox"), ".json")
	for _, name := range names {
		paths = append(paths, outboxPath(ws, name))
	}
	return paths
}

func fingerprint(ws workspace.Dir) string {
	data, _ := disk.Read(path(ws)) // there is no file before the first task
	hash := fnv.New64a()
	hash.Write(data)
	return fmt.Sprintf("%x", hash.Sum64())
}

func (c *change) owe(from mail.Sender, to, text string) {
	if to != "" {
		c.notices = append(c.notices, notice{ids.Stamped("msg", c.now, 8), from, to, text})
	}
}

// storeOutbox comes before the change is saved. It returns "" for one without mail.
func (c *change) storeOutbox() (path string, err error) {
	if len(c.notices) == 0 {
		return "", nil
	}
	path = outboxPath(c.ws, c.notices[0].ID)
	return path, disk.WriteJSON(path, outbox{fingerprint(c.ws), c.now.UnixMilli(), c.notices}, disk.Disposable)
}

// owedOutboxes drops those whose change was not stored, and returns the rest. It needs
// the lock of the tasks, and must come before each change of them.
func owedOutboxes(ws workspace.Dir) []string {
	return slices.DeleteFunc(outboxes(ws), func(path string) bool {
		var o outbox
		if _, err := disk.ReadJSON(path, &o); err == nil && o.Before != fingerprint(ws) {
			return false
		}
		os.Remove(path)
		return true
	})
}

// sendOutbox takes its lock by acquire. Whoever has that sends it.
func sendOutbox(ws workspace.Dir, path string, acquire func(string) (*disk.Lock, error)) {
	lock, err := acquire(path)
	if err != nil {
		return
	}
	defer lock.Release()
	var o outbox
	disk.ReadJSON(path, &o) // it is gone if another has sent it
	for _, n := range o.Notices {
		n.send(ws, time.UnixMilli(o.At))
	}
	os.Remove(path)
}

func sendOthers(ws workspace.Dir, paths []string) {
	for _, path := range paths {
		sendOutbox(ws, path, disk.TryLock)
	}
}

// send is safe to repeat.
func (n notice) send(ws workspace.Dir, notBefore time.Time) {
	err := mail.CheckReader(ws, n.To, "task")
	if err == nil {
		_, err = mail.Send(ws, mail.Draft{From: n.Sender, To: n.To, Text: n.Text, ID: n.ID, NotBefore: notBefore})
	}
	if err != nil {
		diag.Warnf("%s was not told: %v", n.To, err)
	}
}

// SendOwed sends the mail of a change whose writer was killed, if there is any.
func SendOwed(ws workspace.Dir) {
	if len(outboxes(ws)) == 0 {
		return
	}
	lock, err := disk.TryLock(path(ws))
	if err != nil { // its holder sends it
		return
	}
	owed := owedOutboxes(ws)
	lock.Release()
	sendOthers(ws, owed)
}
