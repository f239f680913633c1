package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"termlings/lib/app/calendar"
	"termlings/lib/app/records"
	"termlings/lib/sys/diag"
	"termlings/lib/sys/jsonx"
	"termlings/lib/sys/text"
	"termlings/lib/team/activity"
	"termlings/lib/team/confine"
	"termlings/lib/team/gate"
	"termlings/lib/team/workspace"
)

type post struct {
	ID         string   `json:"id"`
	Platform   string   `json:"platform"`
	Title      string   `json:"title,omitempty"`
	Text       string   `json:"text"`
	Link       string   `json:"link,omitempty"`
	MediaPaths []string `json:"mediaPaths"`
	// MediaBy is who gave the paths, if not the post's creator.
	MediaBy string `json:"mediaBy,omitempty"`
	// Status is draft, waiting, scheduled, publishing, published or failed.
	Status          string    `json:"status"`
	CreatedAt       int64     `json:"createdAt" jsonx:"truncate"`
	CreatedBy       string    `json:"createdBy"`
	UpdatedAt       int64     `json:"updatedAt" jsonx:"truncate"`
	ScheduledAt     int64     `json:"scheduledAt,omitempty" jsonx:"truncate"`
	OwnerAgent      string    `json:"ownerAgent,omitempty"`
	CalendarEventID string    `json:"calendarEventId,omitempty"`
	PublishedAt     int64     `json:"publishedAt,omitempty" jsonx:"truncate"`
	ResponseStatus  int       `json:"publishResponseStatus,omitempty"`
	FailedAt        int64     `json:"failedAt,omitempty" jsonx:"truncate"`
	LastError       string    `json:"lastError,omitempty"`
	Approval        *approval `json:"approval,omitempty"`
	// Unclear means that an attempt may have gone out.
	Unclear bool         `json:"outcomeUnclear,omitempty"`
	Unknown jsonx.Object `json:",unknown"`
}

func posts(ws workspace.Dir) records.Folder[post] {
	return records.Folder[post]{Dir: ws.Path("store", "social", "posts"), Noun: "post", List: "social list", Complete: func(p *post, id string) { p.ID = id }}
}

func historyPath(ws workspace.Dir) string { return ws.Path("store", "social", "history.jsonl") }

func wholeID(ws workspace.Dir, id string) (string, error) {
	_, id, err := records.Locate([]records.Folder[post]{posts(ws)}, id)
	return id, err
}

// mayChange admits the post's author and owner, and their managers.
func (p post) mayChange(c *gate.Call) error {
	owners := []string{p.CreatedBy}
	if p.OwnerAgent != "" {
		owners = append(owners, "agent:"+p.OwnerAgent)
	}
	return c.Caller.May("change a post that another wrote", owners...)
}

type platform struct {
	name  string
	limit int // characters
}

var platforms = []platform{{"x", 280}, {"linkedin", 3000}, {"instagram", 2200}, {"facebook", 63206}, {"tiktok", 2200}}

func variable(platform, name string) string {
	return "SOCIAL_" + strings.ToUpper(platform) + "_" + name
}

func isAddress(s string) bool {
	return strings.HasPrefix(s, "https://") || strings.HasPrefix(s, "http://")
}

// length counts as X does for x, where an address is 23 and most characters
// outside the Latin, Greek, Cyrillic and Indic scripts are 2. The link counts,
// since it goes out with the text.
func (p post) length() (n int) {
	const address = 23
	whole := strings.TrimSpace(p.Text + " " + p.Link)
	if p.Platform != "x" {
		return len([]rune(whole))
	}
	for whole != "" {
		character, cells := text.Next(whole)
		switch {
		case isAddress(whole):
			character, n = whole, n+address
			if end := strings.IndexAny(whole, " \n\t"); end >= 0 {
				character = whole[:end]
			}
		case cells == 2:
			n += 2
		default:
			for _, r := range character {
				n++
				if r > 0x10ff && (r < 0x2000 || r > 0x200d) && (r < 0x2010 || r > 0x201f) && (r < 0x2032 || r > 0x2037) {
					n++
				}
			}
		}
		whole = whole[len(character):]
	}
	return n
}

