package tools

import (
	"errors"
	"fmt"
	"strings"

	"termlings/lib/sys/disk"
)

func toLF(s string) string { return strings.ReplaceAll(s, "\r\n", "\n") }

func toCRLF(s string) string { return strings.ReplaceAll(toLF(s), "\n", "\r\n") }

// inStyleOf gives new content the line endings and byte order mark of the old.
func inStyleOf(old, content string) string {
	const mark = "\ufeff"
	if 2*strings.Count(old, "\r\n") > strings.Count(old, "\n") {
		content = toCRLF(content)
	}
	if strings.HasPrefix(old, mark) && !strings.HasPrefix(content, mark) {
		content = mark + content
	}
	return content
}

// replace matches whatever the line endings are, and leaves every byte outside
// a match as it was.
func replace(content string, in editInput) (string, error) {
	old, new := toLF(in.Old), toLF(in.New)
	plain := toLF(content)
	switch count := strings.Count(plain, old); {
	case old == "" && content == "":
		return in.New, nil
	case old == "":
		return "", errors.New("old is empty: give the text to replace, or to insert text, a line next to it")
	case old == new:
		return "", errors.New("old and new are the same")
	case count == 0:
		return "", notFound("old", plain, old)
	case count > 1 && !in.ReplaceAll:
		return "", fmt.Errorf("old occurs %d times: add lines around it to single one out, or set replace_all", count)
	case len(plain)+count*(len(new)-len(old)) > int(disk.Document):
		return "", fmt.Errorf("the result would be larger than the limit of %d MiB: use a command, such as sed", disk.Document>>20)
	}
	return splice(content, plain, old, new), nil
}

// splice gives each replacement the line ending of the line where it starts.
func splice(content, plain, old, new string) string {
	var out strings.Builder
	crlf := strings.HasSuffix(content[:strings.LastIndexByte(content, '\n')+1], "\r\n") // for a last line with no end
	newCRLF := strings.ReplaceAll(new, "\n", "\r\n")
	for at, lineEnd, inCRLF := 0, -1, false; ; {
		before, after, found := strings.Cut(plain, old)
		if !found {
			return out.String() + content[at:]
		}
		start := at + advance(content[at:], len(before))
		out.WriteString(content[at:start])
		if start > lineEnd { // once a line, however many matches it has
			line, _, ended := strings.Cut(content[start:], "\n")
			lineEnd = start + len(line)
			inCRLF = ended && strings.HasSuffix(line, "\r") || !ended && crlf
		}
		if inCRLF {
			out.WriteString(newCRLF)
		} else {
			out.WriteString(new)
		}
		at = start + advance(content[start:], len(old))
		plain = after
	}
}

// advance returns the offset in s that is offset n in toLF(s).
func advance(s string, n int) (at int) {
	for ; n > 0; n, at = n-1, at+1 {
		if strings.HasPrefix(s[at:], "\r\n") {
			at++
		}
	}
	return at
}

// notFound shows where the first line of old is, if it is there but for its
// spacing, since that is the usual slip.
func notFound(what, content, old string) error {
	squeeze := func(s string) string { return strings.Join(strings.Fields(s), " ") }
	first, _, _ := strings.Cut(strings.TrimSpace(old), "\n")
	first, line := squeeze(first), 0
	for candidate := range strings.Lines(content) {
		line++
		if first != "" && squeeze(candidate) == first {
			const limit = 2000
			shown, _ := numbered(content, line, countLines(old), limit)
			return fmt.Errorf("%s does not occur; it must match exactly, white space included. The file has this where it seems to start:\n%s", what, shown)
		}
	}
	return fmt.Errorf("%s does not occur; it must match exactly, white space included. Read that part of the file again", what)
}
