package tools

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"unicode/utf8"

	"termlings/lib/model/conversation"
	"termlings/lib/model/sessionlog"
	"termlings/lib/sys/disk"
	"termlings/lib/sys/sandbox"
	"termlings/lib/sys/text"
)

type readInput struct {
	Path   string `json:"path" doc:"Absolute, or relative to the working folder."`
	Offset int    `json:"offset,omitempty" doc:"The first line to show, counted from 1."`
	Limit  int    `json:"limit,omitempty" doc:"How many lines to show. Default 2000."`
}

func (w *Workspace) readTool() Tool {
	const description = `Read a text file, or look at a PNG, JPEG, GIF or WebP image.
Each line comes back as its number, a tab, and its text; the number and tab are not part of the file. Leave out offset and limit unless the file is large: if it does not fit, the result says where to continue. To read several files, make several calls in one reply.`
	return Define("read", Reads, description, func(_ context.Context, in readInput, files *sandbox.Policy) (*Action, error) {
		at, err := w.locate(files, in.Path)
		return &Action{
			View:   sessionlog.View{Title: "Read " + at.short, Kind: "read", Path: at.logical, Line: max(in.Offset, 0)},
			Target: at.physical,
			Run:    func(ctx context.Context, grant Grant) (Result, error) { return w.read(ctx, grant.Files, at, in) },
		}, err
	})
}

func (w *Workspace) read(ctx context.Context, files *sandbox.Policy, at place, in readInput) (Result, error) {
	data, err := w.load(ctx, files, at)
	if err != nil {
		return Result{}, err
	}
	if image, err := conversation.NewImage(data); err == nil {
		return Result{Text: fmt.Sprintf("%s (%s, %d bytes)", at.short, image.MediaType, len(data)), Images: []conversation.Image{image}}, nil
	} else if !errors.Is(err, conversation.ErrNotImage) {
		return Result{}, err
	}
	content, err := text.Decode(at.short, data)
	if err != nil && bytes.IndexByte(data, 0) >= 0 {
		return Result{}, fmt.Errorf("%s is a binary file of %d bytes: inspect it with a command", at.short, len(data))
	} else if err != nil {
		return Result{}, err
	}
	if content == "" {
		return Result{Text: "(the file is empty)", Seen: w.Ledger.read(at.physical, data, 1, 0, 0)}, nil
	}
	first, total := max(in.Offset, 1), countLines(content)
	if first > total {
		return Result{}, fmt.Errorf("%s has only %s", at.short, text.Count(total, "line"))
	}
	const usualLines = 2000
	if in.Limit <= 0 {
		in.Limit = usualLines
	}
	shown, last := numbered(content, first, in.Limit, w.Limit())
	if last < total {
		shown += fmt.Sprintf("[lines %d to %d of %d; continue with offset %d]\n", first, last, total, last+1)
	}
	return Result{Text: shown, Seen: w.Ledger.read(at.physical, data, first, last, total)}, nil
}

func countLines(content string) int {
	if content == "" {
		return 0
	}
	return strings.Count(strings.TrimSuffix(content, "\n"), "\n") + 1
}

// numbered shows at most count lines from first on, in about limit bytes.
func numbered(content string, first, count, limit int) (shown string, last int) {
	var b strings.Builder
	for line := range strings.Lines(content) {
		if last+1 >= first {
			line = clip(strings.TrimSuffix(line, "\n"), limit/4)
			if last+1-first == count || b.Len() > 0 && b.Len()+len(line) > limit {
				break
			}
			fmt.Fprintf(&b, "%d\t%s\n", last+1, line)
		}
		last++
	}
	return b.String(), last
}

func clip(line string, limit int) string {
	if len(line) <= limit {
		return line
	}
	for limit > 0 && !utf8.RuneStart(line[limit]) {
		limit--
	}
	return fmt.Sprintf("%s [%d more bytes on this line]", line[:limit], len(line)-limit)
}

// load returns a file as the user sees it, which in an editor includes what is
// not saved yet. The policy is asked first either way.
func (w *Workspace) load(ctx context.Context, files *sandbox.Policy, at place) ([]byte, error) {
	data, err := readFile(files, at)
	missing := errors.Is(err, fs.ErrNotExist)
	if w.Client.ReadFile != nil && at.inside && (missing || err == nil && text.Valid(data)) {
		if content, clientErr := w.Client.ReadFile(ctx, at.logical); clientErr == nil && (content != "" || !missing) {
			return []byte(content), nil
		}
	}
	return data, err
}

func readFile(files *sandbox.Policy, at place) ([]byte, error) {
	file, err := files.OpenFile(at.physical, os.O_RDONLY)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if info, err := file.Stat(); err == nil && info.IsDir() {
		return nil, fmt.Errorf("%s is a folder", at.short)
	} else if err == nil && info.Size() > int64(disk.Document) {
		return nil, fmt.Errorf("%w: use a command, such as grep or sed", disk.Document.Fits(at.short, info.Size()))
	}
	return disk.ReadOpen(file)
}
