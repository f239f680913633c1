// Package patch reads and applies the patches that OpenAI's models are trained to write.
package patch

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// A Kind is what a patch does to a file.
type Kind string

const (
	Add    Kind = "Add"
	Update Kind = "Update"
	Delete Kind = "Delete"
)

// A File is one file's part of a patch.
type File struct {
	Kind    Kind
	Path    string
	MoveTo  string // only with Update
	Content string // only with Add
	hunks   []hunk
}

// A hunk changes one place in a file.
type hunk struct {
	anchors []string // lines that come before it, in order
	lines   []line
	atEnd   bool
}

type line struct {
	mark byte // a space, - or +
	text string
}

const (
	begin     = "*** Begin Patch"
	end       = "*** End Patch"
	endOfFile = "*** End of File"
)

// Parse returns the files of a patch, in order.
func Parse(patch string) (files []File, err error) {
	lines := strings.Split(strings.TrimSpace(strings.ReplaceAll(patch, "\r\n", "\n")), "\n")
	if len(lines) > 2 && (strings.Contains(lines[0], "<<") || strings.HasPrefix(lines[0], "```")) { // a here-document or a fence
		lines = lines[1 : len(lines)-1]
	}
	if len(lines) < 2 || strings.TrimSpace(lines[0]) != begin || strings.TrimSpace(lines[len(lines)-1]) != end {
		return nil, fmt.Errorf("a patch starts with the line %q and ends with the line %q", begin, end)
	}
	for i, text := range lines[1 : len(lines)-1] {
		if file, isHeader := header(text); isHeader {
			files = append(files, file)
		} else if len(files) > 0 {
			err = files[len(files)-1].take(text)
		} else if text != "" {
			err = errors.New(`expected "*** Update File: PATH", or the same with Add or Delete`)
		}
		if err != nil {
			return nil, fmt.Errorf("line %d of the patch: %w", i+2, err)
		}
	}
	for i := range files {
		if err := files[i].finish(); err != nil {
			return nil, err
		}
	}
	if files == nil {
		return nil, errors.New("the patch names no file")
	}
	return files, nil
}

func header(text string) (File, bool) {
	for _, kind := range []Kind{Add, Update, Delete} {
		if path, found := strings.CutPrefix(text, "*** "+string(kind)+" File:"); found {
			return File{Kind: kind, Path: strings.TrimSpace(path)}, true
		}
	}
	return File{}, false
}

// take reads a line that follows the file's header.
func (f *File) take(text string) error {
	last := len(f.hunks) - 1
	target, moves := strings.CutPrefix(text, "*** Move to:")
	switch {
	case f.Kind == Update && moves && last < 0:
		f.MoveTo = strings.TrimSpace(target)
	case f.Kind == Update && strings.HasPrefix(text, "@@"):
		if last < 0 || len(f.hunks[last].lines) > 0 {
			f.hunks = append(f.hunks, hunk{})
			last++
		}
		if anchor := anchorOf(text); anchor != "" {
			f.hunks[last].anchors = append(f.hunks[last].anchors, anchor)
		}
	case strings.TrimSpace(text) == endOfFile && last >= 0:
		f.hunks[last].atEnd = true
	case text == "" && last < 0 && f.Kind != Add:
	case f.Kind == Delete:
		return errors.New("no lines follow a Delete File")
	case text != "" && f.Kind == Add && text[0] != '+':
		return errors.New("each line of a new file starts with +")
	case text != "" && !strings.Contains(" -+", text[:1]):
		return errors.New("each line of a hunk starts with a space, - or +")
	default:
		if last < 0 {
			f.hunks = []hunk{{}}
			last = 0
		}
		next := line{} // an empty one has lost its mark
		if text != "" {
			next = line{text[0], text[1:]}
		}
		f.hunks[last].lines = append(f.hunks[last].lines, next)
	}
	return nil
}

// anchorOf leaves out a unified diff's line numbers, which models get wrong.
func anchorOf(text string) string {
	text = strings.TrimSpace(text[2:])
	if numbers, rest, found := strings.Cut(text, "@@"); found && strings.Trim(numbers, "0123456789+-, ") == "" {
		return strings.TrimSpace(rest)
	}
	return text
}

func (f *File) finish() error {
	for i := range f.hunks {
		h := &f.hunks[i]
		for len(h.lines) > 0 && h.lines[len(h.lines)-1].mark == 0 { // they only set the next part off
			h.lines = h.lines[:len(h.lines)-1]
		}
		for j := range h.lines {
			h.lines[j].mark = cmp.Or(h.lines[j].mark, ' ')
		}
	}
	f.hunks = slices.DeleteFunc(f.hunks, func(h hunk) bool { return len(h.lines) == 0 })
	switch {
	case f.Path == "":
		return errors.New("a file of the patch has no path")
	case f.Kind == Update && len(f.hunks) == 0 && f.MoveTo == "":
		return fmt.Errorf("the patch has no change for %s", f.Path)
	case f.Kind == Add && len(f.hunks) > 0:
		var content strings.Builder
		for _, l := range f.hunks[0].lines {
			content.WriteString(l.text + "\n")
		}
		f.Content = content.String()
	}
	return nil
}
