package lsp

import (
	"encoding/json"
	"io/fs"
	"slices"
	"strings"
)

// A document is a file whose text the server has from us.
type document struct {
	lines   []string
	current bool // nothing in the project has changed since it was sent
	used    int  // the server's version when it was last wanted
}

// mostOpen bounds the documents, since servers keep checking them all.
const mostOpen = 40

type stamp struct{ size, modified int64 }

type identifier struct {
	URI      string  `json:"uri"`
	Language string  `json:"languageId,omitempty"`
	Version  int     `json:"version,omitempty"`
	Text     *string `json:"text,omitempty"`
}

type wholeText struct {
	Text string `json:"text"`
}

// documentParams are those of every message about one document.
type documentParams struct {
	Document identifier      `json:"textDocument"`
	Changes  []wholeText     `json:"contentChanges,omitempty"`
	Position *position       `json:"position,omitempty"`
	Context  json.RawMessage `json:"context,omitempty"`
}

func about(path string) documentParams { return documentParams{Document: identifier{URI: uriOf(path)}} }

func (s *Server) survey() map[string]stamp {
	stamps := map[string]stamp{}
	walk(s.project.Root, func(path string, entry fs.DirEntry) {
		if !s.language.reads(entry.Name()) {
			return
		}
		if info, err := entry.Info(); err == nil {
			stamps[path] = stamp{info.Size(), info.ModTime().UnixNano()}
		}
	})
	return stamps
}

type fileEvent struct {
	URI  string `json:"uri"`
	Type int    `json:"type"`
}

// sync tells the server what has changed on disk, by whatever means, since the
// last question. Here and below, a failed write shows in the next call.
func (s *Server) sync() {
	const created, changed, deleted = 1, 2, 3
	old := s.stamps
	s.stamps = s.survey()
	var events []fileEvent
	var touched []string
	for path, now := range s.stamps {
		if before, existed := old[path]; !existed {
			events = append(events, fileEvent{uriOf(path), created})
			touched = append(touched, path)
		} else if before != now {
			events = append(events, fileEvent{uriOf(path), changed})
			touched = append(touched, path)
		}
		delete(old, path)
	}
	for path := range old {
		events = append(events, fileEvent{uriOf(path), deleted})
	}
	for _, path := range sortedKeys(s.documents) {
		if lines, err := s.project.Lines(path); err != nil {
			s.close(path)
		} else if !slices.Equal(lines, s.documents[path].lines) {
			s.send(path, lines)
		}
	}
	if events == nil {
		return
	}
	for _, open := range s.documents {
		open.current = false
	}
	s.conn.Notify("workspace/didChangeWatchedFiles", struct {
		Changes []fileEvent `json:"changes"`
	}{events})
	// Servers act on those events in their own time, and on a document at once.
	for _, path := range touched[:min(len(touched), mostOpen/2)] {
		if s.language.idOf(path) != "" {
			s.open(path)
		}
	}
}

func (s *Server) open(path string) (*document, error) {
	if s.documents[path] == nil {
		lines, err := s.project.Lines(path)
		if err != nil {
			return nil, err
		}
		if len(s.documents) >= mostOpen {
			s.close(slices.MinFunc(sortedKeys(s.documents), func(a, b string) int { return s.documents[a].used - s.documents[b].used }))
		}
		s.send(path, lines)
	}
	s.documents[path].used = s.version
	return s.documents[path], nil
}

// send gives the server a file's text under a new version.
func (s *Server) send(path string, lines []string) {
	s.version++
	s.update(func() {
		outdated := s.reports[path]
		outdated.fresh, outdated.awaited = false, s.version
		s.reports[path] = outdated
	})
	content, params := strings.Join(lines, "\n"), about(path)
	params.Document.Version = s.version
	if s.documents[path] == nil {
		params.Document.Language = s.language.idOf(path)
		params.Document.Text = &content
		s.conn.Notify("textDocument/didOpen", params)
	} else {
		params.Changes = []wholeText{{content}}
		s.conn.Notify("textDocument/didChange", params)
		s.conn.Notify("textDocument/didSave", about(path))
	}
	s.documents[path] = &document{lines, true, s.version}
}

func (s *Server) close(path string) {
	s.conn.Notify("textDocument/didClose", about(path))
	delete(s.documents, path)
	s.update(func() { delete(s.reports, path) })
}
