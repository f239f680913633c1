// Package git runs git on the host, in a repository whose configuration is
// trusted. It runs no hook, since a hook may execute files of the work tree.
package git

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"termlings/lib/sys/disk"
	"termlings/lib/sys/environ"
	"termlings/lib/sys/xdg"
)

// A Repo is the working tree at Dir.
type Repo struct {
	Dir string
	// Env is added to git's environment.
	Env []string
}

// With returns r with more variables, as KEY=value.
func (r Repo) With(variables ...string) Repo {
	r.Env = slices.Concat(r.Env, variables)
	return r
}

// Unbound returns env without the variables that point git at a repository, as
// they do within a hook.
func Unbound(env environ.Env) environ.Env {
	return env.Without(func(key string) bool {
		return slices.Contains([]string{
			"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX", "GIT_NAMESPACE",
			"GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_QUARANTINE_PATH",
		}, key)
	})
}

// Command returns the command that runs git with args.
func (r Repo) Command(args ...string) *exec.Cmd {
	options := []string{"--no-pager", "--no-optional-locks", "--no-replace-objects"}
	for _, setting := range []string{"core.hooksPath=/dev/null", "core.fsmonitor=false", "gc.auto=0", "maintenance.auto=false", "submodule.recurse=false"} {
		options = append(options, "-c", setting)
	}
	cmd := exec.Command("git", append(options, args...)...)
	cmd.Dir = r.Dir
	cmd.Env = append(Unbound(os.Environ()).With("LANGUAGE", "en"), r.Env...)
	return cmd
}

// Run returns what git prints, less one final newline.
func (r Repo) Run(args ...string) (string, error) { return r.Feed("", args...) }

// Feed is [Repo.Run] with input. The output is returned with an error too.
func (r Repo) Feed(input string, args ...string) (string, error) {
	const longestOutput = disk.Limit(256 << 20)
	cmd := r.Command(args...)
	cmd.Stdin = strings.NewReader(input)
	output, complaint, err := longestOutput.Run(cmd)
	if err != nil {
		err = &Error{Action: args[0], Said: strings.TrimSpace(string(complaint)), cause: err}
	}
	return strings.TrimSuffix(string(output), "\n"), err
}

// An Error is a failure of git.
type Error struct {
	Action string
	Said   string

	cause error
}

func (e *Error) Error() string {
	if e.Said == "" {
		return fmt.Sprintf("git %s: %v", e.Action, e.cause)
	}
	return fmt.Sprintf("git %s: %s", e.Action, e.Said)
}

func (e *Error) Unwrap() error { return e.cause }

// SaidNo reports whether err is exit status 1, by which many of git's commands
// give an answer.
func SaidNo(err error) bool {
	var exit *exec.ExitError
	return errors.As(err, &exit) && exit.ExitCode() == 1
}

// Commit returns the id of the commit that name stands for, or "".
func (r Repo) Commit(name string) string {
	id, _ := r.Run("rev-parse", "--quiet", "--verify", "--end-of-options", name+"^{commit}")
	return id
}

// Contains reports whether the history of tip holds commit.
func (r Repo) Contains(tip, commit string) bool {
	_, err := r.Run("merge-base", "--is-ancestor", commit, tip)
	return err == nil
}

// Config returns the value of a setting, or "".
func (r Repo) Config(options ...string) string {
	value, _ := r.Run(append([]string{"config"}, options...)...)
	return value
}

// Records splits the output of a command that was given -z.
func Records(output string) []string {
	return strings.FieldsFunc(output, func(r rune) bool { return r == 0 })
}

// Short abbreviates an id, for people.
func Short(id string) string { return id[:min(len(id), 10)] }

// HooksPath returns the operator's core.hooksPath, or "". Every command here
// overrides it, and that comes last.
func (r Repo) HooksPath() string {
	values := Records(r.Config("-z", "--type=path", "--get-all", "core.hooksPath"))
	if len(values) < 2 {
		return ""
	}
	return values[len(values)-2]
}

// ObjectDirs returns the directories that hold a repository's objects: its own,
// and those that it borrows from.
func ObjectDirs(common string) []string {
	const deepest = 6 // as in git
	dirs := []string{filepath.Join(common, "objects")}
	for i := 0; i < len(dirs) && i < deepest; i++ {
		listed, _ := disk.Settings.Read(filepath.Join(dirs[i], "info", "alternates"))
		for line := range strings.Lines(string(listed)) {
			line = strings.TrimSpace(line)
			if line != "" && line[0] != '#' {
				dirs = append(dirs, disk.Resolve(xdg.From(dirs[i], line)))
			}
		}
	}
	return dirs
}
