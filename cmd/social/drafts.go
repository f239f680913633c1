package main

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"termlings/lib/app/records"
	"termlings/lib/sys/diag"
	"termlings/lib/sys/disk"
	"termlings/lib/sys/ids"
	"termlings/lib/sys/when"
	"termlings/lib/team/confine"
	"termlings/lib/team/gate"
)

type idInput struct {
	ID string `cli:"id,arg,required" help:"the post, or the start of its id"`
}

type details struct {
	Title *string   `cli:"title" help:"its title, where the platform has one"`
	Link  *string   `cli:"link" value:"URL" help:"an address to go with it"`
	Media *[]string `cli:"media" value:"PATH" help:"a picture or video, as a path or address"`
}

// apply stores media paths as from the project's folder, whatever folder the
// caller is in.
func (d details) apply(c *gate.Call, p *post) error {
	files, err := confine.CallerFiles(c.WS, c.Caller)
	if err != nil {
		return err
	}
	p.Text = strings.TrimSpace(p.Text)
	p.Title = *cmp.Or(d.Title, &p.Title)
	p.Link = *cmp.Or(d.Link, &p.Link)
	checked := *p
	checked.MediaPaths = nil
	if d.Media != nil {
		p.MediaPaths = records.Unique(*d.Media, func(path string) string {
			if path == "" || isAddress(path) {
				return path
			}
			return strings.TrimPrefix(files.Abs(path), c.WS.Project()+"/")
		})
		p.MediaBy = c.Caller.Address()
		checked.MediaPaths = p.MediaPaths
		if p.MediaBy == p.CreatedBy {
			p.MediaBy = ""
		}
	}
	return checked.check(c.WS, files)
}

type createInput struct {
	Platform string `cli:"platform,arg,required" choices:"x,linkedin,instagram,facebook,tiktok" help:"where it goes"`
	Text     string `cli:"text,rest,required,text" help:"what it says"`
	details
}

func create(c *gate.Call, in createInput) error {
	now := time.Now()
	p := post{ID: ids.Stamped("post_"+in.Platform, now, 6), Platform: in.Platform, Text: in.Text, Status: "draft", CreatedAt: now.UnixMilli(), UpdatedAt: now.UnixMilli(), CreatedBy: c.Caller.Address()}
	if err := in.apply(c, &p); err != nil {
		return err
	}
	if err := posts(c.WS).Create(p.ID, p); err != nil {
		return err
	}
	logActivity(c, p, "created", false)
	return c.Done(p, "%s created", p.ID)
}

// modify is the whole of an action that changes a post which has not gone out.
func modify(c *gate.Call, id, did string, change func(*post) error) error {
	id, err := wholeID(c.WS, id)
	if err != nil {
		return err
	}
	changed := false
	p, err := withPost(c, id, func() (post, error) {
		return posts(c.WS).Update(id, func(p *post) error {
			if err := p.mayChange(c); err != nil {
				return err
			}
			if err := change(p); err != nil {
				return err
			}
			p.UpdatedAt = records.Now()
			changed = true
			p.syncCalendar(c)
			return nil
		})
	})
	if err != nil {
		return err
	}
	if !changed {
		return c.Done(p, "%s is not scheduled", p.ID)
	}
	logActivity(c, p, did, false)
	if p.Status == waiting {
		return p.reportWaiting(c)
	} else if did == "scheduled" && p.Status == "draft" {
		return errors.New(p.LastError)
	}
	return c.Done(p, "%s %s", p.ID, strings.TrimSpace(did+" "+records.Clock(p.ScheduledAt)))
}

// mayGoOut refuses a post that has gone out, or may have.
func (p post) mayGoOut(force bool) error {
	switch {
	case p.PublishedAt != 0:
		return diag.Hint(fmt.Errorf("%s was published on %s", p.ID, records.Clock(p.PublishedAt)), "to say it again, create a new post")
	case p.Unclear && !force:
		return diag.Hint(fmt.Errorf("%s may have gone out already", p.ID), "look on %s; if it is not there, use --force", p.Platform)
	}
	return nil
}

type editInput struct {
	idInput
	Text string `cli:"text,rest,text" help:"the new text"`
	details
}

func edit(c *gate.Call, in editInput) error {
	if in.Text == "" && in.details == (details{}) {
		return diag.Hint(errors.New("nothing to change"), "give a text, --title, --link or --media")
	}
	return modify(c, in.ID, "edited", func(p *post) error {
		was := *p
		p.Text = cmp.Or(in.Text, p.Text)
		if err := cmp.Or(p.mayGoOut(true), in.apply(c, p)); err != nil {
			return err
		}
		if err := records.Keep(c.WS, c.Caller, "social", was); err != nil {
			return err
		}
		if c.Caller.IsAgent() || p.Status == "scheduled" {
			p.signBy(c)
		}
		if p.Status != "scheduled" && p.Status != waiting {
			return nil
		}
		return p.review(c)
	})
}

type forceInput struct {
	idInput
	Force bool `cli:"force" help:"go ahead though an earlier attempt may have gone out"`
}

type scheduleInput struct {
	forceInput
	At    string `cli:"at,rest,required" value:"WHEN" sample:"\"2027-03-05 09:00\"" help:"a date such as 'tomorrow 9:00'"`
	Agent string `cli:"agent" value:"SLUG" names:"agent" help:"who gets it on their calendar; by default the calling agent"`
}

func schedule(c *gate.Call, in scheduleInput) error {
	at, err := when.Parse(in.At, time.Now())
	if err != nil {
		return err
	}
	if !at.After(time.Now()) {
		return diag.Hint(fmt.Errorf("%s is in the past", records.Clock(at.UnixMilli())), "'termlings social publish' sends it now")
	}
	owner, err := c.Agent(in.Agent)
	if err != nil && in.Agent != "" {
		return err
	}
	return modify(c, in.ID, "scheduled", func(p *post) error {
		if err := p.mayGoOut(in.Force); err != nil {
			return err
		}
		p.ScheduledAt = at.UnixMilli()
		p.OwnerAgent = cmp.Or(owner.Slug, p.OwnerAgent)
		p.FailedAt = 0
		p.LastError = ""
		p.Unclear = false
		p.signBy(c)
		return p.review(c)
	})
}

func unschedule(c *gate.Call, in idInput) error {
	return modify(c, in.ID, "unscheduled", func(p *post) error {
		if p.Status != "scheduled" && p.Status != waiting {
			return disk.ErrUnchanged
		}
		p.withdraw(c.WS)
		if p.Approval != nil {
			p.Approval = &approval{}
		}
		p.Status, p.ScheduledAt = "draft", 0
		if p.PublishedAt != 0 {
			p.Status = "published"
		}
		return nil
	})
}

func remove(c *gate.Call, in idInput) error {
	id, err := wholeID(c.WS, in.ID)
	if err != nil {
		return err
	}
	p, err := withPost(c, id, func() (post, error) {
		return posts(c.WS).Delete(id, func(p post) error {
			if err := p.mayChange(c); err != nil {
				return err
			}
			p.withdraw(c.WS)
			return records.Keep(c.WS, c.Caller, "social", p)
		})
	})
	if err != nil {
		return err
	}
	gone := p
	gone.Status = "deleted"
	gone.syncCalendar(c)
	logActivity(c, p, "deleted", false)
	return c.Done(p, "%s deleted", p.ID)
}
