// Termlings is the one name on PATH. It replaces itself with the tool that its
// first argument names.
//
// Every call of every tool passes through here, so it does next to nothing
// and leaves help and mistakes to the help tool.
package main

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"syscall"

	"termlings/lib/sys/diag"
	"termlings/lib/sys/libexec"
	"termlings/lib/team/runtimes/names"
)

func main() {
	args := os.Args[1:]
	if len(args) == 0 || opensConsole(args[0]) {
		run("console", append([]string{"--team"}, args...))
	}
	switch word := args[0]; strings.TrimLeft(word, "-") {
	case "version":
		if len(args) > 1 { // such as --json
			run("console", append([]string{"--version"}, args[1:]...))
		}
		fmt.Println("termlings", libexec.Version())
	case "exec-path":
		fmt.Println(libexec.Dir())
	case "h", "help":
		run("help", args[1:])
	case "list-agents":
		run("org-chart", args[1:])
	default:
		if slices.Contains(names.All(), word) {
			run("spawn", append([]string{"--inline", "--checkout=shared", "--"}, args...))
		}
		if word != "termlings" && !strings.ContainsRune(word, '/') {
			err := syscall.Exec(libexec.Dir()+"/"+word, args, os.Environ())
			if err != syscall.ENOENT && word != "" && word[0] != '.' {
				fail(fmt.Errorf("run %s: %w", word, err))
			}
		}
		if word != "" && word[0] >= 'a' && word[0] <= 'z' { // perhaps one of the workspace's own apps
			run("app", append([]string{"run"}, args...))
		}
		run("help", []string{"--unknown=" + word})
	}
}

// opensConsole reports whether word is a flag of plain termlings.
func opensConsole(word string) bool {
	name, _, _ := strings.Cut(strings.TrimLeft(word, "-"), "=")
	return strings.HasPrefix(word, "-") && slices.Contains([]string{"spawn", "template", "allow-host-yolo", "no-sandbox", "no-color"}, name)
}

func run(tool string, args []string) {
	path, err := libexec.Path(tool)
	if err == nil {
		err = syscall.Exec(path, append([]string{tool}, args...), os.Environ())
	}
	fail(err)
}

func fail(err error) {
	diag.SetProgram("termlings")
	diag.Report(err)
	os.Exit(1)
}
