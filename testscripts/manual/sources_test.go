// Package manual holds the manual to the built tools, and runs every example.
package manual

import (
	"encoding/json"
	"log"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"termlings/lib/sys/cli"
	"termlings/testscripts/scratch"
)

const source = "../.."

var bin = os.Getenv("TERMLINGS_TEST_BIN")

func TestMain(m *testing.M) {
	if bin == "" {
		bin = scratch.Must(filepath.Abs(source + "/build/bin"))
	}
	if _, err := os.Stat(bin + "/termlings"); err != nil {
		log.Fatalf("%v; run 'make build standins' first", err)
	}
	os.Exit(m.Run())
}

// ask decodes what a tool prints in a scratch project.
func ask(p *scratch.Project, into any, args ...string) {
	scratch.Check(json.Unmarshal([]byte(p.Run(append([]string{"termlings"}, args...)...)), into))
}

// schemas has every tool but the dispatcher, by name.
var schemas = sync.OnceValue(func() map[string]cli.Schema {
	p := scratch.New(bin)
	defer p.Close()
	all := map[string]cli.Schema{}
	for _, entry := range scratch.Must(os.ReadDir(source + "/cmd")) {
		if name := entry.Name(); name != "termlings" {
			var schema cli.Schema
			ask(p, &schema, name, "schema")
			all[name] = schema
		}
	}
	return all
})

// pages has the lines of every page, by the name of its file.
var pages = sync.OnceValue(func() map[string][]string {
	all := map[string][]string{}
	for _, path := range scratch.Must(filepath.Glob(source + "/man/*.[1-9]")) {
		all[filepath.Base(path)] = strings.Split(read(path), "\n")
	}
	return all
})

func read(path string) string { return string(scratch.Must(os.ReadFile(path))) }

// unescape turns roff's escapes into what a reader sees.
var unescape = strings.NewReplacer(`\e`, `\`, `\(dq`, `"`, `\(aq`, `'`, `\(ti`, `~`, `\(ha`, `^`, `\(ga`, "`", `\&`, ``, `\-`, `-`).Replace
