package git

import (
	"os/exec"
	"strings"
	"testing"
)

func FuzzConfigTextIsWhatGitReads(f *testing.F) {
	if _, err := exec.LookPath("git"); err != nil {
		f.Skip("needs git")
	}
	f.Add("termlings/a.b", `serve "$X" ; # \`)
	f.Add(`"]\`, " two\n[lines]\t")
	f.Fuzz(func(t *testing.T, subsection, value string) {
		if strings.ContainsAny(subsection, "\x00\n") || strings.Contains(value, "\x00") {
			return // no key or value of git's holds one
		}
		key := "branch." + subsection + ".merge"
		text := ConfigText([][2]string{{"user.name", "replaced"}, {key, value}, {"user.Name", value}})
		got, err := Repo{Dir: t.TempDir()}.Feed(text, "config", "--file", "-", "-z", "--list")
		if wanted := key + "\n" + value + "\x00user.name\n" + value + "\x00"; err != nil || got != wanted {
			t.Fatalf("git reads %q as %q, %v", text, got, err)
		}
	})
}
