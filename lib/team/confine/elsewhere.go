package confine

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"strconv"
)

// The exit statuses by which a script on another machine tells of a path.
const (
	statusMissing = "44"
	statusExists  = "45"
	mustExist     = `test -e "$1" || exit ` + statusMissing + `; `
)

// replaceFile keeps the mode of a file that is there.
const replaceFile = `test ! -d "$1" || { echo "it is a directory" >&2; exit 1; }
mkdir -p "$(dirname "$1")"
test ! -f "$1" || cp -p "$1" "$1.$$"
cat >"$1.$$"
mv -f "$1.$$" "$1"`

// isElsewhere is false for the open folders of apps, which stay on this machine.
func (f Files) isElsewhere(path string) bool {
	return f.machine.IsElsewhere() && !within(string(f.machine.Workspace), f.Abs(path))
}

// runElsewhere runs a script on a path, in the agent's sandbox there.
func (f Files) runElsewhere(path string, input []byte, script string) ([]byte, error) {
	output, err := f.machine.Script(f.policy.Options(), input, script, f.Abs(path))
	var exit *exec.ExitError
	if errors.As(err, &exit) {
		err = cmp.Or(map[string]error{statusMissing: fs.ErrNotExist, statusExists: fs.ErrExist}[strconv.Itoa(exit.ExitCode())], err)
	}
	if err != nil {
		return nil, &fs.PathError{Op: "use", Path: path, Err: err}
	}
	return output, nil
}

func (f Files) doElsewhere(path string, input []byte, script string) error {
	_, err := f.runElsewhere(path, input, script)
	return err
}

// openElsewhere returns a copy that has no name.
func (f Files) openElsewhere(path string) (*os.File, error) {
	content, err := f.runElsewhere(path, nil, mustExist+`test -f "$1" || { echo "it is not a regular file" >&2; exit 1; }; cat "$1"`)
	if err != nil {
		return nil, err
	}
	file, err := os.CreateTemp("", "termlings-")
	if err != nil {
		return nil, err
	}
	os.Remove(file.Name())
	if _, err := file.WriteAt(content, 0); err != nil {
		file.Close()
		return nil, err
	}
	return file, nil
}
