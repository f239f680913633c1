// Package promises holds each release to the ones before it: what they stored
// still opens, and what programs could use is still there.
//
// testdata has a folder for each release, which record.sh makes. Such a folder
// changes only to correct a result that was wrong, or for a deliberate break.
// For a break, delete just the lines that the tests name from commands.txt,
// shapes.txt or answers.txt, and in the same commit give the upgrade step in
// man/termlings-changes.7. Never delete from stored.txt: old files must open.
package promises

import (
	"cmp"
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"termlings/testscripts/scratch"
)

var record = flag.String("record", "", "write the promises of this build into that folder of testdata")

func newProject(t *testing.T) *scratch.Project {
	if os.Getenv("MAKELEVEL") == "" && os.Getenv("TERMLINGS_TEST_BIN") == "" {
		t.Skip("run by 'make test'")
	}
	p := scratch.New(cmp.Or(os.Getenv("TERMLINGS_TEST_BIN"), scratch.Must(filepath.Abs("../../build/bin"))),
		scratch.Must(filepath.Abs("../../build/standin")))
	t.Cleanup(p.Close)
	return p
}

// releases returns the file of that name from each release.
func releases(t *testing.T, name string) []string {
	paths := scratch.Must(filepath.Glob("testdata/*/" + name))
	if len(paths) == 0 {
		t.Fatalf("no release has %s", name)
	}
	return paths
}

// keeps fails for each line of a release's list that today's list lacks.
func keeps(t *testing.T, name string, today []string) {
	slices.Sort(today)
	today = slices.Compact(today)
	if *record != "" {
		scratch.Check(os.WriteFile(filepath.Join("testdata", *record, name), []byte(strings.Join(today, "\n")+"\n"), 0o666))
	}
	for _, path := range releases(t, name) {
		for line := range strings.Lines(string(scratch.Must(os.ReadFile(path)))) {
			if _, found := slices.BinarySearch(today, strings.TrimSuffix(line, "\n")); !found {
				t.Errorf("%s promises %s", path, line)
			}
		}
	}
}
