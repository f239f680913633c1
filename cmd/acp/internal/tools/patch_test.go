package tools

import (
	"os"
	"strings"
	"testing"

	"termlings/lib/sys/disk"
	"termlings/lib/sys/sandbox"
)

// patched returns the text of the result or the error.
func (b bench) patched(files *sandbox.Policy, lines ...string) string {
	input := "*** Begin Patch\n" + strings.Join(lines, "\n") + "\n*** End Patch"
	action, err := b.patchTool().Prepare(b.Context(), encode(patchInput{input}), files)
	if err != nil {
		return "error: " + err.Error()
	}
	result, err := action.Run(b.Context(), Grant{Files: files})
	if err != nil {
		return "error: " + err.Error()
	}
	return result.Text
}

func TestPatches(t *testing.T) {
	b := newBench(t, map[string]string{"a": "one\ntwo\n", "run": "old\n", "junk": "x\n", "unread": "x\n"})
	files := sandbox.Unconfined(b.Dir)
	os.Chmod(b.Dir+"/run", 0o700)
	os.Symlink("a", b.Dir+"/link")
	for _, name := range []string{"a", "run", "junk"} {
		b.call("read", `{"path":"`+name+`"}`)
	}
	const edit = "*** Update File: a\n one\n-two\n+2"
	for second, refusal := range map[string]string{
		"*** Update File: run\n-other":            "run: hunk 1 does not occur",
		"*** Add File: unread\n+y":                "you have not read it",
		"*** Delete File: unread":                 "you have not read it",
		"*** Delete File: link":                   "is a symbolic link",
		"*** Delete File: nothing":                "no such file",
		"*** Update File: run\n*** Move to: junk": "junk exists already",
	} {
		if got := b.patched(files, edit, second); !strings.Contains(got, refusal) {
			t.Errorf("%q gave %q", second, got)
		}
		b.holds("a", "one\ntwo\n")
	}
	got := b.patched(files, edit, "*** Delete File: junk", "*** Update File: run", "*** Move to: bin/run", "-old", "+new", "*** Add File: fresh", "+1", "*** Update File: fresh", "+2")
	b.holds("a", "one\n2\n")
	b.holds("bin/run", "new\n")
	b.holds("fresh", "1\n2\n")
	if info, _ := os.Stat(b.Dir + "/bin/run"); info == nil || info.Mode().Perm() != 0o700 || disk.Exists(b.Dir+"/run") || disk.Exists(b.Dir+"/junk") {
		t.Errorf("after %q the moved file is %v, or an old one is left", got, info)
	}
	b.patched(files, "*** Update File: a", "-2", "+3")
	b.holds("a", "one\n3\n")
}

func TestAnUpdateDoesNotExcuseReadingWhatThePatchThenDrops(t *testing.T) {
	b := newBench(t, map[string]string{"a": "one\ntwo\nthree\n"})
	b.call("read", `{"path":"a","limit":1}`)
	for _, second := range []string{"*** Delete File: a", "*** Add File: a\n+all new"} {
		if got := b.patched(sandbox.Unconfined(b.Dir), "*** Update File: a\n-one\n+1", second); !strings.Contains(got, "read the rest") {
			t.Errorf("%q gave %q", second, got)
		}
		b.holds("a", "one\ntwo\nthree\n")
	}
}
