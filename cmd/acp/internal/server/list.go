package server

import (
	"context"
	"encoding/base64"
	"path/filepath"
	"time"

	"termlings/lib/model/sessionlog"
	"termlings/lib/proto/acp"
	"termlings/lib/proto/jsonrpc"
	"termlings/lib/sys/jsonx"
)

const pageSize = 50

// A cursor is the last session of a page. Unlike a count, it holds its place
// when sessions come and go.
type cursor struct {
	Updated int64
	Session sessionlog.Session
}

func (c cursor) precedes(s sessionlog.Summary) bool {
	updated := s.Updated.UnixNano()
	return c == cursor{} || updated < c.Updated || updated == c.Updated && s.Session > c.Session
}

func (s *server) listSessions(_ context.Context, _ *jsonrpc.Request, params acp.ListRequest) (any, error) {
	var last cursor
	if params.Cursor != "" {
		if data, err := base64.RawURLEncoding.DecodeString(params.Cursor); err != nil || jsonx.Unmarshal(data, &last) != nil || last.Session == "" {
			return nil, badParams("the cursor is not one that this agent gave")
		}
	}
	if params.Dir != "" && !filepath.IsAbs(params.Dir) {
		return nil, badParams("cwd must be an absolute path, not %q", params.Dir)
	}
	all, err := s.runtime.Store.List(params.Dir)
	var page acp.ListResponse
	for _, summary := range all {
		if !last.precedes(summary) || !s.inRoot(summary.Dir) {
			continue
		}
		if len(page.Sessions) == pageSize {
			data, err := jsonx.Marshal(last)
			page.Next = base64.RawURLEncoding.EncodeToString(data)
			return page, err
		}
		page.Sessions = append(page.Sessions, acp.SessionInfo{SessionID: summary.Session.ID(), Dir: summary.Dir, InfoUpdate: infoOf(summary.Title, summary.Updated)})
		last = cursor{summary.Updated.UnixNano(), summary.Session}
	}
	return page, err
}

func infoOf(title string, updated time.Time) acp.InfoUpdate {
	return acp.InfoUpdate{Title: title, UpdatedAt: updated.UTC().Format("2006-01-02T15:04:05.000Z")}
}
