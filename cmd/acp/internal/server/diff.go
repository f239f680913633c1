package server

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"termlings/cmd/acp/internal/checkpoint"
	"termlings/cmd/acp/internal/loop"
	"termlings/lib/sys/text"
)

func init() {
	fixedCommands = append(fixedCommands, command{
		name: "diff", hint: "[N]", description: "Show what the session has changed, or has since message N", run: diff, atOnce: true,
	})
}

func diff(ctx context.Context, s *session, argument string) (reply, error) {
	const longest = 512 << 10
	var from loop.Mark
	if argument != "" {
		marks := s.agent.History().Marks
		i, err := markNamed(marks, argument)
		if err != nil {
			return reply{}, err
		}
		from = marks[i]
	}
	changes, err := s.agent.Changes(ctx, from.Spans)
	if err != nil {
		return reply{}, fmt.Errorf("the changes cannot be shown: %w", err)
	}
	var patch strings.Builder
	var shown, edited, leftOut []string
	for _, change := range changes {
		if change.OnlyFolder() || !change.Restorable() {
			continue
		}
		if change.Edited {
			edited = append(edited, change.Path)
		}
		own, err := s.patchOf(change)
		if err != nil {
			return reply{}, fmt.Errorf("%s: %w", change.Path, err)
		} else if patch.Len()+len(own) > longest {
			leftOut = append(leftOut, change.Path)
			continue
		}
		patch.WriteString(own)
		shown = append(shown, change.Path)
	}
	if shown == nil && leftOut == nil {
		return reply{text: "No file has been changed."}, nil
	}
	said := fenced("diff", patch.String()) + "\n" + text.Count(len(shown)+len(leftOut), "file") + " changed.\n"
	return reply{text: said + remark("Too long to show", leftOut) + remark("Also changed outside the session", edited)}, nil
}

// remark returns a line about some paths, or nothing if there are none.
func remark(about string, paths []string) string {
	const most = 20
	var names []string
	for _, path := range paths {
		names = append(names, quoted(path))
	}
	if names == nil {
		return ""
	}
	return about + ": " + text.Some(names, most) + ".\n"
}

// patchOf returns a change in the form of git diff.
func (s *session) patchOf(change checkpoint.Change) (string, error) {
	old, err := s.agent.Content(change.Was)
	if err != nil {
		return "", err
	}
	new, err := s.agent.Content(change.Now)
	if err != nil {
		return "", err
	}
	from, to := patchName("a/"+change.Path), patchName("b/"+change.Path)
	head := fmt.Sprintf("diff --git %s %s\n", from, to)
	switch was, now := gitMode(change.Was), gitMode(change.Now); {
	case was == "":
		head += "new file mode " + now + "\n"
		from = "/dev/null"
	case now == "":
		head += "deleted file mode " + was + "\n"
		to = "/dev/null"
	case was != now:
		head += "old mode " + was + "\nnew mode " + now + "\n"
	}
	isText := func(content []byte) bool { return utf8.Valid(content) && bytes.IndexByte(content, 0) < 0 }
	if bytes.Equal(old, new) {
		return head, nil
	} else if !isText(old) || !isText(new) {
		return head + fmt.Sprintf("Binary files %s and %s differ\n", from, to), nil
	}
	return head + "--- " + from + "\n+++ " + to + "\n" + unified(string(old), string(new)), nil
}

func patchName(path string) string {
	if strings.ContainsFunc(path, func(r rune) bool { return unicode.IsControl(r) || r == '"' || r == '\\' }) {
		return strconv.Quote(path)
	}
	return path
}

func gitMode(state checkpoint.State) string {
	switch {
	case state.Kind == checkpoint.Link:
		return "120000"
	case state.Kind != checkpoint.File:
		return ""
	case state.Perm&0o100 != 0:
		return "100755"
	}
	return "100644"
}

func unified(old, new string) string {
	const context = 3
	var out strings.Builder
	for _, hunk := range text.Hunks(text.Diff(slices.Collect(strings.Lines(old)), slices.Collect(strings.Lines(new))), context) {
		extent := func(first int, other byte) string {
			count := len(slices.DeleteFunc(slices.Clone(hunk), func(edit text.Edit) bool { return edit.Sign == other }))
			if count == 0 {
				first--
			}
			return fmt.Sprintf("%d,%d", first, count)
		}
		fmt.Fprintf(&out, "@@ -%s +%s @@\n", extent(hunk[0].Old, '+'), extent(hunk[0].New, '-'))
		for _, edit := range hunk {
			out.WriteString(string(edit.Sign) + edit.Text)
			if !strings.HasSuffix(edit.Text, "\n") {
				out.WriteString("\n\\ No newline at end of file\n")
			}
		}
	}
	return out.String()
}
