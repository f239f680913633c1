package tools

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"

	"termlings/cmd/acp/internal/glob"
	"termlings/lib/model/sessionlog"
	"termlings/lib/sys/sandbox"
	"termlings/lib/sys/text"
)

type searchInput struct {
	Pattern        string `json:"pattern" doc:"A regular expression (RE2: no look-around or backreferences), matched against each line."`
	Path           string `json:"path,omitempty" doc:"A file or folder. Default: the working folder."`
	Glob           string `json:"glob,omitempty" doc:"Search only files that match this, such as *.py."`
	IgnoreCase     bool   `json:"ignore_case,omitempty"`
	Context        int    `json:"context,omitempty" doc:"Lines to show before and after each match."`
	FilesOnly      bool   `json:"files_only,omitempty" doc:"Show only the names of the files that match."`
	Limit          int    `json:"limit,omitempty" doc:"The most matches to show. Default 100."`
	IncludeIgnored bool   `json:"include_ignored,omitempty" doc:"Also search what .gitignore excludes."`
}

func (w *Workspace) searchTool() Tool {
	const description = `Search the content of files with a regular expression. Matches come back as path:line:text. Binary files, .git and what .gitignore excludes are skipped. Escape ( [ { . * + ? | to match them literally. Prefer this to grep in the shell.`
	return Define("search", Reads, description, func(_ context.Context, in searchInput, files *sandbox.Policy) (*Action, error) {
		s := &search{searchInput: in}
		if err := s.compile(); err != nil {
			return nil, err
		}
		at, err := w.locate(files, cmp.Or(in.Path, "."))
		return &Action{
			View:   sessionlog.View{Title: fmt.Sprintf("Search %s for %s", at.short, in.Pattern), Kind: "search"},
			Target: at.physical,
			Run: func(ctx context.Context, grant Grant) (Result, error) {
				return w.search(ctx, walker{grant.Files, in.IncludeIgnored, 0}, at, s)
			},
		}, err
	})
}

type search struct {
	searchInput
	expression *regexp.Regexp
	start      []byte // in every match, in every encoding but UTF-16; it spares decoding most files
	names      glob.Pattern
	found      findings
	tooLarge   int
}

func (s *search) compile() (err error) {
	flags := "(?m)"
	if s.IgnoreCase {
		flags = "(?mi)"
	}
	if s.expression, err = regexp.Compile(flags + s.Pattern); err != nil {
		return err
	}
	literal, _ := s.expression.LiteralPrefix()
	s.start = []byte(literal[:strings.IndexFunc(literal+"\n", func(r rune) bool { return r < ' ' || r > '~' })])
	s.names, err = glob.Compile(cmp.Or(s.Glob, "*"))
	const usual, mostContext = 100, 20
	s.found.most = cmp.Or(max(s.Limit, 0), usual)
	s.Context = min(max(s.Context, 0), mostContext)
	return err
}

func (w *Workspace) search(ctx context.Context, walk walker, at place, s *search) (Result, error) {
	s.found.limit = w.Limit()
	if info, err := os.Stat(at.physical); err == nil && !info.IsDir() {
		data, err := readFile(walk.files, at)
		s.scan(at.short, data)
		return s.found.result(walk), err
	}
	entries, err := walk.below(ctx, at.physical)
	if err != nil {
		return Result{}, err
	}
	for path, entry := range entries {
		if short := w.placeOf(walk.files, path).short; entry.Type().IsRegular() && (s.names.Match(relativeTo(at.physical, path)) || s.names.Match(short)) {
			s.scan(short, s.load(walk.files, path))
			if s.found.more {
				break
			}
		}
	}
	result := s.found.result(walk)
	if s.tooLarge > 0 {
		result.Text += fmt.Sprintf("\n[skipped %s over %d MiB; name one as path, or use grep]", text.Count(s.tooLarge, "file"), largestSearched>>20)
	}
	return result, ctx.Err()
}

const largestSearched = 16 << 20

// load returns nothing for a file that is large or cannot be read.
func (s *search) load(files *sandbox.Policy, path string) []byte {
	file, err := files.OpenFile(path, os.O_RDONLY)
	if err != nil {
		return nil
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil || info.Size() > largestSearched {
		s.tooLarge++
		return nil
	}
	data := make([]byte, info.Size())
	n, _ := io.ReadFull(file, data)
	return data[:n]
}

func (s *search) scan(name string, data []byte) {
	utf16 := bytes.HasPrefix(data, []byte("\xff\xfe")) || bytes.HasPrefix(data, []byte("\xfe\xff"))
	if !utf16 && (!bytes.Contains(data, s.start) || bytes.IndexByte(data, 0) >= 0) {
		return
	}
	content, err := text.Decode(name, data)
	if err != nil {
		content = text.Lossy(string(data)) // as with grep, its ASCII can still be found
	}
	if content == "" || !s.expression.MatchString(content) {
		return
	}
	lines := strings.Split(strings.TrimSuffix(content, "\n"), "\n")
	if s.FilesOnly {
		if slices.ContainsFunc(lines, s.expression.MatchString) {
			s.found.add(name + "\n")
		}
		return
	}
	const longestLine = 400
	shown := 0
	for i, line := range lines {
		if i < shown || !s.expression.MatchString(line) {
			continue
		}
		var group strings.Builder
		for shown = max(shown, i-s.Context); shown <= min(i+s.Context, len(lines)-1); shown++ {
			mark := '-'
			if s.expression.MatchString(lines[shown]) {
				mark = ':'
				if shown > i {
					break // it starts a group of its own
				}
			}
			fmt.Fprintf(&group, "%s%c%d%c%s\n", name, mark, shown+1, mark, clip(lines[shown], longestLine))
		}
		if !s.found.add(group.String()) {
			return
		}
	}
}
