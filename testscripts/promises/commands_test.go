package promises

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"termlings/lib/sys/cli"
	"termlings/testscripts/scratch"
)

func TestCommandsAndFlags(t *testing.T) {
	p := newProject(t)
	today := dispatcherWords(p)
	for _, tool := range tools() {
		var schema cli.Schema
		scratch.Check(json.Unmarshal([]byte(p.Run("termlings", tool, "schema")), &schema))
		for _, action := range schema.Actions {
			for _, name := range append(action.Aliases, action.Name) {
				today = append(today, tool+" "+name)
				for _, line := range inputs(action) {
					today = append(today, tool+" "+name+" "+line)
				}
			}
		}
	}
	keeps(t, "commands.txt", today)
}

// tools returns every tool but the dispatcher, also those that help leaves out.
func tools() (names []string) {
	for _, entry := range scratch.Must(os.ReadDir("../../cmd")) {
		if entry.Name() != "termlings" {
			names = append(names, entry.Name())
		}
	}
	return names
}

// inputs says the same of an alias as of the main name, so that the two may swap.
func inputs(action cli.ActionSchema) (lines []string) {
	place := 0
	for _, in := range action.Inputs {
		if in.Positional {
			place++
		}
		for _, key := range append(in.Aliases, in.Key) {
			lines = append(lines, "has the key "+key)
		}
		for _, name := range in.Flags() {
			flag := "--" + name
			lines = append(lines, flag+" "+in.Type)
			if !in.Required {
				lines = append(lines, flag+" is optional")
			}
			if in.Positional {
				lines = append(lines, fmt.Sprint(flag, " is word ", place))
			}
			for _, choice := range in.Choices {
				lines = append(lines, flag+"="+choice)
			}
		}
	}
	return lines
}

// dispatcherWords says where each word leads that is no tool's name. The tools
// are stand-ins, so that no agent or console starts.
func dispatcherWords(p *scratch.Project) (lines []string) {
	folder := filepath.Join(p.Root, "tools")
	scratch.Check(os.Mkdir(folder, 0o777))
	const standIn = "#!/bin/sh\ncase $1 in --unknown=*) echo is unknown ;; *) echo runs \"${0##*/}\" ;; esac\n"
	for _, tool := range tools() {
		scratch.Check(os.WriteFile(filepath.Join(folder, tool), []byte(standIn), 0o777))
	}
	for _, word := range []string{"", "claude", "codex", "builtin", "list-agents", "help", "--help", "-h", "version", "--version", "--exec-path",
		"--spawn", "--template", "--allow-host-yolo", "--no-sandbox", "--no-color"} {
		call := strings.TrimSpace("termlings " + word)
		cmd := p.Command(strings.Fields(call)...)
		cmd.Env = append(cmd.Env, "TERMLINGS_EXEC_PATH="+folder)
		switch out := strings.TrimSpace(string(scratch.Must(cmd.Output()))); {
		case out == folder:
			lines = append(lines, call+" prints the tools' folder")
		case strings.HasPrefix(out, "termlings "):
			lines = append(lines, call+" prints the version")
		default:
			lines = append(lines, call+" "+out)
		}
	}
	return lines
}
