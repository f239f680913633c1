package remote

import (
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"termlings/lib/sys/jsonx"
	"termlings/lib/sys/libexec"
	"termlings/lib/sys/text"
	"termlings/lib/team/runtimes"
)

func TestAnAgentsCommandKeepsItsWords(t *testing.T) {
	for _, here := range []string{"/home/ada", "/home/a da", "/home/d'a"} {
		for _, there := range []string{"/home/bob", "/home/b ob", "/home/o'b", `/home/$b"`} {
			p := newPaths("/project/.termlings", Facts{Tools: there + "/tools"})
			p.add(here, there)
			command := runtimes.AgentCommand([]string{"gemini", "--acp", here + "/team"})
			got := p.inArguments([]string{filepath.Join(libexec.Dir(), "console"), runtimes.AgentFlag, command, here + "/file"})
			words, err := text.Fields(got[2])
			if err != nil || !slices.Equal(words, []string{"gemini", "--acp", there + "/team"}) || got[0] != there+"/tools/console" || got[3] != there+"/file" {
				t.Errorf("from %s to %s: %q, %v", here, there, got, err)
			}
		}
	}
}

func TestAHookFindsItsScriptWhateverThePathHolds(t *testing.T) {
	for _, there := range []string{"/home/bob", "/home/b ob", "/home/o'b", `/home/$b"\`} {
		p := &paths{}
		p.add("/home/ada", there)
		hook := jsonx.Quote(`printf '%s\n' /home/ada/a "/home/ada/b" '/home/ada/c' "it's" \" /home/ada/d`)
		settings := `{"hooks": [{"type": "command", "command": ` + string(hook) + `}], "/home/ada": {"command": "/home/ada/server", "args": []}, "n": null}`
		var got jsonx.Object
		var hooks []struct{ Command string }
		if err := errors.Join(jsonx.Unmarshal([]byte(p.inFile([]byte(settings))), &got), json.Unmarshal(got.Get("hooks"), &hooks)); err != nil {
			t.Fatal(err)
		}
		said, err := exec.Command("sh", "-c", hooks[0].Command).Output()
		if want := fmt.Sprintf("%s/a\n%[1]s/b\n%[1]s/c\nit's\n\"\n%[1]s/d\n", there); err != nil || string(said) != want {
			t.Errorf("%s printed %q: %v", hooks[0].Command, said, err)
		}
		if server := jsonx.Text(got.Lookup([]string{there, "command"})); server != there+"/server" || string(got.Lookup([]string{there, "args"})) != "[]" {
			t.Errorf("the server is %s", got.Get(there))
		}
	}
}

func FuzzAFileWithNoPathOfOursKeepsItsMeaning(f *testing.F) {
	f.Add(`{"a": [{"type": "command", "command": "echo 'a' \\"}, 1.50, null, {}]}`)
	f.Fuzz(func(t *testing.T, content string) {
		p := &paths{}
		if got := p.inShell(content); got != content {
			t.Fatalf("the command became %q", got)
		}
		if got := p.inFile([]byte(content)); json.Valid([]byte(got)) != json.Valid([]byte(content)) {
			t.Fatalf("the file became %q", got)
		}
	})
}
