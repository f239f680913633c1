package patch

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
)

// A Mismatch is the error for a hunk whose lines are not in the file.
type Mismatch struct {
	Hunk  int // counted from 1
	Lines string
}

func (m *Mismatch) Error() string { return fmt.Sprintf("hunk %d does not occur", m.Hunk) }

// Apply returns content with the hunks of an Update applied. The lines that they keep
// stay byte for byte, and new ones get the line ending of their neighbours.
func (f File) Apply(content string) (string, error) {
	const mark = "\ufeff"
	body, marked := strings.CutPrefix(content, mark)
	lines := slices.Collect(strings.Lines(body))
	starts, err := f.locate(lines)
	if err != nil {
		return "", err
	}
	var out []string
	at := 0
	for i, h := range f.hunks {
		out = append(out, lines[at:starts[i]]...)
		at = starts[i]
		for _, l := range h.lines {
			switch l.mark {
			case '+':
				out = append(out, l.text+endingNear(lines, at))
			case ' ':
				out = append(out, lines[at])
				at++
			default:
				at++
			}
		}
	}
	out = append(out, lines[at:]...)
	for i := range max(len(out)-1, 0) {
		if !strings.HasSuffix(out[i], "\n") { // it was the last
			out[i] += endingNear(lines, len(lines))
		}
	}
	if last := len(out) - 1; last >= 0 && body != "" && !strings.HasSuffix(body, "\n") && strings.HasSuffix(out[last], "\n") {
		out[last] = cmp.Or(bare(out[last]), out[last])
	}
	if marked {
		out = slices.Insert(out, 0, mark)
	}
	return strings.Join(out, ""), nil
}

func bare(line string) string { return strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r") }

// endingNear returns that of the line before at, or at the top that of the first.
func endingNear(lines []string, at int) string {
	for _, line := range slices.Backward(lines[:min(max(at, 1), len(lines))]) {
		if strings.HasSuffix(line, "\r\n") {
			return "\r\n"
		} else if strings.HasSuffix(line, "\n") {
			break
		}
	}
	return "\n"
}

// old returns the lines that the hunk expects.
func (h hunk) old() (lines []string) {
	for _, l := range h.lines {
		if l.mark != '+' {
			lines = append(lines, l.text)
		}
	}
	return lines
}

// locate returns the line at which each hunk starts: its first place after the one before.
func (f File) locate(lines []string) (starts []int, err error) {
	from := 0
	var rivals []int // each hunk's next place, where nothing says that its first is meant
	for i, h := range f.hunks {
		old := h.old()
		for n, anchor := range h.anchors {
			at := findAnchor(lines, from, anchor)
			switch {
			case at < 0 && findAnchor(lines[:from], 0, anchor) >= 0 && len(old) > 0: // the hunk before was within it too
				h.anchors = nil
			case at < 0:
				return nil, fmt.Errorf("hunk %d: the line after @@ does not occur: %s", i+1, anchor)
			case n == len(h.anchors)-1 && len(old) > 0: // the hunk may repeat it
				from = at
			default:
				from = at + 1
			}
		}
		places := h.places(lines, from)
		if len(places) == 0 {
			return nil, &Mismatch{i + 1, strings.Join(old, "\n")}
		}
		rivals = append(rivals, math.MaxInt)
		if len(places) > 1 && len(h.anchors) == 0 {
			rivals[i] = places[1]
		}
		starts = append(starts, places[0])
		from = places[0] + len(old)
	}
	for i, next := range append(slices.Clone(starts), len(lines))[1:] {
		if rivals[i] <= next-len(f.hunks[i].old()) {
			return nil, fmt.Errorf("hunk %d fits at line %d and at line %d: add lines around it, or name its function after @@", i+1, starts[i]+1, rivals[i]+1)
		}
	}
	return starts, nil
}

// findAnchor prefers a whole line to the start of one.
func findAnchor(lines []string, from int, anchor string) int {
	at := slices.IndexFunc(lines[from:], func(line string) bool { return strings.TrimSpace(line) == anchor })
	if at < 0 {
		at = slices.IndexFunc(lines[from:], func(line string) bool { return strings.HasPrefix(strings.TrimSpace(line), anchor) })
	}
	if at < 0 {
		return -1
	}
	return from + at
}

// places returns the first two at which the hunk fits: exactly, or else but for spaces at
// the ends of lines. Indentation must match, since the new lines rely on it.
func (h hunk) places(lines []string, from int) (places []int) {
	old := h.old()
	switch {
	case len(old) == 0 && len(h.anchors) > 0 && !h.atEnd:
		return []int{from}
	case len(old) == 0:
		return []int{len(lines)}
	case h.atEnd:
		from = max(from, len(lines)-len(old))
	}
	exactly := func(line, want string) bool { return bare(line) == want }
	loosely := func(line, want string) bool {
		return strings.TrimRight(line, " \t\r\n") == strings.TrimRight(want, " \t")
	}
	for _, same := range []func(line, want string) bool{exactly, loosely} {
		for at := from; at+len(old) <= len(lines) && len(places) < 2; at++ {
			if slices.EqualFunc(lines[at:at+len(old)], old, same) {
				places = append(places, at)
			}
		}
		if places != nil {
			break
		}
	}
	return places
}
