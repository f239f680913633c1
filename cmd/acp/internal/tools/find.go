package tools

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"strings"

	"termlings/cmd/acp/internal/glob"
	"termlings/lib/model/sessionlog"
	"termlings/lib/sys/sandbox"
)

type listInput struct {
	Path           string `json:"path,omitempty" doc:"The folder. Default: the working folder."`
	Depth          int    `json:"depth,omitempty" doc:"How many levels to show. Default 1."`
	IncludeIgnored bool   `json:"include_ignored,omitempty" doc:"Also show what .gitignore excludes."`
}

func (w *Workspace) listTool() Tool {
	const description = `List a folder, sorted by name. Folders end in / and links in @. What .gitignore excludes is left out. A depth of 2 or 3 gives an overview of a project.`
	return Define("list", Reads, description, func(_ context.Context, in listInput, files *sandbox.Policy) (*Action, error) {
		at, err := w.locate(files, cmp.Or(in.Path, "."))
		return &Action{
			View:   sessionlog.View{Title: "List " + at.short, Kind: "search", Path: at.logical},
			Target: at.physical,
			Run: func(ctx context.Context, grant Grant) (Result, error) {
				return w.names(ctx, walker{grant.Files, in.IncludeIgnored, max(in.Depth, 1)}, at, func(string) bool { return true })
			},
		}, err
	})
}

type globInput struct {
	Pattern        string `json:"pattern" doc:"Such as *.go, src/**/*.{ts,tsx} or docs/*.md."`
	Path           string `json:"path,omitempty" doc:"The folder to look below. Default: the working folder."`
	IncludeIgnored bool   `json:"include_ignored,omitempty" doc:"Also find what .gitignore excludes."`
}

func (w *Workspace) globTool() Tool {
	const description = `Find files by name. * and ? match within a name, ** any number of folders, and {a,b} either one. A pattern with no slash matches at any depth. What .gitignore excludes is left out. To find files by content, use search.`
	return Define("glob", Reads, description, func(_ context.Context, in globInput, files *sandbox.Policy) (*Action, error) {
		dir, rest := splitPattern(in.Pattern)
		if !strings.HasPrefix(dir, "/") && !strings.HasPrefix(dir, "~/") {
			dir = cmp.Or(in.Path, ".") + "/" + dir
		}
		pattern, err := glob.Compile(rest)
		if err != nil {
			return nil, err
		}
		at, err := w.locate(files, dir)
		return &Action{
			View:   sessionlog.View{Title: "Find " + in.Pattern, Kind: "search"},
			Target: at.physical,
			Run: func(ctx context.Context, grant Grant) (Result, error) {
				return w.names(ctx, walker{grant.Files, in.IncludeIgnored, 0}, at, pattern.Match)
			},
		}, err
	})
}

// splitPattern separates the folders that a pattern starts with, so that only
// they are walked.
func splitPattern(pattern string) (dir, rest string) {
	literal := pattern
	if i := strings.IndexAny(pattern, `*?[{\`); i >= 0 {
		literal = pattern[:i]
	}
	if end := strings.LastIndexByte(literal, '/') + 1; end > 0 {
		return pattern[:end], "/" + pattern[end:]
	}
	return "", pattern
}

func relativeTo(dir, path string) string { return strings.TrimPrefix(path[len(dir):], "/") }

func (w *Workspace) names(ctx context.Context, walk walker, at place, match func(relative string) bool) (Result, error) {
	entries, err := walk.below(ctx, at.physical)
	if err != nil {
		return Result{}, err
	}
	const most = 1000
	found := findings{most: most, limit: w.Limit()}
	for path, entry := range entries {
		if !match(relativeTo(at.physical, path)) {
			continue
		}
		mark := map[fs.FileMode]string{fs.ModeDir: "/", fs.ModeSymlink: "@"}[entry.Type()]
		if _, access, _ := walk.files.Resolve(path); access == sandbox.Hidden && mark != "@" {
			continue
		}
		if !found.add(w.placeOf(walk.files, path).short + mark + "\n") {
			break
		}
	}
	return found.result(walk), ctx.Err()
}

// findings collects results until there are enough.
type findings struct {
	most, limit int
	text        strings.Builder
	count       int
	more        bool
}

func (f *findings) add(lines string) bool {
	f.more = f.count == f.most || f.count > 0 && f.text.Len()+len(lines) > f.limit
	if !f.more {
		f.text.WriteString(lines)
		f.count++
	}
	return !f.more
}

func (f *findings) result(walk walker) Result {
	switch {
	case f.more:
		fmt.Fprintf(&f.text, "[these are the first %d, and there are more: narrow the path or the pattern]\n", f.count)
	case f.count == 0 && walk.withIgnored:
		f.text.WriteString("Nothing found.")
	case f.count == 0:
		f.text.WriteString("Nothing found, leaving aside what .gitignore excludes.")
	}
	return Result{Text: f.text.String()}
}
