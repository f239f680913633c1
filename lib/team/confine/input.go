package confine

import (
	"termlings/lib/sys/cli"
	"termlings/lib/team/roster"
	"termlings/lib/team/workspace"
)

// ReadInput returns the content of a file that the caller named, or for "-" all of
// standard input.
func ReadInput(ws workspace.Dir, caller roster.Caller, path string) ([]byte, error) {
	if path == "-" {
		return cli.ReadStdin()
	}
	files, err := CallerFiles(ws, caller)
	if err != nil {
		return nil, err
	}
	return files.Read(path)
}
