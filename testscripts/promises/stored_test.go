package promises

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"termlings/testscripts/scratch"
)

// sections returns the parts of a file, each of which starts with "-- NAME --".
// @ROOT@ in it stands for the folder that holds the project and the home.
func sections(path, root string) (names []string, contents map[string]string) {
	contents = map[string]string{}
	for line := range strings.Lines(strings.ReplaceAll(string(scratch.Must(os.ReadFile(path))), "@ROOT@", root)) {
		if strings.HasPrefix(line, "-- ") && strings.HasSuffix(line, " --\n") {
			names = append(names, line[3:len(line)-4])
		} else {
			contents[names[len(names)-1]] += line
		}
	}
	return names, contents
}

func TestStoredDataOpens(t *testing.T) {
	for _, path := range releases(t, "stored.txt") {
		opens(t, path, func(name, content string) string { return content })
	}
}

// Termlings 0.3.19, whose files the first release shares, stores any number that it is
// given as a time.
func TestStoredTimesMayHaveFractions(t *testing.T) {
	millis := regexp.MustCompile(`(": ?[1-4]\d{12})([,}\n])`)
	changed := 0
	opens(t, "testdata/1/stored.txt", func(name, content string) string {
		if !strings.Contains(name, ".termlings/") {
			return content
		}
		changed += len(millis.FindAllString(content, -1))
		return millis.ReplaceAllString(content, "${1}.25$2")
	})
	if changed < 100 {
		t.Errorf("only %d times got a fraction", changed)
	}
}

// opens checks a release's answers on its files, as alter changes them.
func opens(t *testing.T, path string, alter func(name, content string) string) {
	p := newProject(t)
	p.ServeModel()
	restore(p, path, alter)
	calls, answers := sections(filepath.Join(filepath.Dir(path), "answers.txt"), p.Root)
	for _, call := range calls {
		var complaint bytes.Buffer
		cmd := p.Command("sh", "-c", "termlings "+call+" --json")
		cmd.Stderr = &complaint
		out, err := cmd.Output()
		if err != nil && !errors.As(err, new(*exec.ExitError)) || strings.Contains(complaint.String(), "damaged") {
			t.Errorf("%s: %v\n%s", call, err, &complaint)
		}
		got := fmt.Sprintf("%d\n%s", cmd.ProcessState.ExitCode(), out)
		if lost := lostFrom(values(answers[call]), values(got), ""); lost != "" {
			t.Errorf("%s: termlings %s: %s\n%s", path, call, lost, &complaint)
		}
	}
	goOn(t, p)
}

func restore(p *scratch.Project, path string, alter func(name, content string) string) {
	scratch.Check(os.RemoveAll(filepath.Join(p.Dir, ".termlings")))
	// The folder of a project's sessions is named after its path.
	p.Run("termlings", "console", "-session", "first", "-p", "hello")
	first := scratch.Must(filepath.Glob(p.Home + "/.local/state/termlings/sessions/*/first"))[0]
	scratch.Check(os.RemoveAll(first))
	names, contents := sections(path, p.Root)
	for _, name := range names {
		file := strings.Replace(name, "@SHELF@", filepath.Base(filepath.Dir(first)), 1)
		p.Write("../"+file, alter(name, contents[name]))
		if strings.HasPrefix(contents[name], "#!") {
			scratch.Check(os.Chmod(filepath.Join(p.Root, file), 0o755))
		}
	}
}

// goOn checks that the old data can also be added to.
func goOn(t *testing.T, p *scratch.Project) {
	p.Run("termlings", "console", "-session", "kept", "-p", "SAY continued")
	p.Run("termlings", "message", "developer", "continued")
	p.Run("termlings", "task", "create", "continued")
	for call, old := range map[string]string{"sessions show kept": "Read the notes", "inbox developer": "Waiting mail", "task list --all": "Old task"} {
		if out := p.Run(strings.Fields("termlings " + call + " --json")...); !strings.Contains(out, old) || !strings.Contains(out, "continued") {
			t.Errorf("%s lacks the old or the new:\n%s", call, out)
		}
	}
}

// values reads an exit status and the JSON after it.
func values(text string) (all []any) {
	for decoder := json.NewDecoder(strings.NewReader(text)); ; {
		var value any
		if err := decoder.Decode(&value); err == io.EOF {
			return all
		} else if err != nil {
			return append(all, err.Error())
		}
		all = append(all, value)
	}
}

// lostFrom says what part of want is not in got, which may have further fields.
func lostFrom(want, got any, at string) string {
	switch want := want.(type) {
	case map[string]any:
		object, _ := got.(map[string]any)
		for key, value := range want {
			if _, found := object[key]; !found {
				return at + "." + key + " is gone"
			} else if lost := lostFrom(value, object[key], at+"."+key); lost != "" && key != "generatedAt" {
				return lost
			}
		}
	case []any:
		list, isList := got.([]any)
		if !isList || len(list) != len(want) {
			return fmt.Sprintf("%s has %d items, not %d", at, len(list), len(want))
		}
		for i := range want {
			if lost := lostFrom(want[i], list[i], fmt.Sprint(at, ".", i)); lost != "" {
				return lost
			}
		}
	case float64:
		// What a command passes on unread keeps the fraction that a test gave a time.
		if number, isNumber := got.(float64); !isNumber || number != want && (want < 1e12 || number != want+0.25) {
			return fmt.Sprintf("%s is %v, not %v", at, got, want)
		}
	default:
		if want != got {
			return fmt.Sprintf("%s is %v, not %v", at, got, want)
		}
	}
	return ""
}
