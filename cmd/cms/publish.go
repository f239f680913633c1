package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"termlings/lib/app/records"
	"termlings/lib/sys/cli"
	"termlings/lib/sys/disk"
	"termlings/lib/sys/when"
	"termlings/lib/team/due"
	"termlings/lib/team/gate"
	"termlings/lib/team/mail"
)

func publish(c *gate.Call, in idInput) error {
	s, err := callerSite(c)
	if err != nil {
		return err
	}
	e, err := modify(c, in.ID, func(e *entry) (string, string, error) {
		err := s.putUp(e)
		return "published", e.OutputPath, err
	})
	if err != nil {
		return err
	}
	return c.Done(struct {
		entry
		CreatedAt   string `json:"createdAt"`
		UpdatedAt   string `json:"updatedAt"`
		PublishedAt string `json:"publishedAt"`
	}{e, records.ISO(e.CreatedAt), records.ISO(e.UpdatedAt), records.ISO(e.PublishedAt)}, "%s published as %s", e.ID, e.OutputPath)
}

func archive(c *gate.Call, in idInput) error {
	s, err := callerSite(c)
	if err != nil {
		return err
	}
	return apply(c, in.ID, func(e *entry) (string, string, error) {
		err := s.takeDown(*e)
		e.Status = "archived"
		e.ScheduledAt = 0
		e.OutputPath = ""
		return "archived", "", err
	})
}

type scheduleInput struct {
	idInput
	At string `cli:"at,rest,required" value:"WHEN" sample:"\"2027-03-05 09:00\"" help:"a date such as 'tomorrow 9:00'"`
}

func schedule(c *gate.Call, in scheduleInput) error {
	at, err := when.Parse(in.At, time.Now())
	if err != nil {
		return err
	}
	return apply(c, in.ID, func(e *entry) (string, string, error) {
		e.Status = "scheduled"
		e.ScheduledAt = at.UnixMilli()
		e.ScheduledBy = c.Caller.Address()
		return "scheduled", records.ISO(e.ScheduledAt), nil
	})
}

func unschedule(c *gate.Call, in idInput) error {
	return apply(c, in.ID, func(e *entry) (string, string, error) {
		if e.Status != "scheduled" && e.Status != "failed" {
			return "", "", disk.ErrUnchanged
		}
		e.Status, e.ScheduledAt = "draft", 0
		if e.OutputPath != "" {
			e.Status = "published"
		}
		return "unscheduled", "", nil
	})
}

type dueResult struct {
	EntryID    string `json:"entryId"`
	Collection string `json:"collection"`
	Slug       string `json:"slug"`
	Success    bool   `json:"success"`
	Error      string `json:"error,omitempty"`
}

func (e entry) due() bool { return e.Status == "scheduled" && e.ScheduledAt <= records.Now() }

func runDue(c *gate.Call, _ cli.None) error {
	all, err := readAll(c.WS, "", "scheduled")
	slices.SortFunc(all, func(a, b entry) int { return cmp.Compare(a.ScheduledAt, b.ScheduledAt) })
	var results []dueResult
	charge := c.Caller.Charge()
	for _, candidate := range slices.DeleteFunc(all, func(e entry) bool { return !e.due() || !charge.Has(e.CreatedBy) }) {
		done := len(results)
		_, modifyErr := modify(c, candidate.ID, func(e *entry) (status, detail string, _ error) {
			if !e.due() { // another pass came first
				return "", "", disk.ErrUnchanged
			}
			s, err := authorSite(c.WS, cmp.Or(e.ScheduledBy, e.CreatedBy))
			if err == nil {
				err = s.putUp(e)
			}
			if err != nil {
				e.Status = "failed"
				e.LastError = err.Error()
			}
			results = append(results, dueResult{e.ID, e.Collection, e.Slug, e.LastError == "", e.LastError})
			return e.Status, cmp.Or(e.LastError, e.OutputPath), nil
		})
		if modifyErr == nil && len(results) > done {
			tellPublisher(c, candidate, results[done])
		}
		err = errors.Join(err, modifyErr)
	}
	return errors.Join(err, records.Print(c.Call, results, nil, func(r dueResult) []any {
		return []any{r.EntryID, r.Collection + "/" + r.Slug, cmp.Or(r.Error, "published")}
	}))
}

// tellPublisher writes to whoever scheduled e: the page is theirs to commit.
func tellPublisher(c *gate.Call, e entry, r dueResult) {
	outcome := "is written to your copy of the project; commit it to have it go live"
	if !r.Success {
		outcome = "was not published: " + r.Error
	}
	mail.Notify(c.WS, mail.Scheduler(), cmp.Or(e.ScheduledBy, e.CreatedBy), fmt.Sprintf("[CMS] %s/%s %s", e.Collection, e.Slug, outcome))
}

func nextDue(c *gate.Call, _ cli.None) error {
	all, err := readAll(c.WS, "", "scheduled")
	if err != nil {
		return err
	}
	var next due.Next
	for _, e := range all {
		next.Consider(e.ScheduledAt)
	}
	return next.Print(c.Call)
}
