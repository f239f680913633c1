package tools

import (
	"strings"
	"testing"
)

// An edit is strings.ReplaceAll but for line endings, which keep their kind.
func FuzzReplace(f *testing.F) {
	f.Add("a\r\nb\nab\r\na", "a", "x\ny")
	f.Add("one\ntwo\n", "one\r\ntwo", "")
	f.Fuzz(func(t *testing.T, content, old, new string) {
		got, err := replace(content, editInput{Old: old, New: new, ReplaceAll: true})
		if err != nil || old == "" || strings.Contains(toLF(content)+toLF(old)+toLF(new), "\r") {
			return
		}
		want := strings.ReplaceAll(toLF(content), toLF(old), toLF(new))
		if toLF(got) != want || content == toLF(content) && got != want {
			t.Fatalf("%q became %q, not %q", content, got, want)
		}
		if crlf := toCRLF(content); strings.Contains(crlf, "\n") {
			if got, _ := replace(crlf, editInput{Old: old, New: new, ReplaceAll: true}); got != toCRLF(want) {
				t.Fatalf("%q became %q, not %q", crlf, got, toCRLF(want))
			}
		}
	})
}

// The parts that are shown of a change, swapped, make the whole change.
func FuzzChangedPart(f *testing.F) {
	f.Add("1\n2\n3\n4\n5\n6\n7\n8\n9\n10\n", "1\n2\n3\n4\nfive\n6\n7\n8\n9\n10\n")
	f.Fuzz(func(t *testing.T, old, new string) {
		line, oldPart, newPart := changedPart(old, new)
		head := strings.Join(strings.SplitAfter(old, "\n")[:max(line-4, 0)], "")
		if tail, ok := strings.CutPrefix(old, head+oldPart); !ok || head+newPart+tail != new {
			t.Fatalf("%q to %q: line %d, %q to %q", old, new, line, oldPart, newPart)
		}
	})
}

func TestChangedPartOfManyShortLines(t *testing.T) {
	many := strings.Repeat("a\n", 1_000_000)
	old, new := many+"one\n"+many, many+"two\n"+many
	allocations := testing.AllocsPerRun(1, func() {
		if line, oldPart, newPart := changedPart(old, new); line != 1_000_001 || oldPart != "a\na\na\none\na\na\na\n" || newPart != "a\na\na\ntwo\na\na\na\n" {
			t.Errorf("line %d, %.40q to %.40q", line, oldPart, newPart)
		}
	})
	if allocations > 0 {
		t.Errorf("%v allocations", allocations)
	}
}

func TestReplaceAllCannotFillMemory(t *testing.T) {
	many := strings.Repeat("a", 100_000)
	if _, err := replace(many, editInput{Old: "a", New: many, ReplaceAll: true}); err == nil || !strings.Contains(err.Error(), "limit of 32 MiB") {
		t.Error(err)
	}
}
