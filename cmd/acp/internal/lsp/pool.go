// Package lsp asks language servers about a project, by the Language Server
// Protocol. Servers start on first use, one for each language.
package lsp

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"termlings/lib/sys/text"
)

// A Project is where servers work, and with which rights.
type Project struct {
	Root string // a physical path
	Env  []string
	// Confine is the command that a server's own is appended to. A server that
	// was started with another is replaced.
	Confine []string
	// Read returns a file, if the session may see it.
	Read func(path string) ([]byte, error)
}

// A Pool is the servers of one session. Its zero value is ready, and several
// goroutines may use it at once.
type Pool struct {
	mu    sync.Mutex
	slots map[string]*slot
}

// A slot is held for a whole question, so that files do not change under it.
type slot struct {
	sync.Mutex
	server *Server
}

// patience bounds a question, with the start and the first reading of the project.
const patience = 2 * time.Minute

// Ask calls question with the server of a language, which knows the files as
// they are now.
func (p *Pool) Ask(ctx context.Context, project Project, language Language, question func(context.Context, *Server) error) error {
	s := p.slot(language.Name)
	s.Lock()
	defer s.Unlock()
	timed, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	if s.server != nil && (!s.server.alive() || !slices.Equal(s.server.project.Confine, project.Confine)) {
		s.stop()
	}
	var err error
	if s.server == nil {
		s.server, err = start(timed, project, language)
	}
	if err == nil {
		s.server.project = project
		s.server.sync()
		err = question(timed, s.server)
	}
	if errors.Is(err, context.DeadlineExceeded) {
		return fmt.Errorf("the language server for %s gave no answer within %s", language.Name, patience)
	}
	return err
}

func (p *Pool) slot(language string) *slot {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.slots == nil {
		p.slots = map[string]*slot{}
	}
	if p.slots[language] == nil {
		p.slots[language] = &slot{}
	}
	return p.slots[language]
}

func (s *slot) stop() {
	if s.server != nil {
		s.server.stop()
		s.server = nil
	}
}

// Close returns once every server's processes are gone.
func (p *Pool) Close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	var stopping sync.WaitGroup
	for _, s := range p.slots {
		stopping.Go(func() {
			s.Lock()
			defer s.Unlock()
			s.stop()
		})
	}
	stopping.Wait()
}

// Languages returns those that the project has source files in.
func (p Project) Languages() []Language {
	all, present := languages(), map[string]bool{}
	walk(p.Root, func(path string, _ fs.DirEntry) {
		for _, language := range all {
			present[language.Name] = present[language.Name] || language.idOf(path) != ""
		}
	})
	return slices.DeleteFunc(all, func(language Language) bool { return !present[language.Name] })
}

// Lines returns a file as its server is given it.
func (p Project) Lines(path string) ([]string, error) {
	const largest = 8 << 20
	data, err := p.Read(path)
	if err != nil {
		return nil, err
	} else if len(data) > largest {
		return nil, fmt.Errorf("%s is larger than %d MiB", path, largest>>20)
	}
	content, err := text.Decode(path, data)
	if err != nil {
		return nil, err
	}
	return strings.Split(content, "\n"), nil
}

// walk visits the project's own files, up to a limit.
func walk(root string, visit func(path string, entry fs.DirEntry)) {
	left := 100_000
	filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		left--
		switch {
		case left < 0:
			return fs.SkipAll
		case err != nil || path == root:
		case !entry.IsDir():
			visit(path, entry)
		case entry.Name()[0] == '.' || slices.Contains([]string{"node_modules", "__pycache__", "site-packages", "target"}, entry.Name()):
			return fs.SkipDir
		}
		return nil
	})
}

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }
