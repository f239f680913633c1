package tools

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"termlings/lib/sys/disk"
	"termlings/lib/sys/sandbox"
)

type bench struct {
	*testing.T
	*Workspace
}

func newBench(t *testing.T, files map[string]string) bench {
	t.Setenv("HOME", t.TempDir())
	b := bench{t, &Workspace{Dir: t.TempDir(), Outputs: t.TempDir(), Limit: func() int { return 4096 }}}
	for name, content := range files {
		b.put(name, content)
	}
	return b
}

func (b bench) put(name, content string) {
	if err := disk.Write(filepath.Join(b.Dir, name), []byte(content), disk.Disposable); err != nil {
		b.Fatal(err)
	}
}

func (b bench) holds(name, want string) {
	b.Helper()
	if got, err := os.ReadFile(filepath.Join(b.Dir, name)); string(got) != want || err != nil {
		b.Errorf("%s holds %q (%v), not %q", name, got, err, want)
	}
}

// call returns the text of the result or the error. Between the call's halves it runs meanwhile.
func (b bench) call(name, arguments string, meanwhile ...func()) string {
	all, files := append(b.Core(), b.Files()...), sandbox.Unconfined(b.Dir)
	action, err := all[slices.IndexFunc(all, func(t Tool) bool { return t.Name == name })].Prepare(b.Context(), []byte(arguments), files)
	if err != nil {
		return "error: " + err.Error()
	}
	for _, f := range meanwhile {
		f()
	}
	result, err := action.Run(b.Context(), Grant{Files: files})
	if err != nil {
		return "error: " + err.Error()
	}
	return result.Text
}

func (b bench) says(name, arguments, want string) {
	b.Helper()
	if got := b.call(name, arguments); !strings.Contains(got, want) {
		b.Errorf("%s %s gave %q, without %q", name, arguments, got, want)
	}
}

func (b bench) gives(name, arguments string, lines ...string) {
	b.Helper()
	if got, want := b.call(name, arguments), strings.Join(lines, "\n")+"\n"; got != want {
		b.Errorf("%s %s gave %q, not %q", name, arguments, got, want)
	}
}

func TestRead(t *testing.T) {
	b := newBench(t, map[string]string{
		"crlf": "\ufeffa\r\nb\r\nc", "utf16": "\xff\xfea\x00\n\x00", "latin": "caf\xe9", "empty": "", "binary": "\x7fELF\x00\x00\x01\x02", "pic": "GIF89a..",
		"long": strings.Repeat("0123456789\n", 1000), "wide": strings.Repeat("é", 5000),
	})
	b.gives("read", `{"path":"crlf"}`, "1\ta", "2\tb", "3\tc")
	b.gives("read", `{"path":"crlf","offset":2,"limit":1}`, "2\tb", "[lines 2 to 2 of 3; continue with offset 3]")
	b.gives("read", `{"path":"utf16"}`, "1\ta")
	b.says("read", `{"path":"latin"}`, "latin:1: not UTF-8 text; convert it with: iconv")
	for path, want := range map[string]string{
		"empty": "is empty", "binary": "binary file", "pic": "image/gif", "long": "of 1000; continue", "wide": "é [8976 more bytes", ".": "is a folder", "gone": "no such file",
	} {
		b.says("read", `{"path":"`+path+`"}`, want)
	}
	b.says("read", `{"path":"crlf","offset":9}`, "only 3 lines")
	b.says("read", `{"what":"crlf"}`, `"path" is missing`)
}

func TestOtherEncodingsAreNeverChanged(t *testing.T) {
	// In Shift JIS, the second byte of 表 is a backslash.
	for _, content := range []string{"\x95\\", "caf\xe9 \\", "\xff\xfe\\\x00"} {
		b := newBench(t, map[string]string{"f": content})
		b.call("read", `{"path":"f"}`)
		b.says("edit", `{"path":"f","old":"\\","new":"/"}`, "iconv")
		b.says("write", `{"path":"f","content":"new"}`, "iconv")
		b.holds("f", content)
	}
}

func TestChangesNeedAFreshRead(t *testing.T) {
	b := newBench(t, map[string]string{"f": "one\ntwo\nthree\n"})
	const write, edit = `{"path":"f","content":"new\n"}`, `{"path":"f","old":"one","new":"1"}`
	b.says("write", write, "have not read it")
	b.says("edit", edit, "have not read it")
	b.call("read", `{"path":"f","limit":1}`)
	b.call("read", `{"path":"f","offset":3}`)
	b.says("write", write, "only part")
	b.put("f", "one\ntwo\nfour\n")
	b.says("edit", edit, "has changed")
	b.call("read", `{"path":"f","limit":1}`)
	b.says("edit", edit, "Edited f at line 1")
	b.says("write", write, "only part")
	b.call("read", `{"path":"f","limit":2}`)
	b.call("read", `{"path":"f","offset":3}`)
	if got := b.call("write", write, func() { b.put("f", "theirs") }); !strings.Contains(got, "has changed") {
		t.Errorf("a change during an approval gave %q", got)
	}
	b.put("f", "1\ntwo\nfour\n")
	b.says("write", write, "Replaced f")
	b.says("edit", `{"path":"f","old":"new","new":"newer"}`, "Edited")
	b.holds("f", "newer\n")
	b.says("write", `{"path":"a/b/c","content":""}`, "Created a/b/c")
	b.says("edit", `{"path":"gone","old":"a","new":"b"}`, "no such file")
}

func TestReplace(t *testing.T) {
	for _, c := range []struct {
		content string
		in      editInput
		want    string
	}{
		{"a\r\nb\r\nc\r\n", editInput{Old: "a\nb", New: "x\ny\nz"}, "x\r\ny\r\nz\r\nc\r\n"},
		{"\ufeffa\nb\r\nc\n", editInput{Old: "b", New: "b\nb"}, "\ufeffa\nb\r\nb\r\nc\n"},
		{"a\r\nb", editInput{Old: "b", New: "b\nc"}, "a\r\nb\r\nc"},
		{"a\r\nb\r\n", editInput{Old: "\nb", New: ""}, "a\r\n"},
		{"a\nb\n", editInput{Old: "a\r\nb", New: "c\r\nd"}, "c\nd\n"},
		{"a a\r\na", editInput{Old: "a", New: "aa", ReplaceAll: true}, "aa aa\r\naa"},
		{"a a", editInput{Old: "a", New: "b"}, "occurs 2 times"},
		{"x\n\tif a {\n", editInput{Old: "    if a {", New: "b"}, "2\t\tif a {"},
	} {
		if got, err := replace(c.content, c.in); err == nil && got != c.want || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%+v on %q gave %q, %v", c.in, c.content, got, err)
		}
	}
	if got := inStyleOf("\ufeffa\r\n", "b\nc\n"); got != "\ufeffb\r\nc\r\n" {
		t.Errorf("a rewritten file became %q", got)
	}
}

func TestReplaceTouchesOnlyTheMatch(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	some := func() (s string) {
		for range random.IntN(8) {
			s += []string{"a", "é", "\n", "\r\n", "\t"}[random.IntN(5)]
		}
		return s
	}
	for range 5000 {
		before := some()
		old := "<" + some() + ">"
		after := some()
		new := "[" + some() + "]"
		got, err := replace(before+old+after, editInput{Old: toLF(old), New: new})
		if err != nil || !strings.HasPrefix(got, before) || !strings.HasSuffix(got, after) || toLF(got) != toLF(before+new+after) {
			t.Fatalf("%q for %q between %q and %q gave %q, %v", new, old, before, after, got, err)
		}
		if _, oldPart, newPart := changedPart(before+old+after, got); !strings.Contains(oldPart, old) || !strings.Contains(toLF(newPart), toLF(new)) {
			t.Fatalf("the diff of %q and %q is %q and %q", before+old+after, got, oldPart, newPart)
		}
	}
}

func TestFinding(t *testing.T) {
	b := newBench(t, map[string]string{
		".git/HEAD": "ref: needle", ".git/info/exclude": "*.tmp", ".gitignore": "vendor/\n*.log\n", "a.go": "one\nneedle1\nNeedle2\nfour\r\n", "a.log": "needle", "a.tmp": "needle",
		"src/x/y/deep.go": "needle3", "src/x/b.log": "needle", "src/.gitignore": "gen.go", "src/x/gen.go": "needle", "vendor/v.go": "needle", "blob": "needle\x00",
	})
	if err := os.Symlink(".", b.Dir+"/loop"); err != nil {
		t.Fatal(err)
	}
	b.gives("list", `{}`, ".gitignore", "a.go", "blob", "loop@", "src/")
	b.gives("list", `{"path":"src/x","depth":2}`, "src/x/y/", "src/x/y/deep.go")
	b.gives("glob", `{"pattern":"**/*.go"}`, "a.go", "src/x/y/deep.go")
	b.gives("glob", `{"pattern":"`+b.Dir+`/src/*/*.go","include_ignored":true}`, "src/x/gen.go")
	b.gives("glob", `{"pattern":"vendor/*"}`, "vendor/v.go")
	b.gives("search", `{"pattern":"needle\\d?$"}`, "a.go:2:needle1", "src/x/y/deep.go:1:needle3")
	b.gives("search", `{"pattern":"^needle","path":"a.go","ignore_case":true,"context":1}`, "a.go-1-one", "a.go:2:needle1", "a.go:3:Needle2", "a.go-4-four")
	b.gives("search", `{"pattern":"needle","glob":"src/**","files_only":true}`, "src/x/y/deep.go")
	b.says("search", `{"pattern":"needle","limit":1}`, "there are more")
	b.put("old/latin", "caf\xe9")
	b.put("old/utf16", "\xff\xfec\x00a\x00f\x00\xe9\x00")
	b.gives("search", `{"pattern":"caf"}`, "old/latin:1:caf\ufffd", "old/utf16:1:café")
	b.says("search", `{"pattern":"("}`, "missing closing")
	b.says("search", `{"pattern":"absent"}`, "Nothing found")
	b.says("list", `{"path":"gone"}`, "no such file")
}

func TestOutputLosesNothing(t *testing.T) {
	b, random := newBench(t, nil), rand.New(rand.NewPCG(7, 8))
	for _, count := range []int{0, 1, 1040, 1041, 1042, 9000} {
		var whole string
		for i := range count {
			whole += fmt.Sprintln(i + 1)
		}
		output := b.NewOutput()
		for rest := whole; rest != ""; {
			n := min(len(rest), 1+random.IntN(3000))
			output.Write([]byte(rest[:n]))
			rest = rest[n:]
		}
		got := output.Finish()
		head, note, cut := strings.Cut(got, "[")
		if !cut {
			if got != whole || len(got) > b.Limit() {
				t.Errorf("%d lines came back as %d bytes", count, len(got))
			}
			continue
		}
		note, tail, _ := strings.Cut(note, "]\n")
		saved, err := os.ReadFile(note[strings.Index(note, b.Outputs):])
		gap := fmt.Sprintf("from line %d to %d;", countLines(head)+1, count-countLines(tail))
		if err != nil || string(saved) != whole || !strings.HasPrefix(whole, head) || !strings.HasSuffix(whole, "\n"+tail) || len(head+tail) > b.Limit() || !strings.Contains(note, gap) {
			t.Errorf("%d lines: %q, %v", count, note, err)
		}
	}
}

func TestPlanIsChecked(t *testing.T) {
	b := newBench(t, nil)
	b.says("plan", `{"entries":[{"content":"a","status":"done"}]}`, "each status")
	b.says("plan", `{"entries":[{"content":"a","status":"in_progress"},{"content":"b","status":"in_progress"}]}`, "only one")
	b.says("plan", `{"entries":[{"content":"a","status":"completed"},{"content":"b","status":"pending"}]}`, "1 of 2")
}