// check refuses what the platform would, and media that files cannot reach.
func (p post) check(ws workspace.Dir, files confine.Files) error {
	env, err := ws.Environ()
	if err = cmp.Or(err, text.Limit("text", p.Text, text.MaxBody), text.Limit("title and link", p.Title+p.Link, 2*text.MaxTitle),
		text.Limit("list of media", strings.Join(p.MediaPaths, ","), text.MaxBody)); err != nil {
		return err
	}
	i := slices.IndexFunc(platforms, func(known platform) bool { return known.name == p.Platform })
	switch {
	case i < 0:
		return fmt.Errorf("no platform named %q", p.Platform)
	case p.Text == "":
		return errors.New("the text is empty")
	case p.Link != "" && !isAddress(p.Link):
		return fmt.Errorf("the link %q does not start with https:// or http://", p.Link)
	}
	limit, _ := strconv.Atoi(env.Get(variable(p.Platform, "MAX_LENGTH")))
	limit = cmp.Or(limit, platforms[i].limit)
	if p.length() > limit {
		return diag.Hint(fmt.Errorf("the post counts as %d characters, and %s takes %d", p.length(), p.Platform, limit),
			"shorten it; if the account allows more, the operator can set %s", variable(p.Platform, "MAX_LENGTH"))
	}
	for _, path := range p.MediaPaths {
		if isAddress(path) {
			continue
		}
		file, err := files.Open(inProject(ws, path))
		if err != nil {
			return fmt.Errorf("media: %w", err)
		}
		info, err := file.Stat()
		file.Close()
		if err == nil && info.IsDir() {
			return fmt.Errorf("media: %s is a folder", path)
		}
	}
	return nil
}

func inProject(ws workspace.Dir, path string) string {
	if strings.HasPrefix(path, "/") {
		return path
	}
	return ws.Project() + "/" + path
}

// syncCalendar gives the post's owner an event for as long as it is scheduled.
// The post does not depend on it, so a failure only warns.
func (p *post) syncCalendar(c *gate.Call) {
	enabled := p.Status == "scheduled" && p.ScheduledAt != 0 && p.OwnerAgent != ""
	fields := calendar.Fields{Enabled: &enabled}
	if enabled {
		title, start := "Post to "+p.Platform, time.UnixMilli(p.ScheduledAt)
		description := strings.TrimSpace("social:" + p.ID + "\n" + records.Excerpt(p.Text, 140) + "\n" + p.Link)
		fields.Title = &title
		fields.Description = &description
		fields.Agents = []string{p.OwnerAgent}
		fields.Start = start
		fields.End = start.Add(15 * time.Minute)
	}
	event, err := calendar.Find(c.WS, cmp.Or(p.CalendarEventID, "none"))
	if err == nil {
		_, err = calendar.Edit(c.WS, c.Caller, event.ID, fields)
	} else if enabled {
		event, err = calendar.Create(c.WS, c.Caller, fields)
		p.CalendarEventID = event.ID
	} else {
		err = nil // there is no event, and none is wanted
	}
	if err != nil {
		diag.Warnf("the calendar was not updated: %v", err)
	}
}

func logActivity(c *gate.Call, p post, what string, scheduled bool) {
	e := activity.Entry{App: "social", Kind: "post." + what, Text: fmt.Sprintf("%s post %s: %s", p.Platform, what, records.Excerpt(text.Line(cmp.Or(p.LastError, p.Text)), 140)), Meta: struct {
		PostID          string `json:"postId"`
		Platform        string `json:"platform"`
		ScheduledAt     int64  `json:"scheduledAt,omitempty" jsonx:"truncate"`
		OwnerAgent      string `json:"ownerAgent,omitempty"`
		CalendarEventID string `json:"calendarEventId,omitempty"`
		Scheduled       bool   `json:"scheduled"`
		ResponseStatus  int    `json:"responseStatus,omitempty"`
		Error           string `json:"error,omitempty"`
	}{p.ID, p.Platform, p.ScheduledAt, p.OwnerAgent, p.CalendarEventID, scheduled, p.ResponseStatus, p.LastError}}
	if !c.Caller.IsAgent() {
		e.Surface = "feed"
	}
	activity.Log(c.WS, c.Caller, e)
}
