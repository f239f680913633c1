package main

import (
	"cmp"
	"errors"
	"fmt"
	"hash/crc32"
	"maps"
	"slices"
	"strings"
	"time"

	"termlings/lib/sys/text"
	"termlings/lib/sys/when"
	"termlings/lib/team/due"
	"termlings/lib/team/mail"
	"termlings/lib/team/roster"
	"termlings/lib/team/workspace"
)

// unreminded returns the records whose follow-up is yet to be sent, the soonest first.
func unreminded(ws workspace.Dir) ([]record, error) {
	all, err := filter{}.apply(ws)
	return slices.DeleteFunc(all, func(r record) bool { return r.Next.At == 0 || r.Next.At == r.RemindedOf }), err
}

func nextReminder(ws workspace.Dir) (time.Time, error) {
	waiting, err := unreminded(ws)
	if len(waiting) == 0 {
		return time.Time{}, err
	}
	return when.Loaded(&waiting[0].Next.At), err
}

// remind sends each owner one message for all of their follow-ups that are due.
func remind(ws workspace.Dir, now time.Time) (sent []due.Message, err error) {
	waiting, err := unreminded(ws)
	byOwner := map[string][]record{}
	addresses := map[string]string{}
	for _, r := range waiting {
		if r.Next.At > now.UnixMilli() {
			break
		}
		owner := cmp.Or(r.Next.Owner, r.Owner, r.CreatedBy)
		if addresses[owner] == "" {
			addresses[owner] = addressOf(ws, owner)
		}
		byOwner[addresses[owner]] = append(byOwner[addresses[owner]], r)
	}
	for _, address := range slices.Sorted(maps.Keys(byOwner)) {
		m := reminder(address, byOwner[address])
		if fireErr := m.Fire(ws); fireErr != nil {
			err = errors.Join(err, fireErr)
			continue
		}
		sent = append(sent, m)
		for _, r := range byOwner[address] {
			_, saveErr := folder(ws, r.Type).Update(r.Slug, func(stored *record) error {
				stored.RemindedOf = r.Next.At
				return nil
			})
			err = errors.Join(err, saveErr)
		}
	}
	return sent, err
}

// addressOf returns who is told for an owner, which is any text. The operator
// stands in for one who is not on the team or cannot use this app.
func addressOf(ws workspace.Dir, owner string) string {
	member, err := findOwner(ws, owner)
	if err != nil || mail.CheckReader(ws, member.Address(), "crm") != nil {
		return roster.OperatorAddress
	}
	return member.Address()
}

func reminder(address string, all []record) due.Message {
	const mostListed = 20
	title := text.Count(len(all), "follow-up") + " due"
	lines := []string{"[CRM] " + title + ":"}
	var keys strings.Builder
	for i, r := range all {
		fmt.Fprintln(&keys, r.Ref, r.Next.At)
		if i < mostListed {
			lines = append(lines, fmt.Sprintf("- %s (%s): %s", text.Line(r.Name), r.Ref, text.Cut(r.Next.String(), 300)))
		}
	}
	lines = append(lines, "See: termlings crm list --due-only")
	return due.Message{ID: fmt.Sprintf("followups_%08x", crc32.ChecksumIEEE([]byte(keys.String()))), At: all[len(all)-1].Next.At,
		Title: title, To: []string{address}, Text: strings.Join(lines, "\n")}
}
